"""A spool is a folder that keeps one session between its download and its import.

Workers load this module, so it must not use Django.
"""

import shutil
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import IO, ClassVar

import xxhash

from sessions_app.agents.base import Log
from sessions_app.lib.compression import ZstdError, compress, open_compressed
from sessions_app.lib.zstd_frames import ZSTD_MAGIC

SPOOLS_FOLDER = "spool"
TEXT_FILE = "text.zst"


def _safe_path(folder: Path, name: str) -> Path:
    """Return a path in the folder for this name. Names come from the peer, so only their hashes are used."""
    return folder / sha256(name.encode()).hexdigest()[:32]


def spool_folder_of(peer_folder: Path, source: str, key: str) -> Path:
    """Return the folder of one session's spool."""
    return _safe_path(peer_folder / SPOOLS_FOLDER, f"{source}/{key}")


@dataclass(frozen=True)
class PulledLog(Log):
    """A log that is read from a spool. Its `path` only says where it came from, and is never opened."""

    resumable: ClassVar[bool] = False

    folder: Path = Path()

    def open(self) -> IO[bytes]:
        return (self.folder / TEXT_FILE).open("rb")

    def side_file(self, name: str) -> bytes | None:
        file = _safe_path(self.folder, name)
        return file.read_bytes() if file.exists() else None


class Spool:
    """The text and side files of one session that have arrived so far. It continues what an earlier pull left."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.size = 0  # of the uncompressed text
        self.hash = xxhash.xxh3_128()
        try:
            with open_compressed(folder / TEXT_FILE) as file:
                while text := file.read(1 << 20):
                    self._update_size_and_hash(text)
        except (FileNotFoundError, EOFError, ZstdError):
            self.clear()

    def clear(self) -> None:
        """Start again with empty text and no side files."""
        self.discard()
        self.folder.mkdir(parents=True)
        self.size = 0
        self.hash.reset()
        self.append(b"")

    def discard(self) -> None:
        """Delete the spool's folder."""
        if self.folder.exists():
            shutil.rmtree(self.folder)

    def append(self, text: bytes) -> None:
        self._write(compress(text))
        self._update_size_and_hash(text)

    def end_inside_frame(self) -> None:
        """Append an unfinished zstd frame, so that the import gives the same notice as for the peer's cut file."""
        self._write(ZSTD_MAGIC)

    def has_file(self, name: str) -> bool:
        return _safe_path(self.folder, name).exists()

    def add_file(self, name: str, data: bytes) -> None:
        """Save a side file. It gets its name only when it is complete, so a killed pull leaves no half file."""
        unfinished = self.folder / "unfinished"
        unfinished.write_bytes(data)
        unfinished.replace(_safe_path(self.folder, name))

    def _write(self, data: bytes) -> None:
        with (self.folder / TEXT_FILE).open("ab") as file:
            file.write(data)

    def _update_size_and_hash(self, text: bytes) -> None:
        self.size += len(text)
        self.hash.update(text)
