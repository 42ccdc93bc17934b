"""Limits on how much of a file is read. All are far above what agents write. docs/reliability.md lists them."""

from pathlib import Path

MAX_LINE = 64 << 20
MAX_SIDE_FILE = 64 << 20
MAX_DOCUMENT = 256 << 20  # a file that can only be parsed whole
MAX_ARCHIVE_FILES = 100_000
# Compressed data may grow to this size or by this factor, whichever allows more.
FREE_EXPANSION = 512 << 20
MAX_RATIO = 200
# A file is checked for a decompression bomb once it has expanded past both this size and this ratio.
SUSPECT_SIZE = 1 << 20
SUSPECT_RATIO = 50


class OverLimitError(ValueError):
    """A file is over one of the limits. The message names the limit."""


def check_expansion(compressed: int, expanded: int) -> None:
    """Raise OverLimitError if data of this compressed size may not expand to this size."""
    if expanded > max(FREE_EXPANSION, MAX_RATIO * compressed):
        raise OverLimitError(
            f"it expands past the limit of {FREE_EXPANSION >> 20} MB and {MAX_RATIO} times its size; "
            "if it is a real log, unpack it and import that"
        )


def check_document_size(path: Path, size: int) -> None:
    """Raise OverLimitError if a file's content is too large to keep in memory."""
    if size > MAX_DOCUMENT:
        raise OverLimitError(f"{path.name} is over the limit of {MAX_DOCUMENT >> 20} MB for a file that is read whole")
