"""Normalise and compare paths from logs. A log may come from another operating system than this one."""

import ntpath
import posixpath
import re

WINDOWS_START = re.compile(r"[A-Za-z]:[\\/]|\\\\")
LONG_PATH_PREFIX = "\\\\?\\"
LONG_SHARE_PREFIX = "\\\\?\\UNC\\"
GIT_BASH_DRIVE = re.compile(r"/([A-Za-z])/")


def is_windows(path: str) -> bool:
    """Return whether the path starts with a Windows drive or network share."""
    return WINDOWS_START.match(path) is not None


def is_absolute(path: str) -> bool:
    """Return whether the path is a full one, on any system."""
    return path.startswith("/") or is_windows(path)


def without_dots(path: str, cwd: str) -> str:
    """Shorten `a/../b` to `b`. The path is not joined to `cwd`, which only tells whether it is a Windows path."""
    if ".." not in path:
        return path
    if is_windows(path) or is_windows(cwd):
        return ntpath.normpath(path) if "\\" in path else ntpath.normpath(path).replace("\\", "/")
    return posixpath.normpath(path)


def absolute(path: str, cwd: str) -> str:
    """Return the normalised absolute path, spelled as on its own system. It stays relative if `cwd` is blank."""
    if not is_windows(path) and not is_windows(cwd):
        return posixpath.normpath(posixpath.join(cwd, path))
    if drive := GIT_BASH_DRIVE.match(path):
        path = f"{drive[1]}:/{path[drive.end() :]}"
    elif path.startswith("/") and not path.startswith("//"):  # a file of WSL or of a container
        return posixpath.normpath(path)
    whole = ntpath.join(cwd, path).replace(LONG_SHARE_PREFIX, "\\\\").removeprefix(LONG_PATH_PREFIX)
    return ntpath.normpath(whole[:1].upper() + whole[1:])


def file_key(path: str, cwd: str = "") -> str:
    """Return a key that is equal for all spellings of one path. Windows ignores letter case and the kind of slash."""
    whole = absolute(path, cwd)
    return whole.lower().replace("\\", "/") if is_windows(whole) else whole
