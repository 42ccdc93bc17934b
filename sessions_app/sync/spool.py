"""Where a session waits between its download and its import. Workers load this module, so it is without Django."""

import shutil
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import IO, ClassVar

import pyzstd
import xxhash

from sessions_app.agents.base import Log
from sessions_app.lib.compression import compress
from sessions_app.lib.zstd_frames import MAGIC

SPOOLS, TEXT = "spool", "text.zst"


def file_in(folder: Path, name: str) -> Path:
    """Names come from the peer, so only their hashes reach the file system."""
    return folder / sha256(name.encode()).hexdigest()[:32]


def spool_of(peer_folder: Path, source: str, key: str) -> Path:
    return file_in(peer_folder / SPOOLS, f"{source}/{key}")


@dataclass(frozen=True)
class PulledLog(Log):
    """Its `path` only says where it came from, and is never opened."""

    resumable: ClassVar[bool] = False

    folder: Path = Path()

    def open(self) -> IO[bytes]:
        return (self.folder / TEXT).open("rb")

    def side_file(self, name: str) -> bytes | None:
        file = file_in(self.folder, name)
        return file.read_bytes() if file.exists() else None


class Spool:
    """One session's text so far, as zstd frames, and its side files. It takes up what an earlier pull left."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.size, self.hash = folder, 0, xxhash.xxh3_128()
        try:
            with pyzstd.open(folder / TEXT) as file:
                while text := file.read(1 << 20):
                    self._count(text)
        except (FileNotFoundError, EOFError, pyzstd.ZstdError):
            self.clear()

    def clear(self) -> None:
        self.discard()
        self.folder.mkdir(parents=True)
        self.size = 0
        self.hash.reset()
        self.append(b"")

    def discard(self) -> None:
        if self.folder.exists():
            shutil.rmtree(self.folder)

    def append(self, text: bytes) -> None:
        self._write(compress(text))
        self._count(text)

    def tear(self) -> None:
        """End inside a frame as the original does, so that the import gives the same notice."""
        self._write(MAGIC)

    def has_file(self, name: str) -> bool:
        return file_in(self.folder, name).exists()

    def add_file(self, name: str, data: bytes) -> None:
        unfinished = self.folder / "unfinished"
        unfinished.write_bytes(data)
        unfinished.replace(file_in(self.folder, name))

    def _write(self, data: bytes) -> None:
        with (self.folder / TEXT).open("ab") as file:
            file.write(data)

    def _count(self, text: bytes) -> None:
        self.size += len(text)
        self.hash.update(text)
