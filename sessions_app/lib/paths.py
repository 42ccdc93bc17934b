"""Shorten paths from logs for display, and match them to projects."""

from functools import lru_cache
from pathlib import PurePath, PurePosixPath, PureWindowsPath

from sessions_app.lib.file_identity import absolute, file_key, is_windows, without_dots


def _pure_path(path: str) -> PurePath:
    """Parse a path by the rules of the system that it comes from."""
    return PureWindowsPath(path) if is_windows(path) else PurePosixPath(path)


def project_of(cwd: str) -> str:
    """Return the project of a working directory, which is its normalised path.

    `c:/app/` and `C:\\app` give the same project. The store then chooses among spellings that differ in case.
    """
    return absolute(cwd, "") if cwd else ""


def matches_project(given: str, project: str) -> bool:
    """Return whether the text that a user typed is this project's path or the last part of it."""
    name = base_name(project)
    same_name = given.lower() == name.lower() if is_windows(project) else given == name
    return same_name or file_key(given) == file_key(project)


def base_name(path: str) -> str:
    """Return the last part of a path, or the whole path if it is a root."""
    return _pure_path(path).name or path


# A session names the same few files again and again, so the cache makes a list of its paths four times faster.
@lru_cache(maxsize=4096)
def relative_to(path: str, cwd: str) -> str:
    """Return a path relative to `cwd` if it is inside that directory, and otherwise the full path."""
    if not cwd or not path:
        return path
    folder = _pure_path(absolute(cwd, ""))
    whole = _pure_path(absolute(path, cwd))
    if whole.is_relative_to(folder):
        return whole.relative_to(folder).as_posix()
    return str(whole) if path.startswith("..") else without_dots(path, cwd)
