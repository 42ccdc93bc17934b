"""Text and raw lines as the store holds them."""

import pyzstd

from sessions_app.lib.zstd_frames import MAGIC

WORTH_COMPRESSING = 500
_compressor = pyzstd.ZstdCompressor(1)


def compress(data: bytes) -> bytes:
    return _compressor.compress(data, pyzstd.ZstdCompressor.FLUSH_FRAME)


def decompress(data: bytes | memoryview) -> bytes:
    return pyzstd.decompress(data)


def lines_of(block: bytes | memoryview) -> list[bytes]:
    return decompress(block).removesuffix(b"\n").split(b"\n")


def pack(text: str) -> bytes:
    data = text.encode()
    return compress(data) if len(data) >= WORTH_COMPRESSING else data


def unpack(body: bytes | memoryview) -> str:
    # No UTF-8 text starts like a zstd frame.
    return str(decompress(body) if body[:4] == MAGIC else body, "utf-8")
