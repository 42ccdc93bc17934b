"""Find the files that changed, and the sessions in them.

A file's stamp is a text that changes whenever the file has to be read again. It is made of the file's modification
time and size, and a part that its agent adds.
"""

import os
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from stat import S_ISBLK, S_ISCHR, S_ISFIFO
from typing import NamedTuple

import xxhash

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Log, Probe, Source, UnreadableError, explain_error, is_permanent_error
from sessions_app.agents.choice import choose_source
from sessions_app.db.derivation import derivation_version
from sessions_app.ingest.archives import UnpackedArchive, archived_log, remove_leftovers, scratch_folder
from sessions_app.ingest.unpack import ARCHIVE_PATTERNS, is_archive
from sessions_app.ingest.walk import FileWalk, NameFilter, name_filter
from sessions_app.lib.saved_files import plain_path
from sessions_app.models import Folder, SourceFile

# These are the reasons that are stored for skipping a file.
NOT_A_LOG = "not_a_log"
EMPTY = "empty"
CUT_OFF = "cut_off"
NO_LOG_INSIDE = "no_log_inside"
State = SourceFile.State


@dataclass
class ChangedFile:
    """A new or changed file, with the logs in it. Its row is saved only after its sessions are written."""

    row: SourceFile
    size: int = 0
    logs: list[Log] = field(default_factory=list)

    @property
    def has_failed(self) -> bool:
        return self.row.state == State.FAILED

    def mark_failed(self, reason: str, *, retry: bool) -> None:
        """Record why the file cannot be read. With `retry`, the next import tries again even if it is unchanged."""
        self.row.state = State.FAILED
        self.row.reason = reason
        if retry:
            self.row.stamp = ""


class KnownFile(NamedTuple):
    """What an earlier import stored about a file. A tuple loads much faster than a SourceFile."""

    folder_id: int = 0
    source: str = ""
    stamp: str = ""
    state: str = ""
    reason: str = ""


NEW_FILE = KnownFile()


@dataclass
class ScanResult:
    changed: list[ChangedFile] = field(default_factory=list)
    unchanged_count: int = 0
    still_failing: list[tuple[str, str]] = field(default_factory=list)  # unchanged files that failed, with the cause
    deleted_paths: list[str] = field(default_factory=list)


