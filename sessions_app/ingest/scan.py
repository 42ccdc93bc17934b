"""Find the files that changed, and the sessions in them.

A file's stamp is a text that changes whenever the file has to be read again. It is made of the file's modification
time and size, and a part that its agent adds.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISBLK, S_ISCHR, S_ISFIFO
from typing import NamedTuple

import xxhash

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Log, Probe, Source, UnreadableError, explain_error, is_permanent_error
from sessions_app.agents.choice import choose_source
from sessions_app.db.derivation import derivation_version
from sessions_app.ingest.walk import walk_files
from sessions_app.models import Folder, SourceFile

# These are the reasons that are stored for skipping a file.
NOT_A_LOG = "not_a_log"
EMPTY = "empty"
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

    def scan(self, folders: list[Folder], only: Iterable[str] | None = None) -> ScanResult:
        """Check every file in the folders, or only the already known files whose paths are in `only`."""
        known_files = _load_known_files(only)
        existing_paths: set[str] = set()
        for folder in folders:
            sources = [source for name, source in self.sources.items() if folder.source in ("", name)]
            paths: Iterable[str]
            if only is None:
                paths = walk_files(folder.path, [pattern for source in sources for pattern in source.patterns])
            else:
                paths = [path for path, known in known_files.items() if known.folder_id == folder.pk]
            for path in paths:
                if path in existing_paths:
                    continue
                if stat := _stat_if_exists(path):
                    existing_paths.add(path)
                    self._check_file(path, stat, folder, sources, known_files.get(path, NEW_FILE))
        folder_ids = {folder.pk for folder in folders}
        for path, known in known_files.items():
            was_searched_for = known.folder_id in folder_ids and (not known.source or known.source in self.sources)
            if was_searched_for and path not in existing_paths:
                self.result.deleted_paths.append(path)
        return self.result

    def _check_file(
        self, path: str, stat: os.stat_result, folder: Folder, sources: list[Source], known: KnownFile
    ) -> None:
        """Add one file to the result: as unchanged, as still failing, or as changed with the logs in it."""
        disk_stamp = f"{stat.st_mtime_ns}:{stat.st_size}:"
        if disk_stamp + self._current_agent_stamp(known.source, path) == known.stamp:
            if known.state == State.READ:
                self.result.unchanged_count += 1
            elif known.state == State.FAILED:
                self.result.still_failing.append((path, known.reason))
            return
        printable_path = path.encode("utf-8", "replace").decode()
        file = ChangedFile(SourceFile(path=printable_path, folder=folder, state=State.SKIPPED), stat.st_size)
        try:
            if printable_path != path:
                raise UnreadableError("its path is not valid Unicode; rename it")
            if S_ISFIFO(stat.st_mode) or S_ISCHR(stat.st_mode) or S_ISBLK(stat.st_mode):
                raise UnreadableError("it is a pipe or a device; save the log to a file first")
            probe = Probe(Path(path), known.source, folder.source)
            file.row.stamp = disk_stamp + self._find_logs(file, sources, probe, named_by_user=path == folder.path)
        except Exception as error:
            file.row.stamp = disk_stamp + self.reader_versions
            file.mark_failed(explain_error(error), retry=not is_permanent_error(error))
        self.result.changed.append(file)

    def _current_agent_stamp(self, source_name: str, path: str) -> str:
        """Return the agent's part of a known file's stamp, as it is now."""
        if source_name not in self.sources:
            return self.reader_versions
        try:
            return _hash_stamp(self.sources[source_name].stamp(Path(path)))
        except Exception:  # this value matches no stored stamp, so the file is opened and its error is reported
            return "unknown"

    def _find_logs(self, file: ChangedFile, sources: list[Source], probe: Probe, *, named_by_user: bool) -> str:
        """Find the agent that wrote a file, and set the file's logs and state. Return the agent's part of the stamp."""
        if not probe.start:
            file.row.reason = EMPTY
            return self.reader_versions
        choice = choose_source(sources, probe, named=named_by_user)
        if choice:
            file.logs = choice.logs
            file.row.source = choice.source.name
            file.row.state = State.READ
            return _hash_stamp(choice.stamp)
        if named_by_user or (probe.is_utf16 and probe.path.suffix == ".jsonl"):
            raise UnreadableError("it is no agent's log that dshviz knows" if probe.records else probe.why_not_json())
        file.row.reason = NOT_A_LOG
        return self.reader_versions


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
