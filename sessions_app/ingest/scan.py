"""Find the files that changed, and the sessions in them."""

import fnmatch
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from stat import S_ISBLK, S_ISCHR, S_ISFIFO

import xxhash

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Log, Probe, Source, UnreadableError, explain, is_lasting
from sessions_app.models import Folder, SourceFile

NEVER_LOGS = {".git", "node_modules", "__pycache__", ".venv"}
NOT_A_LOG, EMPTY = "not_a_log", "empty"
State = SourceFile.State


@dataclass
class Found:
    """A new or changed file. Its row is saved once its sessions are written."""

    file: SourceFile
    size: int = 0
    logs: list[Log] = field(default_factory=list)

    def fail(self, reason: str, *, retry: bool) -> None:
        self.file.state, self.file.reason = State.FAILED, reason
        if retry:
            self.file.stamp = ""


@dataclass
class Scan:
    changed: list[Found] = field(default_factory=list)
    unchanged: int = 0
    still_failing: list[tuple[str, str]] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)


class Scanner:
    def __init__(self, source: str = "") -> None:
        self.sources = {name: made() for name, made in SOURCES.items() if source in ("", name)}
        # A file that no agent claimed gets another look when the readers change.
        self.readers = ",".join(f"{name}{source.version}" for name, source in self.sources.items())
        self.scan = Scan()

    def run(self, folders: list[Folder], only: Iterable[str] | None = None) -> Scan:
        """`only` names known files, for when a watcher has seen just those change."""
        files = SourceFile.objects.all() if only is None else SourceFile.objects.filter(path__in=only)
        known = {row[0]: row for row in files.values_list("path", "folder_id", "source", "stamp", "state", "reason")}
        seen: set[str] = set()
        for folder in folders:
            sources = [source for name, source in self.sources.items() if folder.source in ("", name)]
            listed = [path for path, row in known.items() if row[1] == folder.pk]
            for path in listed if only is not None else _walk(folder.path, sources):
                if path not in seen and self.look_at(path, folder, sources, known.get(path)):
                    seen.add(path)
        scanned = {folder.pk for folder in folders}
        self.scan.gone = [
            path
            for path, (_, folder, source, *_) in known.items()
            if folder in scanned and path not in seen and (not source or source in self.sources)
        ]
        return self.scan

    def look_at(
        self, path: str, folder: Folder, sources: list[Source], known: tuple[str, int, str, str, str, str] | None
    ) -> bool:
        """False if the file is no longer there."""
        _, _, name, old_stamp, state, reason = known or ("", 0, "", "", "", "")
        try:
            stat = os.stat(path)  # noqa: PTH116 (a Path for each of thousands of unchanged files is slow)
        except (FileNotFoundError, NotADirectoryError):
            return False
        except OSError:
            stat = os.stat_result((0,) * 10)  # opening it will say why
        own_stamp = f"{stat.st_mtime_ns}:{stat.st_size}:"
        extra = self.extra_stamp(name, path)
        if own_stamp + extra == old_stamp:
            self.scan.unchanged += state == State.READ
            if state == State.FAILED:
                self.scan.still_failing.append((path, reason))
            return True
        printable = path.encode("utf-8", "replace").decode()
        found = Found(SourceFile(path=printable, folder=folder, state=State.SKIPPED), stat.st_size)
        try:
            if printable != path:
                raise UnreadableError("its path is not valid Unicode; rename it")
            if any(is_kind(stat.st_mode) for is_kind in (S_ISFIFO, S_ISCHR, S_ISBLK)):
                raise UnreadableError("it is a pipe or a device; save the log to a file first")
            self.identify(found, sources, Probe(Path(path), name, folder.source), named=path == folder.path)
        except Exception as error:
            found.file.stamp = own_stamp + self.readers
            found.fail(explain(error), retry=not is_lasting(error))
        else:
            found.file.stamp = own_stamp + found.file.stamp
        self.scan.changed.append(found)
        return True

    def extra_stamp(self, name: str, path: str) -> str:
        try:
            return _stamp(self.sources[name], Path(path)) if name in self.sources else self.readers
        except Exception:  # it matches no stamp, so the file is looked at and the cause is told
            return "unknown"

    def identify(self, found: Found, sources: list[Source], probe: Probe, *, named: bool) -> None:
        file = found.file
        file.stamp, file.reason = self.readers, NOT_A_LOG if probe.start else EMPTY
        for source in sources if probe.start else ():
            if not named and not any(fnmatch.fnmatch(probe.path.name, pattern) for pattern in source.patterns):
                continue
            # Taken before reading, so that a change meanwhile shows at the next scan.
            stamp = _stamp(source, probe.path)
            if (logs := source.logs(probe)) is not None:
                found.logs = list(logs)
                file.source, file.stamp, file.state, file.reason = source.name, stamp, State.READ, ""
                return
        if (named and probe.start) or (probe.is_utf16 and probe.path.suffix == ".jsonl"):
            raise UnreadableError("it is no agent's log that dshviz knows" if probe.records else probe.why_not_json())


def _stamp(source: Source, path: Path) -> str:
    """Hashed, because it may hold a title, which must not outlive a forgotten session."""
    stamp = source.stamp(path)
    return stamp and xxhash.xxh3_64_hexdigest(stamp.encode("utf-8", "replace"))


def _walk(top: str, sources: list[Source]) -> Iterator[str]:
    if not os.path.isdir(top):  # noqa: PTH112 (Path.is_dir raises where it may not look)
        yield top
        return
    wanted = re.compile("|".join(fnmatch.translate(pattern) for source in sources for pattern in source.patterns))
    pending, followed = [top], {top}
    while pending:
        folder = pending.pop()
        try:
            entries = list(os.scandir(folder))
        except OSError:
            yield folder  # to be reported like a file that will not open
            continue
        for entry in entries:
            if entry.is_symlink():
                # A link into what is walked anyway, or above it, would repeat files or never end.
                target = Path(os.path.realpath(entry.path))
                if any(target.is_relative_to(done) or Path(done).is_relative_to(target) for done in followed):
                    continue
                if os.path.isdir(target):  # noqa: PTH112
                    followed.add(str(target))
                    pending.append(entry.path)
                    continue
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in NEVER_LOGS:
                    pending.append(entry.path)
            elif wanted.match(entry.name) and os.path.isfile(entry):  # noqa: PTH113
                yield entry.path
