"""Unpack a ZIP or a tar into a scratch folder, within the limits. Only regular files are written, and only there."""

import gzip
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from sessions_app.agents.base import Probe, UnreadableError
from sessions_app.agents.databases import SQLITE_MAGIC
from sessions_app.lib import limits
from sessions_app.lib.compression import ZstdError
from sessions_app.lib.saved_files import open_decompressed, plain_path

ARCHIVE_PATTERNS = ("*.zip", "*.ZIP", "*.tar", "*.tgz")
ZIP_MAGICS = (b"PK\3\4", b"PK\5\6")  # the second starts an empty ZIP
TAR_MAGIC = b"ustar"
TAR_MAGIC_OFFSET = 257
ENCRYPTED_FLAG = 1  # of a ZIP member
DAMAGE_ERRORS = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, ZstdError, EOFError)
# Windows allows neither these characters nor the names of its devices. A colon could also name another drive.
FORBIDDEN_CHARACTER = re.compile(r'[<>:"|?*\x00-\x1f\ud800-\udfff]')
DEVICE_NAME = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)", re.IGNORECASE)


class Member(NamedTuple):
    """A regular file in an archive."""

    name: str
    size: int  # it can be trusted, because reading stops there
    open: Callable[[], IO[bytes] | None]


def is_archive(probe: Probe) -> bool:
    """Return whether the file is a ZIP, a tar, or a compressed database, which SQLite can only read unpacked."""
    if probe.start.startswith(SQLITE_MAGIC):
        return not probe.raw_start.startswith(SQLITE_MAGIC)
    return probe.raw_start.startswith(ZIP_MAGICS) or _is_tar(probe)


class Unpacker:
    """Unpacks an archive and the archives inside it, which all count towards the same limits."""

    def __init__(self, archive_size: int, is_wanted: Callable[[str], object]) -> None:
        self.archive_size = archive_size
        self.is_wanted = is_wanted  # takes a file's name
        self.unpacked_size = 0
        self.file_count = 0

    def unpack(self, probe: Probe, folder: Path) -> None:
        """Write the archive's files, unless none is wanted. After UnreadableError, the readable ones are written."""
        try:
            if self._check_members(probe):
                self._write_members(probe, folder)
        except DAMAGE_ERRORS as error:
            raise UnreadableError(f"the archive is damaged or cut off: {error}") from error

    def _check_members(self, probe: Probe) -> bool:
        """Return whether any file is wanted. If so, raise OverLimitError before anything is written."""
        has_wanted_file = False
        size = self.unpacked_size
        count = self.file_count
        try:
            with _open_members(probe) as members:
                for member in members:
                    has_wanted_file = has_wanted_file or bool(self.is_wanted(safe_path(member.name).name))
                    size += member.size
                    count += 1
                    if count > limits.MAX_ARCHIVE_FILES:
                        raise limits.OverLimitError(
                            f"it holds more than the limit of {limits.MAX_ARCHIVE_FILES:,} files"
                        )
                    limits.check_expansion(self.archive_size, size)
        except DAMAGE_ERRORS:
            if not has_wanted_file:
                raise
        if has_wanted_file:
            self.unpacked_size = size
            self.file_count = count
        return has_wanted_file

    def _write_members(self, probe: Probe, folder: Path) -> None:
        """Write every member that can be read, and then raise the first error."""
        errors: list[Exception] = []
        with _open_members(probe) as members:
            for member in members:
                target = folder / safe_path(member.name)
                try:
                    _write_member(member, target)
                except zipfile.BadZipFile as error:  # the checksum is wrong, so the content cannot be trusted
                    target.unlink(missing_ok=True)
                    errors.append(error)
                except (*DAMAGE_ERRORS, UnreadableError) as error:
                    errors.append(error)
        if errors:
            raise errors[0]


def safe_path(name: str) -> Path:
    """Return a relative path for a member that cannot leave its folder, and is valid on every system."""
    parts = (FORBIDDEN_CHARACTER.sub("_", part).rstrip(". ") for part in name.replace("\\", "/").split("/"))
    safe_parts = [f"_{part}" if DEVICE_NAME.match(part) else part for part in parts if part]
    return Path(*safe_parts or ["_"])


def _write_member(member: Member, target: Path) -> None:
    content = member.open()
    if content is None:
        return
    with content:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as file:
            shutil.copyfileobj(content, file)


def _is_tar(probe: Probe) -> bool:
    return probe.start.startswith(TAR_MAGIC, TAR_MAGIC_OFFSET) and b"\0" in probe.start[:TAR_MAGIC_OFFSET]


@contextmanager
def _open_members(probe: Probe) -> Iterator[Iterator[Member]]:
    if probe.raw_start.startswith(ZIP_MAGICS):
        with zipfile.ZipFile(probe.file) as archive:
            files = (entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\")))
            yield (Member(file.filename, file.file_size, partial(_open_in_zip, archive, file)) for file in files)
        return
    with open_decompressed(probe.file) as content:
        yield _tar_members(content) if _is_tar(probe) else _only_member(content, plain_path(probe.file).name)


def _open_in_zip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & ENCRYPTED_FLAG:
        raise UnreadableError("the ZIP has a password; unpack it first")
    # zipfile unpacks the other methods without a bound on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("the ZIP uses another compression than deflate; unpack it first")
    return archive.open(entry)


def _tar_members(content: IO[bytes]) -> Iterator[Member]:
    with tarfile.open(fileobj=content, mode="r:") as archive:
        for entry in archive:
            # A link or a device counts towards the limit on files, but has no content to write.
            yield Member(entry.name, entry.size, partial(archive.extractfile, entry) if entry.isfile() else _nothing)
        # tarfile stops silently at a damaged or missing header. A whole tar ends with a block of NULs.
        content.seek(archive.offset)
        if content.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
            raise tarfile.ReadError("its end is missing")
    _read_to_end(content)  # the checksum of compressed data is only tested there


def _only_member(content: IO[bytes], name: str) -> Iterator[Member]:
    _read_to_end(content)
    size = content.tell()
    content.seek(0)
    yield Member(name, size, lambda: content)


def _read_to_end(content: IO[bytes]) -> None:
    while content.read(1 << 20):
        pass


def _nothing() -> None:
    return None
