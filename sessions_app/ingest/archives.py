"""Present a ZIP or a tar as the folder that it holds. A file in it has the path ARCHIVE/NAME."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import IO, ClassVar

from filelock import FileLock, Timeout

from sessions_app.agents.base import Log, Probe
from sessions_app.db.store import database
from sessions_app.ingest.unpack import Unpacker, is_archive
from sessions_app.ingest.walk import FileWalk, NameFilter

MAX_ARCHIVE_DEPTH = 3


@dataclass(frozen=True, kw_only=True)
class ArchivedLog(Log):
    """A log in an archive. Its path is the one that users see, and its content comes from the unpacked copy."""

    resumable: ClassVar[bool] = False
    unpacked: Log

    def open(self) -> IO[bytes]:
        return self.unpacked.open()

    def side_file(self, name: str) -> bytes | None:
        return self.unpacked.side_file(name)


def archived_log(unpacked: Log, path: Path) -> ArchivedLog:
    values = {field.name: getattr(unpacked, field.name) for field in fields(Log) if field.name != "path"}
    return ArchivedLog(**values, path=path, unpacked=unpacked)


class UnpackedArchive:
    """An archive's files in a scratch folder."""

    def __init__(self, probe: Probe, is_wanted: NameFilter, scratch: Path) -> None:
        self.path = probe.file
        self.is_wanted = is_wanted
        self.error: Exception | None = None  # why some or all of the files are missing
        self.scratch = scratch
        # Agents look at the folders above a log, so the files lie one level down.
        self.folder = self.scratch / "files"
        self.folder.mkdir()
        self.unpacker = Unpacker(self.path.stat().st_size, is_wanted)
        self._unpack(probe, self.folder, depth=1)

    def files(self) -> Iterator[tuple[Path, Path]]:
        """Yield each file whose name is wanted: its path in the archive, and its unpacked copy."""
        for unpacked in self._walk(self.folder):
            yield self.path / unpacked.relative_to(self.folder), unpacked

    def _walk(self, folder: Path) -> list[Path]:
        # macOS adds a file with this prefix for each file's attributes.
        return [path for path in map(Path, FileWalk(str(folder), self.is_wanted)) if not path.name.startswith("._")]

    def _unpack(self, probe: Probe, folder: Path, depth: int) -> None:
        try:
            self.unpacker.unpack(probe, folder)
        except Exception as error:
            self.error = self.error or error.with_traceback(None)  # a traceback would keep the archive open
        for path in self._walk(folder):
            if depth < MAX_ARCHIVE_DEPTH and _is_readable_archive(path):
                moved = path.replace(Path(tempfile.mkdtemp(dir=self.scratch)) / path.name)
                path.mkdir()
                self._unpack(Probe(moved), path, depth + 1)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield an empty folder for one archive, and delete it afterwards."""
    _scratch_root().mkdir(mode=0o700, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=_scratch_root(), prefix=""))
    lock = _lock_of(scratch)
    lock.acquire()
    try:
        yield scratch
    finally:
        _remove(scratch, lock)


def remove_leftovers() -> None:
    """Delete what a killed import has left unpacked. A folder that is locked belongs to an import that still runs."""
    for scratch in _scratch_root().glob("*"):
        with suppress(Timeout, OSError):
            lock = _lock_of(scratch)
            lock.acquire()
            _remove(scratch, lock)


def _lock_of(scratch: Path) -> FileLock:
    return FileLock(scratch / "lock", timeout=0, thread_local=False)


def _remove(scratch: Path, lock: FileLock) -> None:
    lock.release()  # Windows cannot delete a file that is open
    shutil.rmtree(scratch, ignore_errors=True)


def _is_readable_archive(path: Path) -> bool:
    try:
        return is_archive(Probe(path))
    except Exception:  # the scan opens the file again, and reports the error with its name
        return False


def _scratch_root() -> Path:
    """The folder is beside the store, where only the store's owner can read it."""
    return database.data_folder() / "unpacked"
