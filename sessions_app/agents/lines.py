"""Read a log's bytes, compressed or plain, as chunks of complete lines."""

import io
from collections.abc import Iterator
from typing import IO, NamedTuple

from sessions_app.lib.gzip_files import GzipReader
from sessions_app.lib.limits import MAX_LINE
from sessions_app.lib.zstd_frames import ZSTD_MAGIC, Decoded, Gap, read_frames
from sessions_app.transcript import Damage

CHUNK_SIZE = 1 << 18  # small enough to stay in the processor's cache
# A longer line is a chunk of its own, so that nobody has to copy it to separate it from its neighbours.
MAX_JOINED_LINE = 1 << 20
BLANK_BYTES = b" \t\r\n\xef\xbb\xbf"  # with the bytes of a BOM
# A line with this prefix replaces data that could not be kept, so that the damage still shows after a reindex.
MARKER = b"#dshviz "


class LineChunk(NamedTuple):
    """Some complete lines of a log."""

    text: bytes  # only the last chunk of a log may lack its final newline
    resume: int | None = None  # the offset in the file after this text, if reading can resume there
    torn: bool = False  # the file ends inside a frame
    frames: bytes = b""  # the agent's own zstd frames, if they hold exactly this text


def read_lines(file: IO[bytes], offset: int = 0, chunk: int = CHUNK_SIZE) -> Iterator[LineChunk]:
    """Yield the lines from `offset` on, about `chunk` bytes at a time. Damaged data becomes a marker line."""
    start = file.read(len(ZSTD_MAGIC))
    compressed = bool(start) and ZSTD_MAGIC.startswith(start)
    parts = read_frames(file, offset, chunk // 3) if compressed else _read_plain(file, offset, chunk)
    partial = _PartialLine()
    for part in parts:
        if isinstance(part, Gap):
            cut_line = partial.take()
            if part.torn:
                yield LineChunk(cut_line, torn=True)
                return
            marker = _marker(Damage.BAD_FRAME, f"{part.start}-{part.end}") + b"\n"
            yield LineChunk(cut_line + b"\n" + marker if cut_line else marker)
            continue
        text, end, frames = part
        if not partial.size and text.endswith(b"\n"):
            yield LineChunk(text, end, frames=frames)
            continue
        first_newline = text.find(b"\n")
        if first_newline < 0:
            partial.add(text)
            continue
        lines_end = text.rfind(b"\n") + 1
        partial.add(text[:first_newline])
        if partial.size > MAX_JOINED_LINE:
            yield LineChunk(partial.take(ending=b"\n"))
            lines = text[first_newline + 1 : lines_end]
        else:
            lines = partial.take(ending=text[first_newline:lines_end])
        partial.add(text[lines_end:])
        if partial.size and end is not None:
            # Reading can resume at the start of a plain line, but not inside a frame.
            end = None if compressed else end - partial.size
        yield LineChunk(lines, end)
    if partial.size:
        yield LineChunk(partial.take())


def read_marker(line: bytes) -> tuple[Damage, str] | None:
    """Return the kind and the detail of the damage if this is a marker line, or else None."""
    for damage in (Damage.BAD_FRAME, Damage.LONG_LINE):
        prefix = _marker(damage, "")
        if line.startswith(prefix):
            return damage, line[len(prefix) :].decode("ascii", "replace").strip()
    return None


def _marker(damage: Damage, detail: str) -> bytes:
    """Return the line that replaces damaged data, without a newline."""
    return MARKER + f"{damage} {detail}".encode()


def _read_plain(file: IO[bytes], offset: int, chunk: int) -> Iterator[Decoded | Gap]:
    """Yield the bytes of an uncompressed file from `offset` on, in chunks."""
    file.seek(offset)
    while text := file.read(chunk):
        offset += len(text)
        yield Decoded(text, offset)
    if isinstance(file, GzipReader) and file.is_cut:
        yield Gap(offset, offset, torn=True)


class _PartialLine:
    """Collects a line that spans several chunks. Of a line over the limit, only the size is kept."""

    def __init__(self) -> None:
        self.buffer = io.BytesIO()
        self.size = 0

    def add(self, text: bytes) -> None:
        self.size += len(text)
        if self.size > MAX_LINE:
            self.buffer = io.BytesIO()
        else:
            self.buffer.write(text)

    def take(self, ending: bytes = b"") -> bytes:
        """Return the collected line, or a marker if it was too long, followed by `ending`. Start a new line."""
        if self.size > MAX_LINE:
            self.buffer.write(_marker(Damage.LONG_LINE, str(self.size)))
        self.buffer.write(ending)
        line = self.buffer.getvalue()
        self.buffer = io.BytesIO()
        self.size = 0
        return line
