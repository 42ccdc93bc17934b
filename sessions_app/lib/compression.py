"""Compress and decompress with zstd. This is the only module that imports the zstd libraries."""

import threading
from pathlib import Path
from typing import IO, cast

import pyzstd
import zstandard

ZstdError = pyzstd.ZstdError
FrameDecoder = pyzstd.ZstdDecompressor  # decodes one frame, piece by piece

MIN_COMPRESSED_SIZE = 500  # bytes; shorter text gains too little
_compressor = pyzstd.ZstdCompressor(1)


class _PerThread(threading.local):
    """Making a decoder takes about as long as decoding a short text, and two threads cannot share one."""

    def __init__(self) -> None:
        self.decoder = zstandard.ZstdDecompressor()


_this_thread = _PerThread()


def compress(data: bytes) -> bytes:
    """Compress data into one frame, at the fastest level."""
    return _compressor.compress(data, pyzstd.ZstdCompressor.FLUSH_FRAME)


def compress_smaller(data: bytes) -> bytes:
    """Compress data into one frame at the default level, for when its size matters more than speed."""
    return pyzstd.compress(data)


def compress_with_checksum(data: bytes) -> bytes:
    """Compress data into one frame that ends with a checksum."""
    compressor = pyzstd.ZstdCompressor({pyzstd.CParameter.checksumFlag: 1})
    return compressor.compress(data) + compressor.flush()


def decompress(data: bytes | memoryview) -> bytes:
    """Decompress trusted data. The size of the result has no limit."""
    return pyzstd.decompress(data)


def open_compressed(path: Path) -> IO[bytes]:
    """Open a zstd file to read its decompressed bytes. Reading may raise ZstdError or EOFError."""
    return cast(IO[bytes], pyzstd.ZstdFile(path))


def whole_frames(data: bytes) -> bytes:
    """Return the complete frames at the start of the data, still compressed."""
    view = memoryview(data)
    frame_size = pyzstd.get_frame_size
    end = 0
    try:
        while end < len(data):
            end += frame_size(view[end:])
    except ZstdError:
        pass
    return data[:end]


class BatchDecoder:
    """Decodes many frames in one call. On very small frames this is five times faster than a FrameDecoder each."""

    def __init__(self) -> None:
        self._decoder = zstandard.ZstdDecompressor()

    def decode(self, frames: bytes, max_size: int) -> bytes | None:
        """Return the content of complete frames, or None if one is damaged or the content reaches `max_size`."""
        try:
            content = self._decoder.stream_reader(frames, read_across_frames=True).read(max_size)
        except zstandard.ZstdError:
            return None
        return content if len(content) < max_size else None


def decompress_lines(block: bytes | memoryview) -> list[bytes]:
    """Decompress a block of lines, and return them without their newlines."""
    return decompress(block).removesuffix(b"\n").split(b"\n")


def pack_text(text: str) -> bytes:
    """Encode text for storage, compressed if it is long."""
    data = text.encode()
    return compress(data) if len(data) >= MIN_COMPRESSED_SIZE else data


def unpack_text(body: bytes | memoryview) -> str:
    """Return the text that `pack_text` encoded."""
    # No UTF-8 text starts like a zstd frame.
    return str(_this_thread.decoder.decompress(body) if body[:4] == zstandard.FRAME_HEADER else body, "utf-8")
