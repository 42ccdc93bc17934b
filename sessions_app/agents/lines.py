"""From a log's bytes, compressed or plain, to runs of whole lines."""

from collections.abc import Iterator
from typing import IO, NamedTuple

from sessions_app.lib.limits import MAX_LINE
from sessions_app.lib.zstd_frames import MAGIC, Gap, Text, read_frames
from sessions_app.transcript import Damage

CHUNK = 1 << 18  # small enough to stay in the processor's cache
BLANK = b" \t\r\n\xef\xbb\xbf"  # with the bytes of a BOM
# Stands in the text for what could not be kept, so that damage has a line and survives a reindex.
MARKER = b"#dshviz "


class Piece(NamedTuple):
    text: bytes  # whole lines; only the last piece of a log may lack its newline
    resume: int | None = None  # the offset in the file of what follows, where reading can start there
    torn: bool = False  # the file ends inside a frame
    frames: bytes = b""  # exactly this text, as the agent compressed it


def read_lines(file: IO[bytes], offset: int = 0, chunk: int = CHUNK) -> Iterator[Piece]:
    start = file.read(len(MAGIC))
    compressed = bool(start) and MAGIC.startswith(start)
    partial = _PartialLine()
    for read in read_frames(file, offset, chunk // 3) if compressed else _read_plain(file, offset, chunk):
        if isinstance(read, Gap):
            if read.torn:
                yield Piece(partial.take(), torn=True)
                return
            cut = partial.take()
            yield Piece((cut and cut + b"\n") + _marker(Damage.BAD_FRAME, f"{read.start}-{read.end}") + b"\n")
            continue
        text, end, frames = read
        if not partial.size and text.endswith(b"\n"):
            yield Piece(text, end, frames=frames)
            continue
        first, last = text.find(b"\n"), text.rfind(b"\n") + 1
        if first < 0:
            partial.add(text)
            continue
        partial.add(text[:first])
        lines = b"".join((partial.take(), memoryview(text)[first:last]))
        partial.add(text[last:])
        if partial.size and end is not None:
            end = None if compressed else end - partial.size
        yield Piece(lines, end)
    if partial.size:
        yield Piece(partial.take())


def read_marker(line: bytes) -> tuple[Damage, str] | None:
    for damage in (Damage.BAD_FRAME, Damage.LONG_LINE):
        if line.startswith(prefix := _marker(damage, "")):
            return damage, line[len(prefix) :].decode("ascii", "replace").strip()
    return None


def _marker(damage: Damage, detail: str) -> bytes:
    return MARKER + f"{damage} {detail}".encode()


def _read_plain(file: IO[bytes], offset: int, chunk: int) -> Iterator[Text]:
    file.seek(offset)
    while text := file.read(chunk):
        offset += len(text)
        yield Text(text, offset)


class _PartialLine:
    """Collects a line across chunks, and only measures it once it is past the limit."""

    def __init__(self) -> None:
        self.parts: list[bytes] = []
        self.size = 0

    def add(self, text: bytes) -> None:
        self.size += len(text)
        if self.size > MAX_LINE:
            self.parts.clear()
        else:
            self.parts.append(text)

    def take(self) -> bytes:
        line = _marker(Damage.LONG_LINE, str(self.size)) if self.size > MAX_LINE else b"".join(self.parts)
        self.parts, self.size = [], 0
        return line
