"""One session in several files. Each undo begins a new one, and they are read as if they were one."""

import io
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

import pyzstd

from sessions_app.agents.base import Log
from sessions_app.lib.zstd_frames import refuse_bomb


@dataclass(frozen=True)
class ChainedLog(Log):
    earlier: tuple[Path, ...] = ()

    def open(self) -> IO[bytes]:
        with ExitStack() as opened:
            parts: list[IO[bytes]] = []
            for path in (*self.earlier, self.path):
                if parts and not _ends_a_line(parts[-1]):
                    parts.append(io.BytesIO(b"\n"))
                parts.append(opened.enter_context(_open_as_text(path)))
            joined = _Joined(parts)
            opened.pop_all()
        return io.BufferedReader(joined)


def _open_as_text(path: Path) -> IO[bytes]:
    if path.suffix != ".zst":
        return path.open("rb")
    with path.open("rb") as file:
        refuse_bomb(file)
    return cast(IO[bytes], pyzstd.ZstdFile(path))


def _ends_a_line(file: IO[bytes]) -> bool:
    file.seek(max(file.seek(0, io.SEEK_END) - 1, 0))
    return file.read(1) in (b"", b"\n")


class _Joined(io.RawIOBase):
    def __init__(self, parts: list[IO[bytes]]) -> None:
        self.parts, self.position = parts, 0
        self.sizes = [part.seek(0, io.SEEK_END) for part in parts]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = offset + (0, self.position, sum(self.sizes))[whence]
        return self.position

    def readinto(self, buffer: Any) -> int:
        offset = self.position
        for part, size in zip(self.parts, self.sizes, strict=True):
            if offset < size:
                part.seek(offset)
                data = part.read(min(len(buffer), size - offset))
                buffer[: len(data)] = data
                self.position += len(data)
                return len(data)
            offset -= size
        return 0

    def close(self) -> None:
        for part in self.parts:
            part.close()
        super().close()
