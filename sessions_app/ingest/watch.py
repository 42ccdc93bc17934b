"""Watch the folders of logs, and import again whenever a log changes."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import watchfiles
from django.db import connection

from sessions_app.agents.databases import database_stamp
from sessions_app.db.errors import STORE_ERRORS, is_unreachable
from sessions_app.db.prices import look_up_used_models
from sessions_app.db.store import database
from sessions_app.ingest.folders import followed_folders
from sessions_app.ingest.progress import current_import
from sessions_app.ingest.run import ImportReport, ProgressCallback, ingest
from sessions_app.models import Folder, SourceFile

# File events are not sent for network and WSL folders, so we also scan.
RESCAN_SECONDS = 30
FOLDER_CHECK_SECONDS = 1.5
RETRY_SECONDS = 5  # after the database could not be reached
# Without file events, scans take their place. Large folders are scanned less often, to keep the processor idle.
MIN_POLL_SECONDS = 1.5
MAX_POLL_CPU_SHARE = 0.02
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
        try:
            _Watch(folders, on_report, source, progress, stop).run()
        except STORE_ERRORS as error:
            if not is_unreachable(error):
                raise
            logger.error("%s The import is tried again in %d seconds.", database.explain_failure(error), RETRY_SECONDS)
            stop.wait(RETRY_SECONDS)


class _Watch:
    """Follows one list of folders. It ends when that list changes, or when one of them appears or disappears."""

    def __init__(
        self,
        list_folders: Callable[[], list[Folder]],
        on_report: Callable[[ImportReport], None],
        source: str,
        progress: ProgressCallback | None,
        stop: threading.Event,
    ) -> None:
        self.list_folders = list_folders
        self.on_report = on_report
        self.source = source
        self.progress = progress
        self.stop = stop
        self.folders = list_folders()
        self.folder_states = _folder_states(self.folders)
        self.next_folder_check = time.monotonic() + FOLDER_CHECK_SECONDS
        self.next_full_scan = 0.0
        self.poll_seconds = MIN_POLL_SECONDS

    def run(self) -> None:
        # The import comes first, because starting the file events can fail or take long.
        self.import_changes(None)
        paths = [state.path for state in self.folder_states if state.inode is not None]
        # Changes made before the file events start are found by one more scan.
        self.next_full_scan = 0
        for changed_paths in self.changes(paths):
            if self.have_folders_changed():
                return
            if changed_paths is None or time.monotonic() >= self.next_full_scan:
                self.import_changes(None)
            elif changed_paths:
                self.import_changes(changed_paths if _are_few_known_logs(changed_paths) else None)

    def changes(self, paths: list[str]) -> Iterator[set[str] | None]:
        """Yield the files that have changed, at short intervals. None means that any file may have changed."""
        if paths:
            try:
                yield from _watch_paths(paths, self.stop)
                return
            except (OSError, RuntimeError) as error:  # the system's limit on watches, or a loop of links
                logger.warning("The folders cannot be watched, so they are scanned every few seconds: %s", error)
        last_poll = time.monotonic()
        while not self.stop.wait(MIN_POLL_SECONDS):
            if paths and time.monotonic() - last_poll >= self.poll_seconds:
                yield None
                last_poll = time.monotonic()
            else:
                yield set()

    def have_folders_changed(self) -> bool:
        if time.monotonic() < self.next_folder_check:
            return False
        self.next_folder_check = time.monotonic() + FOLDER_CHECK_SECONDS
        return _folder_states(self.list_folders()) != self.folder_states

    def import_changes(self, only: set[str] | None) -> None:
        """Import these files, or scan all folders if `only` is None."""
        cpu_time_before = time.thread_time()
        report = ingest(self.folders, source=self.source, only=only, progress=self.progress)
        if only is None:
            self.next_full_scan = time.monotonic() + RESCAN_SECONDS
            if not report.written:  # only a scan that imports nothing shows what a poll costs
                self.poll_seconds = (time.thread_time() - cpu_time_before) / MAX_POLL_CPU_SHARE
        self.on_report(report)


class _FolderState(NamedTuple):
    """The facts about a folder whose change needs a new watch."""

    path: str
    source: str
    machine: str
    inode: int | None  # None if the folder does not exist; it changes when another folder takes its place


def _folder_states(folders: list[Folder]) -> list[_FolderState]:
    return [_FolderState(folder.path, folder.source, folder.machine, _inode_of(folder.path)) for folder in folders]


def _inode_of(path: str) -> int | None:
    try:
        return Path(path).stat().st_ino
    except OSError:
        return None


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
        if any((watchfiles.Change.deleted, path) in events for path in paths):
            return  # a folder that is made again under this name would send no events to this watch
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
            look_up_used_models()
