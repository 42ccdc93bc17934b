"""Follow the logs as they change."""

import logging
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

import watchfiles
from django.db import connection

from sessions_app.agents.databases import database_stamp
from sessions_app.db.prices import unpriced_models
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.progress import current_import
from sessions_app.ingest.run import Progress, Report, ingest
from sessions_app.models import Folder, SourceFile

# File events are only hints. They miss network and WSL folders, and folders that do not exist yet.
RESCAN_SECONDS = 30
# Reading a database touches its -shm file, which must not count as news.
NOISE = ("-shm", ".lock", ".tmp")
logger = logging.getLogger(__name__)


def follow(
    folders: Callable[[], list[Folder]],
    on_report: Callable[[Report], None],
    *,
    source: str = "",
    progress: Progress | None = None,
    stop: threading.Event | None = None,
) -> None:
    stop = stop or threading.Event()
    while not stop.is_set():
        current = folders()
        paths = [folder.path for folder in current if os.path.exists(folder.path)]  # noqa: PTH110
        if not paths:
            on_report(ingest(current, source=source, progress=progress))
            stop.wait(2)
            continue
        # The first scan waits for the first timeout: the watch is then in place, and misses nothing.
        scanned, stamps = None, _file_stamps(paths)
        for changes in watchfiles.watch(
            *paths,
            watch_filter=lambda change, path: not path.endswith(NOISE),
            debounce=300,
            rust_timeout=200,
            yield_on_timeout=True,
            stop_event=stop,
            ignore_permission_denied=True,
        ):
            due = scanned is None or time.monotonic() - scanned > RESCAN_SECONDS
            if due and scanned and [folder.pk for folder in folders()] != [folder.pk for folder in current]:
                break
            earlier, stamps = stamps, _file_stamps(paths)
            changed = {path for _, path in changes} | {path for path, _ in stamps - earlier}
            if changed or due:
                only = None if due else _known_logs(changed)
                on_report(ingest(current, source=source, only=only, progress=progress))
                scanned = scanned if only else time.monotonic()


def _file_stamps(paths: list[str]) -> set[tuple[str, str]]:
    """A watch on a single database misses its WAL, where every commit goes."""
    return {(path, database_stamp(Path(path))) for path in paths if Path(path).is_file()}


def _known_logs(paths: set[str]) -> set[str] | None:
    """The paths, if all are logs that were read before, so that nothing else needs a look."""
    known = SourceFile.objects.filter(path__in=paths, state=SourceFile.State.READ)
    return paths if len(paths) < 100 and known.count() == len(paths) else None


class BackgroundImport(threading.Thread):
    """Keeps a server's store up to date, and tells its pages how far an import has come."""

    def __init__(self, on_report: Callable[[Report], None]) -> None:
        super().__init__(daemon=True)
        self.on_report = on_report
        self.stop = threading.Event()

    def run(self) -> None:
        current_import.progress = (0, 0)
        while not self.stop.is_set():
            try:
                follow(followed_folders, self.reported, progress=current_import.advance, stop=self.stop)
            except Exception as error:  # a full disk or a vanished folder must not end the watch
                current_import.progress = None
                logger.error("The import failed and will be tried again: %s", error)
                connection.close()
                self.stop.wait(RESCAN_SECONDS)

    def reported(self, report: Report) -> None:
        current_import.progress = None
        self.on_report(report)
        if report.counts["new"]:
            unpriced_models()  # looks new models up now, so that no page has to wait for it
