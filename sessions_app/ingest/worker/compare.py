"""Compare a log on disk with the text that the store has of it."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import chain
from typing import IO

import xxhash

from sessions_app.agents.lines import LineChunk

READ_SIZE = 1 << 20


class Comparison(Enum):
    SAME = auto()
    LONGER = auto()  # the log starts with the stored text and has more
    SHORTER = auto()  # the stored text starts with the log and has more
    DIFFERENT = auto()


def compare_with_stored(pieces: Iterator[LineChunk], stored: Iterator[bytes]) -> tuple[Comparison, Iterable[LineChunk]]:
    """Return how a log compares with the stored text, and the pieces of the log that follow the stored text.

    For an equal log that is one piece without text, which says where and how the file ends.
    """
    unmatched = b""  # stored text that has been loaded but not compared yet
    piece = LineChunk(b"")
    for piece in pieces:
        unmatched = _extend_to(unmatched, len(piece.text), stored)
        if unmatched.startswith(piece.text):
            unmatched = unmatched[len(piece.text) :]
        elif piece.text.startswith(unmatched):
            new_part = LineChunk(piece.text[len(unmatched) :], piece.resume, piece.torn) if unmatched else piece
            return Comparison.LONGER, chain([new_part], pieces)
        else:
            return Comparison.DIFFERENT, ()
    if unmatched or next(stored, b""):
        return Comparison.SHORTER, ()
    return Comparison.SAME, [LineChunk(b"", piece.resume, piece.torn)]


def _extend_to(text: bytes, min_size: int, more: Iterator[bytes]) -> bytes:
    """Return the text with parts from `more` appended, until it has `min_size` bytes or there are no more."""
    parts = [text]
    size = len(text)
    while size < min_size and (part := next(more, b"")):
        parts.append(part)
        size += len(part)
    return b"".join(parts)


class FileHasher:
    """Hashes the start of a file. As long as the offsets that are asked for increase, each byte is read once."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.hash = xxhash.xxh3_128()

    def digest_up_to(self, offset: int) -> str:
        """Return the hash of the file's bytes before this offset."""
        if offset < self.file.tell():
            self.file.seek(0)
            self.hash.reset()
        while data := self.file.read(min(offset - self.file.tell(), READ_SIZE)):
            self.hash.update(data)
        return self.hash.hexdigest()
