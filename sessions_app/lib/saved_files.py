"""Read a file however it was saved: compressed with gzip or zstd, as UTF-16, pretty-printed or as an array."""

import io
import json
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, cast

from sessions_app.lib import limits
from sessions_app.lib.compression import open_compressed
from sessions_app.lib.gzip_files import GZIP_MAGIC, GzipReader
from sessions_app.lib.json_layout import as_json_lines, has_other_layout
from sessions_app.lib.zstd_frames import ZSTD_MAGIC, Decoded, check_file_expansion, read_frames

COMPRESSED_SUFFIXES = (".gz", ".zst", ".zstd")
START_SIZE = 4096
READ_SIZE = 1 << 20
# These are the names that `json.detect_encoding` gives after a BOM. Without one, a NUL is more likely to be damage.
WIDE_ENCODINGS = ("utf-16", "utf-32")


def plain_path(path: Path) -> Path:
    """Return the path that a file had before it was compressed."""
    return path.with_suffix("") if path.suffix in COMPRESSED_SUFFIXES else path


def open_log(path: Path, start: bytes = b"") -> IO[bytes]:
    """Open a file as JSON lines in UTF-8. Lines in zstd frames stay compressed, so that reading can resume there.

    A caller that has the result of `read_start` can save time by giving it as `start`.
    """
    with ExitStack() as opened:
        file = opened.enter_context(_open_without_gzip(path))
        start = start or _read_up_to(file, START_SIZE)
        if json.detect_encoding(start) in WIDE_ENCODINGS or has_other_layout(start):
            return io.BytesIO(as_json_lines(read_document(path)))
        file.seek(0)
        opened.pop_all()
        return file


def _open_without_gzip(path: Path) -> IO[bytes]:
    """Open a file, and decompress it if it is gzip."""
    file = path.open("rb")
    if not file.peek(len(GZIP_MAGIC)).startswith(GZIP_MAGIC):
        return file
    file.close()
    return cast(IO[bytes], GzipReader(path))


def open_decompressed(path: Path) -> IO[bytes]:
    """Open a file, and decompress it if it is gzip or zstd. Reading damaged data raises an error."""
    with path.open("rb") as file:
        if file.read(len(ZSTD_MAGIC)) != ZSTD_MAGIC:
            return _open_without_gzip(path)
        check_file_expansion(file)
    return open_compressed(path)


def read_start(path: Path) -> bytes:
    """Return the first bytes of a file's content, decompressed."""
    return read_content(path, START_SIZE)


def read_document(path: Path) -> bytes:
    """Return a file's content, decompressed and in UTF-8. Raise OverLimitError if it is too large for memory."""
    content = read_content(path, limits.MAX_DOCUMENT + 1)
    limits.check_document_size(path, len(content))
    return as_utf8(content)


def read_content(path: Path, max_size: int) -> bytes:
    """Return at most this many of a file's bytes, decompressed."""
    with _open_without_gzip(path) as file:
        return _read_up_to(file, max_size)


def _read_up_to(file: IO[bytes], max_size: int) -> bytes:
    content = io.BytesIO()
    for part in _decompressed_parts(file, min(max_size, READ_SIZE)):
        content.write(part[: max_size - content.tell()])
        if content.tell() == max_size:
            break
    return content.getvalue()


def _decompressed_parts(file: IO[bytes], size: int) -> Iterator[bytes]:
    """Yield a file's content in parts. That of zstd frames ends at the first damage."""
    part = file.read(size)
    if part.startswith(ZSTD_MAGIC):
        for frame in read_frames(file, 0, size):
            if not isinstance(frame, Decoded):
                return
            yield frame.data
        return
    while part:
        yield part
        part = file.read(size)


def as_utf8(content: bytes) -> bytes:
    """Return text in UTF-8. Only text that starts with the BOM of a wider encoding is changed."""
    encoding = json.detect_encoding(content)
    return content.decode(encoding, "replace").encode() if encoding in WIDE_ENCODINGS else content