class Scanner:
    """Compares the files on disk with what the store knows about them. Use one for a single scan."""

    def __init__(self, source: str = "") -> None:
        self.sources = {name: source_class() for name, source_class in SOURCES.items() if source in ("", name)}
        # This is part of the stamp of a file that no agent recognised, so that a new reader gets to try it.
        self.reader_versions = ",".join([*self.sources, derivation_version()])
        self.result = ScanResult()
        self.known_files: dict[str, KnownFile] = {}
        self.existing_paths: set[str] = set()
        self.scratch_folders = ExitStack()

    def close(self) -> None:
        """Delete the unpacked copies of archives. Call this when the logs that the scan found have been read."""
        self.scratch_folders.close()

    def scan(self, folders: list[Folder], only: Iterable[str] | None = None) -> ScanResult:
        """Check every file in the folders, or only the already known files whose paths are in `only`."""
        remove_leftovers()
        self.known_files = _load_known_files(only)
        for folder in folders:
            if only is None:
                walk = FileWalk(folder.path, self._name_filter(folder))
                self._check_files(walk, folder)
                self._save_passed_over(folder, walk.passed_over)
            else:
                paths = [path for path, known in self.known_files.items() if known.folder_id == folder.pk]
                self._check_files(paths, folder)
        folder_ids = {folder.pk for folder in folders}
        for path, known in self.known_files.items():
            was_searched_for = known.folder_id in folder_ids and (not known.source or known.source in self.sources)
            if was_searched_for and path not in self.existing_paths:
                self.result.deleted_paths.append(path)
        return self.result

    def _sources_for(self, folder: Folder) -> list[Source]:
        return [source for name, source in self.sources.items() if folder.source in ("", name)]

    def _name_filter(self, folder: Folder) -> NameFilter:
        patterns = [pattern for source in self._sources_for(folder) for pattern in source.patterns]
        # Only people save a log as *.json. In an agent's own folder, such files are settings and indexes.
        renamed = ["*.json"] if folder.given else []
        return name_filter([*patterns, *renamed, *ARCHIVE_PATTERNS])

    def _save_passed_over(self, folder: Folder, count: int) -> None:
        # A scan for one agent passes over the logs of the others too.
        if count != folder.passed_over and len(self.sources) == len(SOURCES):
            folder.passed_over = count
            Folder.objects.filter(pk=folder.pk).update(passed_over=count)

    def _check_files(self, paths: Iterable[str], folder: Folder) -> None:
        for path in paths:
            stat = None if path in self.existing_paths else _stat_if_exists(path)
            if stat:
                self._check_file(path, stat, folder)

    def _check_file(self, path: str, stat: os.stat_result, folder: Folder) -> None:
        """Add one file to the result: as unchanged, as still failing, or as changed with the logs in it."""
        known = self.known_files.get(path, NEW_FILE)
        disk_stamp = f"{stat.st_mtime_ns}:{stat.st_size}:"
        stamp = disk_stamp + self._current_agent_stamp(known.source, path)
        known_paths = [path] if known.source else self._known_paths_in(path)
        if known_paths and all(self.known_files[known_path].stamp == stamp for known_path in known_paths):
            for known_path in known_paths:
                self._add_unchanged(known_path)
            return
        printable_path = path.encode("utf-8", "replace").decode()
        file = _new_file(printable_path, folder, disk_stamp + self.reader_versions, stat.st_size)
        try:
            if printable_path != path:
                raise UnreadableError("its path is not valid Unicode; rename it")
            if S_ISFIFO(stat.st_mode) or S_ISCHR(stat.st_mode) or S_ISBLK(stat.st_mode):
                raise UnreadableError("it is a pipe or a device; save the log to a file first")
            probe = Probe(Path(path), known.source, folder.source)
            if not is_archive(probe):
                file.row.stamp = disk_stamp + self._find_logs(file, probe)
            elif self._add_files_in_archive(file, probe):
                return  # like a folder, the archive needs no row of its own
        except Exception as error:
            _mark_error(file, error)
        self.existing_paths.add(path)
        self.result.changed.append(file)

    def _known_paths_in(self, path: str) -> list[str]:
        """Return the stored paths that are this file, or are inside it if it is an archive."""
        first = bisect_left(self._sorted_known_paths, path + os.sep)
        end = bisect_left(self._sorted_known_paths, path + chr(ord(os.sep) + 1))
        return ([path] if path in self.known_files else []) + self._sorted_known_paths[first:end]

    @cached_property
    def _sorted_known_paths(self) -> list[str]:
        return sorted(self.known_files)

    def _add_unchanged(self, path: str) -> None:
        if path in self.existing_paths:
            return
        self.existing_paths.add(path)
        known = self.known_files[path]
        if known.state == State.READ:
            self.result.unchanged_count += 1
        elif known.state == State.FAILED:
            self.result.still_failing.append((path, known.reason))

    def _add_files_in_archive(self, outer: ChangedFile, probe: Probe) -> bool:
        """Add an archive's files to the result, each with the archive's stamp. Return whether all went well."""
        folder = outer.row.folder
        cleanup = self.scratch_folders.enter_context(ExitStack())
        archive = UnpackedArchive(probe, self._name_filter(folder), cleanup.enter_context(scratch_folder()))
        files = []
        for path, unpacked in archive.files():
            file = _new_file(str(path), folder, outer.row.stamp, unpacked.stat().st_size)
            read_as = self.known_files.get(str(path), NEW_FILE).source
            try:
                self._find_logs(file, Probe(unpacked, read_as, folder.source))
            except Exception as error:
                _mark_error(file, error)
            file.logs = [archived_log(log, path) for log in file.logs]
            files.append(file)
        has_log = any(file.logs or file.has_failed for file in files)
        if has_log:
            self.result.changed += files
            self.existing_paths.update(file.row.path for file in files)
        else:
            cleanup.close()
        if archive.error:
            _mark_error(outer, archive.error)
            return False
        if not has_log and outer.row.path == folder.path:
            raise UnreadableError("it is an archive that holds no agent's log")
        outer.row.reason = NO_LOG_INSIDE
        return has_log

    def _current_agent_stamp(self, source_name: str, path: str) -> str:
        """Return the agent's part of a known file's stamp, as it is now."""
        if source_name not in self.sources:
            return self.reader_versions
        try:
            return _hash_stamp(self.sources[source_name].stamp(plain_path(Path(path))))
        except Exception:  # this value matches no stored stamp, so the file is opened and its error is reported
            return "unknown"

    def _find_logs(self, file: ChangedFile, probe: Probe) -> str:
        """Find the agent that wrote a file, and set the file's logs and state. Return the agent's part of the stamp."""
        named_by_user = file.row.path == file.row.folder.path
        if not probe.raw_start:
            if named_by_user and file.row.folder.given:
                raise UnreadableError("it is empty")
            file.row.reason = EMPTY
            return self.reader_versions
        choice = choose_source(self._sources_for(file.row.folder), probe, named=named_by_user)
        if choice:
            file.logs = choice.logs
            file.row.source = choice.source.name
            file.row.state = State.READ
            return _hash_stamp(choice.stamp)
        if named_by_user or (probe.is_unreadable_text and probe.path.suffix == ".jsonl"):
            raise UnreadableError("it is no agent's log that dshviz knows" if probe.records else probe.why_not_json())
        file.row.reason = CUT_OFF if not probe.records and probe.unfinished else NOT_A_LOG
        return self.reader_versions


def _new_file(path: str, folder: Folder, stamp: str, size: int) -> ChangedFile:
    return ChangedFile(SourceFile(path=path, folder=folder, stamp=stamp, state=State.SKIPPED), size)


def _mark_error(file: ChangedFile, error: Exception) -> None:
    file.mark_failed(explain_error(error), retry=not is_permanent_error(error))


def _load_known_files(only: Iterable[str] | None) -> dict[str, KnownFile]:
    files = SourceFile.objects.all() if only is None else SourceFile.objects.filter(path__in=only)
    return {row[0]: KnownFile._make(row[1:]) for row in files.values_list("path", *KnownFile._fields)}


def _stat_if_exists(path: str) -> os.stat_result | None:
    """Return a file's status, or None if it is gone. After another error it is all zeros, and opening reports why."""
    try:
        return os.stat(path)  # noqa: PTH116 (making a Path for each of thousands of unchanged files is slow)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError:
        return os.stat_result((0,) * 10)


def _hash_stamp(stamp: str) -> str:
    """Hash an agent's stamp. It can contain a title, which must not stay in the store after a session is forgotten."""
    return xxhash.xxh3_64_hexdigest(stamp.encode("utf-8", "replace")) if stamp else ""
