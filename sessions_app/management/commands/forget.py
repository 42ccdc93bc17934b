import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from sessions_app.agents import SOURCES
from sessions_app.ingest.forget import erase_deleted_text, forget
from sessions_app.lib.escapes import printable
from sessions_app.management.base import StoreCommand
from sessions_app.models import Session
from sessions_app.queries.machines import all_peers
from sessions_app.queries.sessions import find_session
from sessions_app.queries.stored_sessions import child_keys, is_forgotten
from sessions_app.sync.registry import peer_folder_of
from sessions_app.sync.spool import Spool, spool_folder_of


class Command(StoreCommand):
    help = "Remove a session and its text from the store for good. Later imports leave it out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("key", metavar="ID", help="the session's id, or a prefix that only it has")
        parser.add_argument("--source", choices=list(SOURCES), help="the agent, where two use the same id")
        parser.add_argument("--yes", action="store_true", help="do not ask")

    def handle(self, *args: Any, key: str, source: str | None, yes: bool, **_: Any) -> None:
        # This comes before the search by prefix. Otherwise a second run could remove a session with a longer id.
        if is_forgotten(key, source):
            erase_deleted_text()  # the first run may have been interrupted
            self.print_line(f"{key} is already forgotten.")
            return
        session = find_session(key, source)
        if not yes:
            self.confirm(session)
        children = child_keys(session)
        for peer in all_peers():  # an interrupted pull may have left a partial download of this log
            Spool(spool_folder_of(peer_folder_of(peer), session.source, session.key)).discard()
        forget(session)
        self.print_line(f"Forgot {session.key}. Later imports leave it out.")
        if not session.missing:
            self.print_line(f"The agent's own log is untouched: {session.path}")
        if children:
            self.print_line(f"Its forks and subagents stay, and may hold copies of its text: {', '.join(children)}")

    def confirm(self, session: Session) -> None:
        """Ask the user, and raise CommandError unless the answer is yes."""
        self.print_line(f"{session.key} ({session.source}): {session}")
        if session.missing:
            self.print_line("Its log is gone, so the store has the only copy.")
        if not sys.stdin.isatty():
            raise CommandError("Forgetting cannot be undone, and there is no terminal to ask on. Add --yes.")
        self.stdout.write("Forget it for good? [y/N] ", ending="")
        self.stdout.flush()
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise CommandError("Nothing was removed.")

    def print_line(self, line: str) -> None:
        self.stdout.write(printable(line))
