"""Short keys that let the store find the changes to a file, and those that hold a line, without reading any diff."""

from zlib import crc32

from sessions_app.lib.file_identity import file_key

MIN_DISTINCTIVE_LENGTH = 8  # shorter lines, such as `}` or `return`, are in every file
MAX_HASHED_LENGTH = 200_000
_SAME_QUOTES = bytes.maketrans(b"'", b'"')


def reversed_key(path: str, cwd: str = "") -> str:
    """Return a file's key from its end to its start, so that an index finds all paths that end alike."""
    return file_key(path, cwd)[::-1]


def plain_lines(text: str) -> list[bytes]:
    """Return the lines without what a formatter changes: spaces, line endings and the kind of quotes."""
    return text.encode(errors="replace").translate(_SAME_QUOTES, b" \t\r").split(b"\n")


def line_hash(line: bytes) -> str:
    """Return the hash of one of `plain_lines`."""
    return f"{crc32(line) & 0xFFFFF:05x}"


def hashes_of_diff(diff: str) -> str | None:
    """Return the hashes of the lines that a diff adds or keeps, or None if it is too long and so must be read."""
    if len(diff) > MAX_HASHED_LENGTH:
        return None
    new_side = "\n".join([line[1:] for line in diff.split("\n") if line.startswith(("+", " "))])
    return " ".join([line_hash(line) for line in plain_lines(new_side) if len(line) >= MIN_DISTINCTIVE_LENGTH])
