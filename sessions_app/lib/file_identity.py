"""Which file a path from a log means. The log may come from another system than this one."""

import ntpath
import posixpath
import re
from functools import lru_cache

WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")
LONG_PATH_PREFIX, LONG_SHARE_PREFIX = "\\\\?\\", "\\\\?\\UNC\\"
GIT_BASH_DRIVE = re.compile(r"/([A-Za-z])/")


def is_windows(path: str) -> bool:
    return WINDOWS.match(path) is not None


def without_dots(path: str, cwd: str) -> str:
    """With `..` resolved. A path that has none keeps its spelling."""
    if ".." not in path:
        return path
    if is_windows(path) or is_windows(cwd):
        return ntpath.normpath(path) if "\\" in path else ntpath.normpath(path).replace("\\", "/")
    return posixpath.normpath(path)


@lru_cache(maxsize=4096)
def absolute(path: str, cwd: str) -> str:
    """In its system's own spelling, with `..` resolved. It stays relative if the directory is not known."""
    if not is_windows(path) and not is_windows(cwd):
        return posixpath.normpath(posixpath.join(cwd, path))
    if drive := GIT_BASH_DRIVE.match(path):
        path = f"{drive[1]}:/{path[drive.end() :]}"
    elif path.startswith("/") and not path.startswith("//"):  # a file of WSL or of a container
        return posixpath.normpath(path)
    whole = ntpath.join(cwd, path).replace(LONG_SHARE_PREFIX, "\\\\").removeprefix(LONG_PATH_PREFIX)
    return ntpath.normpath(whole[:1].upper() + whole[1:])


def file_key(path: str, cwd: str = "") -> str:
    """The same for all spellings of one file or folder. Windows ignores letter case and the kind of slash."""
    whole = absolute(path, cwd)
    return whole.lower().replace("\\", "/") if is_windows(whole) else whole
