"""Decompress a file of concatenated zstd frames that may be growing, torn or damaged."""

import io
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import IO

import pyzstd
import zstandard

from sessions_app.sources.limits import check_expansion

MAGIC = b"\x28\xb5\x2f\xfd"
MOST_AT_ONCE = 1 << 23
SUSPECT_SIZE, SUSPECT_RATIO = 1 << 20, 50


@dataclass(frozen=True)
class Gap:
    """Bytes that gave no text: damaged, or the unfinished end of the file."""

    start: int
    end: int
    torn: bool = False


def read_frames(file: IO[bytes], offset: int, window_size: int) -> Iterator[tuple[bytes, int | None] | Gap]:
    """Yield text, with the offset after it where that is the end of a frame."""
    size, measured = 0, False
    for read in _frames(file, offset, window_size):
        if not measured and not isinstance(read, Gap):
            text, end = read
            size += len(text)
            # Measuring is far quicker than importing, and only data that looks like a bomb pays for it.
            if measured := size > max(SUSPECT_SIZE, SUSPECT_RATIO * ((end or file.tell()) - offset)):
                refuse_bomb(file)
        yield read


def refuse_bomb(file: IO[bytes]) -> None:
    compressed, expanded = file.seek(0, 2), 0
    for read in _frames(file, 0, 1 << 16):
        expanded += 0 if isinstance(read, Gap) else len(read[0])
        check_expansion(compressed, expanded)


def decompress_whole(data: bytes) -> bytes:
    refuse_bomb(io.BytesIO(data))
    return pyzstd.decompress(data)


def _frames(file: IO[bytes], offset: int, window_size: int) -> Iterator[tuple[bytes, int | None] | Gap]:
    while window := _read(file, offset, window_size):
        size = _whole_frames(window)
        if size and (text := _at_once(window[:size])) is not None:
            offset += size
            yield text, offset
            continue
        stop = offset + max(size, 1)
        while offset < stop:
            following = yield from _one_frame(file, offset)
            if following is None:
                return
            offset = following


def _read(file: IO[bytes], offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)


def _whole_frames(window: bytes) -> int:
    view, end, frame_size = memoryview(window), 0, pyzstd.get_frame_size
    try:
        while end < len(window):
            end += frame_size(view[end:])
    except pyzstd.ZstdError:
        pass
    return end


def _at_once(frames: bytes) -> bytes | None:
    # zstandard keeps one decoder for all frames, which is five times faster on DSH's tiny ones.
    reader = zstandard.ZstdDecompressor().stream_reader(frames, read_across_frames=True)
    try:
        text = reader.read(MOST_AT_ONCE)
    except zstandard.ZstdError:
        return None
    return text if len(text) < MOST_AT_ONCE else None


def _one_frame(file: IO[bytes], start: int) -> Generator[tuple[bytes, int | None] | Gap, None, int | None]:
    """Read a frame of any size or state, and return where the next begins, if one does."""
    decoder, offset, torn = pyzstd.ZstdDecompressor(), start, False
    try:
        while not decoder.eof:
            data = _read(file, offset, 1 << 17) if decoder.needs_input else b""
            offset += len(data)
            if torn := decoder.needs_input and not data:
                break
            text = decoder.decompress(data, MOST_AT_ONCE)
            yield text, offset - len(decoder.unused_data) if decoder.eof else None
        else:
            return offset - len(decoder.unused_data)
    except pyzstd.ZstdError:
        pass
    following = _next_frame(file, start + 1)
    yield Gap(start, following or file.seek(0, 2), torn=torn and following is None)
    return following


def _next_frame(file: IO[bytes], offset: int) -> int | None:
    """Only after damage is a frame sought by its magic number, and then it must also decode."""
    while len(window := _read(file, offset, 1 << 16)) >= len(MAGIC):
        found = window.find(MAGIC)
        if found < 0:
            offset += len(window) - len(MAGIC) + 1
            continue
        try:
            if pyzstd.ZstdDecompressor().decompress(_read(file, offset + found, 1 << 18), 1):
                return offset + found
        except pyzstd.ZstdError:
            pass
        offset += found + 1
    return None
