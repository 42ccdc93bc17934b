import sys
from argparse import ArgumentParser
from itertools import product
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from sessions_app.db.store import database
from sessions_app.ingest.forget import forget, undo_forget
from sessions_app.ingest.jobs import agent_key
from sessions_app.lib.escapes import printable
from sessions_app.management.arguments import SHARED_ID_HELP, add_source_argument, valid_text
from sessions_app.management.base import StoreCommand
from sessions_app.models import Forgotten, Session
from sessions_app.queries.machines import all_peers
from sessions_app.queries.sessions import find_session
from sessions_app.queries.stored_sessions import descendants_of, find_forgotten, is_stored
from sessions_app.sync.registry import peer_folder_of
from sessions_app.sync.spool import Spool, spool_folder_of


class Command(StoreCommand):
    help = "Remove a session and its text from the store. Imports leave it out, unless you name its log to ingest."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("key", type=valid_text, metavar="ID", help="the session's id, or a prefix that only it has")
        add_source_argument(parser, SHARED_ID_HELP)
        parser.add_argument("--yes", action="store_true", help="do not ask")
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument(
            "--with-children", action="store_true", help="also forget its forks and subagents, which may copy its text"
        )
        choice.add_argument("--undo", action="store_true", help="let the next import or pull bring it back")

    def handle(
        self, *args: Any, key: str, source: str | None, yes: bool, with_children: bool, undo: bool, **_: Any
    ) -> None:
        forgotten = find_forgotten(key, source)
        if undo:
            self.undo(key, forgotten)
            return
        # This comes before the search by prefix. Otherwise a second run could remove a session with a longer id.
        if forgotten and not is_stored(key, source):
            self.print_line(f"{key} is already forgotten.")
            chosen = []
            children = [
                child for earlier in forgotten for child in descendants_of(earlier.source, earlier.key, earlier.owner)
            ]
        else:
            session = find_session(key, source)
            key = session.qualified_id
            descendants = descendants_of(session.source, session.key, session.owner)
            # Its branches are the same session to the agent, and have its text too.
            chosen = [session, *(child for child in descendants if agent_key(child.key) == agent_key(session.key))]
            children = [child for child in descendants if child not in chosen]
        if with_children:
            chosen += children
        if chosen and not yes and not self.ask(chosen, "Forget it?" if len(chosen) == 1 else "Forget them?"):
            raise CommandError("Nothing was removed.")
        if children and not with_children and not yes and sys.stdin.isatty():
            self.print_line("These forks and subagents may hold copies of its text:")
            with_children = self.ask(children, "Forget them too, with what they added?")
            chosen += children if with_children else []
        self.forget_sessions(chosen)
        if children and not with_children:
            keys = ", ".join(child.key for child in children)
            self.print_line(f"Its forks and subagents stay, and may hold copies of its text: {keys}")
            self.print_line(f"To forget them too: dshviz forget {key} --with-children")

    def forget_sessions(self, sessions: list[Session]) -> None:
        """Forget the sessions, and say how to bring each back. With none, it finishes an interrupted earlier run."""
        for peer, session in product(all_peers(), sessions):  # an interrupted pull may have left a partial download
            Spool(spool_folder_of(peer_folder_of(peer), session.source, session.key)).discard()
        forget(*sessions)
        for session in sessions:
            self.print_line(f"Forgot {session.key}. Later imports leave it out.")
            if not session.missing:
                self.print_line(f"The agent's own log is untouched: {session.path}")
                # A log in an archive or on another machine has no path that could be named.
                is_here = not session.owner and Path(session.path).is_file()
                undo = f'ingest "{session.path}"' if is_here else f"forget {session.qualified_id} --undo"
                self.print_line(f"To bring it back: dshviz {undo}")
        for backup in database.upgrade_backups():
            self.print_line(f"A backup from before an upgrade may still hold the text. Delete it too: {backup}")
        if (database.data_folder() / "workspace.sqlite3").exists():
            self.print_line("If you added one of its events to a workspace discussion, that copy stays.")

    def undo(self, key: str, forgotten: list[Forgotten]) -> None:
        if not forgotten:
            raise CommandError(printable(f"No forgotten session has the id {key}. Give the whole id."))
        for session in forgotten:
            undo_forget(session)
        self.print_line(f"{key} is no longer left out. The next import or pull brings it back if its log still exists.")

    def ask(self, sessions: list[Session], question: str) -> bool:
        """List the sessions, ask the user, and return whether the answer is yes."""
        for session in sessions:
            self.print_line(f"{session.qualified_id} ({session.source}): {session}")
            if session.missing:
                self.print_line("  Its log is gone, so the store has the only copy and nothing can bring it back.")
        if not sys.stdin.isatty():
            raise CommandError("There is no terminal to ask on. Add --yes.")
        self.stdout.write(f"{question} [y/N] ", ending="")
        self.stdout.flush()
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def print_line(self, line: str) -> None:
        self.stdout.write(printable(line))
