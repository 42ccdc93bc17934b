"""Decompress a file of concatenated zstd frames that may be growing, torn or damaged."""

import io
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

import pyzstd
import zstandard

from sessions_app.lib.limits import check_expansion

MAGIC = b"\x28\xb5\x2f\xfd"
MOST_AT_ONCE = 1 << 21
SUSPECT_SIZE, SUSPECT_RATIO = 1 << 20, 50


class Text(NamedTuple):
    data: bytes
    end: int | None  # the offset in the file after it, where reading can resume there
    frames: bytes = b""  # the whole frames that it came from, where that is known


@dataclass(frozen=True)
class Gap:
    """Bytes that gave no text: damaged, or the unfinished end of the file."""

    start: int
    end: int
    torn: bool = False


def read_frames(file: IO[bytes], offset: int, window_size: int) -> Iterator[Text | Gap]:
    size, measured = 0, False
    for read in _frames(file, offset, window_size):
        if not measured and isinstance(read, Text):
            size += len(read.data)
            # Measuring is far quicker than importing, and only data that looks like a bomb pays for it.
            if measured := size > max(SUSPECT_SIZE, SUSPECT_RATIO * ((read.end or file.tell()) - offset)):
                refuse_bomb(file)
        yield read


def refuse_bomb(file: IO[bytes]) -> None:
    compressed, expanded = file.seek(0, 2), 0
    for read in _frames(file, 0, 1 << 16):
        expanded += 0 if isinstance(read, Gap) else len(read.data)
        check_expansion(compressed, expanded)


def decompress_whole(data: bytes) -> bytes:
    refuse_bomb(io.BytesIO(data))
    return pyzstd.decompress(data)


def _frames(file: IO[bytes], offset: int, window_size: int) -> Iterator[Text | Gap]:
    # zstandard keeps one decoder for all frames, which is five times faster on DSH's tiny ones.
    decoder = zstandard.ZstdDecompressor()
    while window := _read(file, offset, window_size):
        frames = _whole_frames(window)
        if frames and (text := _at_once(decoder, frames)) is not None:
            offset += len(frames)
            yield Text(text, offset, frames)
            continue
        stop = offset + max(len(frames), 1)
        while offset < stop:
            following = yield from _one_frame(file, offset)
            if following is None:
                return
            offset = following


def _read(file: IO[bytes], offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)


def _whole_frames(window: bytes) -> bytes:
    view, end, frame_size = memoryview(window), 0, pyzstd.get_frame_size
    try:
        while end < len(window):
            end += frame_size(view[end:])
    except pyzstd.ZstdError:
        pass
    return window[:end]


def _at_once(decoder: zstandard.ZstdDecompressor, frames: bytes) -> bytes | None:
    try:
        text = decoder.stream_reader(frames, read_across_frames=True).read(MOST_AT_ONCE)
    except zstandard.ZstdError:
        return None
    return text if len(text) < MOST_AT_ONCE else None


def _one_frame(file: IO[bytes], start: int) -> Generator[Text | Gap, None, int | None]:
    """Read a frame of any size or state, and return where the next begins, if one does."""
    decoder, offset, torn = pyzstd.ZstdDecompressor(), start, False
    try:
        while not decoder.eof:
            data = _read(file, offset, 1 << 17) if decoder.needs_input else b""
            offset += len(data)
            if torn := decoder.needs_input and not data:
                break
            text = decoder.decompress(data, MOST_AT_ONCE)
            yield Text(text, offset - len(decoder.unused_data) if decoder.eof else None)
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
