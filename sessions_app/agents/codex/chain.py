"""Read a session that has several files as one log. Codex starts a new file at each undo."""

import io
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from sessions_app.agents.base import Log
from sessions_app.lib.saved_files import open_decompressed


@dataclass(frozen=True)
class ChainedLog(Log):
    """A log that continues the `earlier` files."""

    earlier: tuple[Path, ...] = ()

    def open(self) -> IO[bytes]:
        """Return one stream with the decompressed lines of the earlier files and then of this one."""
        with ExitStack() as opened:
            parts: list[IO[bytes]] = []
            for path in (*self.earlier, self.path):
                if parts and not _ends_with_newline(parts[-1]):
                    parts.append(io.BytesIO(b"\n"))
                parts.append(opened.enter_context(open_decompressed(path)))
            joined = _ConcatenatedFile(parts)
            opened.pop_all()
        return io.BufferedReader(joined)


def _ends_with_newline(file: IO[bytes]) -> bool:
    """Return whether the file is empty or ends with a newline."""
    file.seek(max(file.seek(0, io.SEEK_END) - 1, 0))
    return file.read(1) in (b"", b"\n")


class _ConcatenatedFile(io.RawIOBase):
    """Several seekable files that are read as one."""

    def __init__(self, parts: list[IO[bytes]]) -> None:
        self.parts = parts
        self.position = 0
        self.sizes = [part.seek(0, io.SEEK_END) for part in parts]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self.position, io.SEEK_END: sum(self.sizes)}
        self.position = origins[whence] + offset
        return self.position

    def readinto(self, buffer: Any) -> int:
        """Read from the one file that holds the current position, and return the number of bytes."""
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
