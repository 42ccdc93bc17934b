"""Hold a text in a temporary file, so that it can be read several times while its agent goes on writing."""

from collections.abc import Iterable, Iterator
from typing import IO

from sessions_app.agents.lines import LineChunk
from sessions_app.lib.compression import compress, decompress


class TextCopy:
    def __init__(self, file: IO[bytes], pieces: Iterable[LineChunk]) -> None:
        self.file = file
        self.parts: list[tuple[int, int, int | None, bool]] = []  # offset, size, and the piece's `resume` and `torn`
        self.resume: int | None = None  # where reading can go on after the whole text
        for piece in pieces:
            self.parts.append((file.tell(), file.write(compress(piece.text)), piece.resume, piece.torn))
            self.resume = piece.resume

    def pieces(self) -> Iterator[LineChunk]:
        for offset, size, resume, torn in self.parts:
            self.file.seek(offset)
            yield LineChunk(decompress(self.file.read(size)), resume, torn)

    def read(self) -> Iterator[bytes]:
        return (piece.text for piece in self.pieces())
