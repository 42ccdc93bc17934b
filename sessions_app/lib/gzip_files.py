"""Read a gzip file that may be cut off, or may be a decompression bomb."""

import gzip
from pathlib import Path

from sessions_app.lib.limits import SUSPECT_SIZE, check_expansion

GZIP_MAGIC = b"\x1f\x8b"
READ_SIZE = 1 << 20


class GzipReader(gzip.GzipFile):
    """Gives all that can be read of a file that is cut off, and raises OverLimitError if it expands too much."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "rb")
        self.path = path
        self.is_cut = False
        self._compressed_size = path.stat().st_size
        self._is_checked = False

    def read(self, size: int | None = -1) -> bytes:
        data = bytearray()
        while size is None or size < 0 or len(data) < size:
            part = self._read_part(size - len(data) if size and size > 0 else READ_SIZE)
            if not part:
                break
            data += part
            self._check_expansion_once()
        return bytes(data)

    def _read_part(self, size: int) -> bytes:
        try:
            return self.read1(min(size, READ_SIZE))
        except EOFError:
            self.is_cut = True
            return b""

    def _check_expansion_once(self) -> None:
        """The check reads the whole file once more, so a caller that only reads the start does not pay for it."""
        if self._is_checked or self.tell() <= SUSPECT_SIZE:
            return
        self._is_checked = True
        with GzipReader(self.path) as whole:
            while whole._read_part(READ_SIZE):
                check_expansion(self._compressed_size, whole.tell())
