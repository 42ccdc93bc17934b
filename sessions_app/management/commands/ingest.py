import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from sessions_app.agents import SOURCES
from sessions_app.ingest.folders import add_folders, followed_folders
from sessions_app.ingest.forget import undo_forget_in_files
from sessions_app.ingest.run import ImportReport, ingest
from sessions_app.lib.escapes import printable
from sessions_app.management import import_messages
from sessions_app.management.arguments import valid_text
from sessions_app.management.base import StoreCommand
from sessions_app.management.progress import progress_bar
from sessions_app.models import Folder


class Command(StoreCommand):
    help = "Import the logs that changed. Without a path: every agent's usual folder, and every path given before."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="a log, a folder or a DSH export ZIP")
        parser.add_argument("--source", choices=list(SOURCES), default="", help="only this agent's logs")
        parser.add_argument(
            "--machine", type=valid_text, metavar="NAME", help="the machine that the paths' logs came from"
        )
        parser.add_argument("--watch", action="store_true", help="keep importing as the logs change")

    def handle(self, *args: Any, paths: list[Path], source: str, machine: str | None, watch: bool, **_: Any) -> None:
        if machine and not paths:
            raise CommandError("--machine needs a PATH that holds that machine's logs.")
        paths = [path.expanduser() for path in paths]
        absent = [path for path in paths if not path.exists()]
        given = add_folders([path for path in paths if path not in absent], source, machine)
        for key in undo_forget_in_files(given):
            self.stdout.write(printable(f"{key} was forgotten. You named its log, so it is imported again."))

        def folders() -> list[Folder]:
            return given if paths else followed_folders(source)

        all_paths_absent = bool(paths) and not given
        message = "" if all_paths_absent else import_messages.first_import_message(folders())
        if message:
            self.stdout.write(message)
        with progress_bar("Importing") as progress:
            report = ingest(folders(), source=source, progress=progress)
        report.failed += [(str(path), "no such file or folder") for path in absent]
        self.print_report(report)
        if watch:
            from sessions_app.ingest.watch import watch_folders

            self.stdout.write("Watching for changes. Press Ctrl-C to stop.")
            watch_folders(folders, self.print_report_if_changed, source=source)
        if report.failed:
            sys.exit(1)

    def print_report_if_changed(self, report: ImportReport) -> None:
        if report.written:
            self.print_report(report)

    def print_report(self, report: ImportReport) -> None:
        self.stdout.write(import_messages.counts_line(report))
        self.stdout.flush()
        for line in import_messages.problem_lines(report):
            self.stderr.write(line)
