import sys
from typing import Any

from sessions_app.ingest.run import reindex
from sessions_app.management import import_messages
from sessions_app.management.base import StoreCommand
from sessions_app.management.progress import progress_bar


class Command(StoreCommand):
    help = "Rebuild everything derived from the raw logs that the store keeps. Needs none of the agents' files."

    def handle(self, *args: Any, **options: Any) -> None:
        with progress_bar("Reindexing") as progress:
            report = reindex(progress)
        self.stdout.write(f"{report.counts['updated']} sessions rebuilt, {len(report.failed)} failed")
        for line in import_messages.problem_lines(report):
            self.stderr.write(line)
        if report.failed:
            sys.exit(1)
