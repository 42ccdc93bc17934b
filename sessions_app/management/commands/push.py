import os
import socket
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from sessions_app.formatting.numbers import file_size
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.run import ImportReport, ingest
from sessions_app.lib.escapes import printable
from sessions_app.management import import_messages, push_messages
from sessions_app.management.arguments import valid_text
from sessions_app.management.base import StoreCommand
from sessions_app.management.progress import progress_bar
from sessions_app.sync.push.client import HubClient, RefusedError
from sessions_app.sync.push.plan import make_plan
from sessions_app.sync.push.selection import Selection, find_project, select_sessions
from sessions_app.sync.push.sending import PushResult, send
from sessions_app.sync.registry import PeerError, is_unencrypted_remote, is_valid_address

TOKEN_VARIABLE = "DSHVIZ_HUB_TOKEN"
# An agent writes several times a second, and one push can take all of that.
PAUSE_SECONDS = 3
# A watch then offers every session again, because one may have failed, or the hub may have been restored.
COMPARE_ALL_SECONDS = 600
FIRST_RETRY_SECONDS = 2
MAX_RETRY_SECONDS = 60


class Command(StoreCommand):
    help = f"Send the sessions of the projects that you name to a team hub. The token is read from {TOKEN_VARIABLE}."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL", help="the hub, such as https://hub.example.org")
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument(
            "--project", action="append", type=valid_text, metavar="DIR", help="a project's folder; repeat it for more"
        )
        which.add_argument("--all", action="store_true", help="every project")
        how = parser.add_mutually_exclusive_group()
        how.add_argument("--watch", action="store_true", help="keep pushing as the logs change")
        how.add_argument("--dry-run", action="store_true", help="list each session that would be sent, and send none")
        parser.add_argument(
            "--machine", type=valid_text, metavar="NAME", help="this machine's name on the hub; default: its host name"
        )
        parser.add_argument("--allow-http", action="store_true", help="allow plain HTTP beyond this machine")

    def handle(
        self, *args: Any, url: str, project: list[str] | None, watch: bool, dry_run: bool, **options: Any
    ) -> None:
        if settings.IS_HUB:
            raise CommandError("A team hub does not push. Unset DSHVIZ_DATABASE_URL first.", returncode=2)
        self.address = _checked_address(url, allow_http=options["allow_http"])
        self.client = HubClient(self.address, _token(), plain_http=options["allow_http"])
        self.machine = options["machine"] or socket.gethostname() or "unnamed"
        self.settled: dict[int, int] = {}  # the `changed_at` of each session that needs no push, by id
        self.import_logs()
        self.projects = None if project is None else [find_project(given) for given in project]
        selection = select_sessions(self.projects)
        self.check_selection(selection, may_be_empty=watch)
        if watch:
            self.watch(selection)
        elif dry_run:
            self.list_sessions(selection)
        else:
            result = self.push(selection, is_first=True)
            if result.error:
                raise self.command_error(result.error)
            if result.report.failed:
                sys.exit(1)

    def import_logs(self) -> None:
        if message := import_messages.first_import_message(followed_folders()):
            self.stdout.write(message)
        with progress_bar("Importing") as progress:
            report = ingest(followed_folders(), progress=progress)
        for line in import_messages.problem_lines(report):
            self.stderr.write(line)

    def check_selection(self, selection: Selection, *, may_be_empty: bool) -> None:
        self.print(push_messages.held_back_lines(selection))
        with_sessions = {*selection.by_project, *(session.project for session, _origin in selection.held_back)}
        for project in self.projects or ():
            if project not in with_sessions:
                message = printable(f"{project} has no session to push. A folder inside it is a project of its own.")
                if not may_be_empty:
                    raise CommandError(message, returncode=2)
                self.stderr.write(message)

    def list_sessions(self, selection: Selection) -> None:
        try:
            plan = make_plan(self.client, selection, self.machine, {})
        except PeerError as error:
            raise self.command_error(error) from None
        self.print([*push_messages.plan_lines(plan, self.address, with_sessions=True), "Nothing was sent."])

    def push(self, selection: Selection, *, is_first: bool) -> PushResult:
        """Push once, and print what is sent and the result. A later push that has nothing to send prints nothing."""
        self.client.transferred_bytes = 0
        try:
            plan = make_plan(self.client, selection, self.machine, self.settled)
        except PeerError as error:
            return PushResult(error=error)
        is_shown = is_first or bool(plan.to_send)
        if is_shown:
            self.print(push_messages.plan_lines(plan, self.address, with_sessions=False))
        with progress_bar("Pushing") as progress:
            result = send(self.client, plan, progress)
        self.settled |= {session.id: session.changed_at for session in (*plan.unchanged, *result.finished)}
        if is_shown:
            transferred = file_size(self.client.transferred_bytes)
            self.print([f"{import_messages.counts_line(result.report)} ({transferred} transferred)"])
            for line in import_messages.problem_lines(result.report):
                self.stderr.write(line)
        return result

    def watch(self, first_selection: Selection) -> None:
        from sessions_app.ingest.watch import watch_folders

        pushed: Selection | None = first_selection
        compared_at = time.monotonic()

        def push_if_changed(_report: ImportReport) -> None:
            nonlocal pushed, compared_at
            if time.monotonic() - compared_at > COMPARE_ALL_SECONDS:
                self.settled.clear()
                pushed, compared_at = None, time.monotonic()
            # The report does not tell what has changed, because a running server may have imported it first.
            selection = select_sessions(self.projects)
            if selection != pushed:
                self.push_until_answered(selection, is_first=False)
                pushed = selection
                time.sleep(PAUSE_SECONDS)

        self.push_until_answered(first_selection, is_first=True)
        self.print(["Watching for changes. Press Ctrl-C to stop."])
        watch_folders(followed_folders, push_if_changed)

    def push_until_answered(self, selection: Selection, *, is_first: bool) -> None:
        """Push, and try again for as long as the hub or its database is down."""
        seconds = FIRST_RETRY_SECONDS
        while (result := self.push(selection, is_first=is_first)).error:
            if isinstance(result.error, RefusedError):
                raise self.command_error(result.error)
            self.stderr.write(f"{self.command_error(result.error)} The next try is in {seconds} seconds.")
            time.sleep(seconds)
            seconds = min(seconds * 2, MAX_RETRY_SECONDS)

    def command_error(self, error: PeerError) -> CommandError:
        return CommandError(printable(f"{self.address}: {error}"))

    def print(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.stdout.write(printable(line))
        self.stdout.flush()


def _checked_address(url: str, *, allow_http: bool) -> str:
    address = url.lower().rstrip("/")
    if not is_valid_address(address):
        raise CommandError("As the URL, give http:// or https://, a host and perhaps a port.", returncode=2)
    if is_unencrypted_remote(address) and not allow_http:
        message = f"{address} is plain HTTP, so the network could read your token and your logs."
        raise CommandError(f"{message} Use https://, or add --allow-http.", returncode=2)
    return address


def _token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not (token and token.isascii() and token.isprintable()):
        message = f"Put your token in {TOKEN_VARIABLE}. It is the last line that `dshviz team add` prints on the hub."
        raise CommandError(message, returncode=2)
    return token
