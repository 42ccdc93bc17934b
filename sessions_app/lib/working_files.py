"""Find on this machine's disk the file and the line that a user names as `PATH` or `PATH:LINE`."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from pathlib import Path
from typing import NamedTuple

from sessions_app.lib.file_identity import absolute
from sessions_app.lib.git_folders import find_repository, is_local_path

# Compilers and editors add a column too.
WITH_LINE = re.compile(r"(.+?):(\d{1,9})(?::\d+)?:?", re.S)
MAX_FILE_SIZE = 20_000_000


class WorkingFile(NamedTuple):
    path: str  # absolute if the file is on this disk, and otherwise as it was given
    line: int | None
    top_folder: str  # of its Git checkout; blank if it has none
    is_on_disk: bool

    def read_lines(self) -> list[str] | None:
        """Return the file's lines, or None if it is not on this disk, is too large or may not be read."""
        try:
            if not self.is_on_disk or Path(self.path).stat().st_size > MAX_FILE_SIZE:
                return None
            return _decode(Path(self.path).read_bytes()).removesuffix("\n").split("\n")
        except OSError:
            return None


def split_line_number(given: str) -> tuple[str, int | None]:
    """Split `C:\\a.py:12` into its path and its line."""
    with_line = WITH_LINE.fullmatch(given)
    return (with_line[1], int(with_line[2])) if with_line else (given, None)


def read_local_file(path: str) -> list[str] | None:
    """Return the lines of the file at a full path on this machine's own disks, or None if it cannot be read."""
    return WorkingFile(path, None, "", is_local_path(path) and _is_file(path)).read_lines()


def find_working_file(given: str) -> WorkingFile:
    """Look for `PATH` or `PATH:LINE` from the current folder."""
    path, line = (given, None) if _is_file(given) else split_line_number(given)
    if path.startswith(("~/", "~\\")):  # PowerShell leaves this to the program
        path = str(Path.home() / path[2:])
    is_on_disk = _is_file(path)
    if is_on_disk or path.startswith(("./", "../", ".\\", "..\\")):
        path = absolute(path, str(Path.cwd()))
    repository = find_repository(path)
    return WorkingFile(path, line, repository.folder if repository else "", is_on_disk)


def _is_file(path: str) -> bool:
    try:
        return Path(path).is_file()
    except OSError:  # such as a name that is too long
        return False


def _decode(content: bytes) -> str:
    """Decode a source file. On Windows it may be in UTF-16 or in the Chinese code page."""
    if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("gb18030", errors="replace")
