"""Decompress a file of concatenated zstd frames that may be growing, torn or damaged."""

import io
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

from sessions_app.lib.compression import BatchDecoder, FrameDecoder, ZstdError, decompress, whole_frames
from sessions_app.lib.limits import SUSPECT_RATIO, SUSPECT_SIZE, check_expansion

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MAX_DECODED_SIZE = 1 << 21  # bytes that one call to a decoder may return


class Decoded(NamedTuple):
    """Some decompressed bytes of a file."""

    data: bytes
    end: int | None  # the offset in the file after these bytes, if reading can resume there
    frames: bytes = b""  # the complete frames that the bytes came from, if they are known


@dataclass(frozen=True)
class Gap:
    """A range of the file that could not be decoded: it is damaged, or it is an unfinished last frame."""

    start: int
    end: int
    torn: bool = False  # the file ends inside this frame


def read_frames(file: IO[bytes], offset: int, window_size: int) -> Iterator[Decoded | Gap]:
    """Decompress a file from `offset` on, and raise OverLimitError if it expands too much."""
    decoded_size = 0
    checked = False
    for part in _decode_frames(file, offset, window_size):
        if not checked and isinstance(part, Decoded):
            decoded_size += len(part.data)
            compressed_size = (part.end or file.tell()) - offset
            # The check decodes the whole file once more, so only suspicious files get it.
            if decoded_size > max(SUSPECT_SIZE, SUSPECT_RATIO * compressed_size):
                check_file_expansion(file)
                checked = True
        yield part


def check_file_expansion(file: IO[bytes]) -> None:
    """Raise OverLimitError if the file is a decompression bomb. The decoded data is not kept."""
    compressed_size = file.seek(0, io.SEEK_END)
    decoded_size = 0
    for part in _decode_frames(file, 0, 1 << 16):
        if isinstance(part, Decoded):
            decoded_size += len(part.data)
            check_expansion(compressed_size, decoded_size)


def decompress_whole(data: bytes) -> bytes:
    """Decompress untrusted data in memory, after checking that it does not expand too much."""
    check_file_expansion(io.BytesIO(data))
    return decompress(data)


def _decode_frames(file: IO[bytes], offset: int, window_size: int) -> Iterator[Decoded | Gap]:
    """Decode all frames of a window in one call if possible, and otherwise one by one."""
    decoder = BatchDecoder()
    while window := _read_at(file, offset, window_size):
        frames = whole_frames(window)
        data = decoder.decode(frames, MAX_DECODED_SIZE) if frames else None
        if data is not None:
            offset += len(frames)
            yield Decoded(data, offset, frames)
            continue
        stop = offset + max(len(frames), 1)
        while offset < stop:
            next_offset = yield from _decode_one_frame(file, offset)
            if next_offset is None:
                return
            offset = next_offset


def _read_at(file: IO[bytes], offset: int, size: int) -> bytes:
    file.seek(offset)
    return file.read(size)


def _decode_one_frame(file: IO[bytes], start: int) -> Generator[Decoded | Gap, None, int | None]:
    """Decode a frame that may be large or damaged, and return the offset of the next frame, if there is one."""
    decoder = FrameDecoder()
    offset = start
    torn = False
    try:
        while not decoder.eof:
            compressed = _read_at(file, offset, 1 << 17) if decoder.needs_input else b""
            offset += len(compressed)
            torn = decoder.needs_input and not compressed
            if torn:
                break
            data = decoder.decompress(compressed, MAX_DECODED_SIZE)
            yield Decoded(data, offset - len(decoder.unused_data) if decoder.eof else None)
        else:
            return offset - len(decoder.unused_data)
    except ZstdError:
        pass
    next_offset = _find_next_frame(file, start + 1)
    yield Gap(start, next_offset or file.seek(0, io.SEEK_END), torn=torn and next_offset is None)
    return next_offset


def _find_next_frame(file: IO[bytes], offset: int) -> int | None:
    """Return the offset of the next magic number that starts a readable frame. It is used only after damage."""
    while True:
        window = _read_at(file, offset, 1 << 16)
        if len(window) < len(ZSTD_MAGIC):
            return None
        found = window.find(ZSTD_MAGIC)
        if found < 0:
            offset += len(window) - len(ZSTD_MAGIC) + 1
            continue
        try:
            if FrameDecoder().decompress(_read_at(file, offset + found, 1 << 18), 1):
                return offset + found
        except ZstdError:
            pass
        offset += found + 1
