"""Watch the folders of logs, and import again whenever a log changes."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import watchfiles
from django.db import connection

from sessions_app.agents.databases import database_stamp
from sessions_app.db.prices import unpriced_models
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.progress import current_import
from sessions_app.ingest.run import ImportReport, ProgressCallback, ingest
from sessions_app.models import Folder, SourceFile

# File events are not sent for network and WSL folders, or for folders that do not exist yet, so we also scan.
RESCAN_SECONDS = 30
WAIT_FOR_FOLDERS_SECONDS = 2
# These files change although no log does. For example, reading a database changes its -shm file.
IGNORED_SUFFIXES = ("-shm", ".lock", ".tmp")
MAX_PATHS_WITHOUT_FULL_SCAN = 99
logger = logging.getLogger(__name__)


def watch_folders(
    folders: Callable[[], list[Folder]],
    on_report: Callable[[ImportReport], None],
    *,
    source: str = "",
    progress: ProgressCallback | None = None,
    stop: threading.Event | None = None,
) -> None:
    """Import the folders now and after every change, until `stop` is set. `on_report` gets each import's report."""
    stop = stop or threading.Event()
    while not stop.is_set():
        watched = folders()
        paths = [folder.path for folder in watched if os.path.exists(folder.path)]  # noqa: PTH110
        if not paths:
            on_report(ingest(watched, source=source, progress=progress))
            stop.wait(WAIT_FOR_FOLDERS_SECONDS)
            continue
        # The first scan runs inside the loop, when the watch has already started, so that no change is missed.
        last_full_scan = None
        for changed_paths in _watch_paths(paths, stop):
            is_scan_due = last_full_scan is None or time.monotonic() - last_full_scan > RESCAN_SECONDS
            if is_scan_due and last_full_scan and folders() != watched:
                break  # start a new watch for the new list of folders
            if changed_paths or is_scan_due:
                is_full_scan = is_scan_due or not _are_few_known_logs(changed_paths)
                only = None if is_full_scan else changed_paths
                on_report(ingest(watched, source=source, only=only, progress=progress))
                if is_full_scan:
                    last_full_scan = time.monotonic()


def _watch_paths(paths: list[str], stop: threading.Event) -> Iterator[set[str]]:
    """Yield the set of files that have changed, several times a second. The set is empty if none has."""
    stamps = _stamps_of_single_files(paths)
    for events in watchfiles.watch(
        *paths,
        watch_filter=lambda change, path: not path.endswith(IGNORED_SUFFIXES),
        debounce=300,
        rust_timeout=200,
        yield_on_timeout=True,
        stop_event=stop,
        ignore_permission_denied=True,
    ):
        old_stamps = stamps
        stamps = _stamps_of_single_files(paths)
        yield {path for _, path in events} | {path for path, _ in stamps - old_stamps}


def _stamps_of_single_files(paths: list[str]) -> set[tuple[str, str]]:
    """Return (path, stamp) for each watched path that is a file.

    A database's commits go to its write-ahead log, which is another file, so a watch on the database sees none.
    """
    return {(path, database_stamp(Path(path))) for path in paths if Path(path).is_file()}


def _are_few_known_logs(paths: set[str]) -> bool:
    """Return whether there are few paths, and all are logs that were read before. No other file needs a check then."""
    known = SourceFile.objects.filter(path__in=paths, state=SourceFile.State.READ)
    return len(paths) <= MAX_PATHS_WITHOUT_FULL_SCAN and known.count() == len(paths)


class BackgroundImport(threading.Thread):
    """A thread that keeps a server's store up to date, and gives the import's progress to the pages."""

    def __init__(self, on_report: Callable[[ImportReport], None]) -> None:
        super().__init__(daemon=True)
        self.on_report = on_report
        self.stop = threading.Event()

    def run(self) -> None:
        current_import.progress = (0, 0)
        while not self.stop.is_set():
            try:
                watch_folders(followed_folders, self._after_import, progress=current_import.advance, stop=self.stop)
            except Exception as error:  # a full disk or a deleted folder must not end the watch
                current_import.progress = None
                logger.error("The import failed and will be tried again: %s", error)
                connection.close()
                self.stop.wait(RESCAN_SECONDS)

    def _after_import(self, report: ImportReport) -> None:
        current_import.progress = None
        self.on_report(report)
        if report.counts["new"]:
            unpriced_models()  # this looks up the prices of new models now, so that no page has to wait for them
