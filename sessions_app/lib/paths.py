"""Paths from logs, as pages show them."""

from functools import lru_cache
from pathlib import PurePath, PurePosixPath, PureWindowsPath

from sessions_app.lib.file_identity import absolute, file_key, is_windows, without_dots


def _pure(path: str) -> PurePath:
    return PureWindowsPath(path) if is_windows(path) else PurePosixPath(path)


def project_of(cwd: str) -> str:
    """`c:/app/` and `C:\\app` give the same project. The store then chooses among spellings that differ in case."""
    return absolute(cwd, "") if cwd else ""


def names_project(given: str, project: str) -> bool:
    """Whether a user who typed `given` means this project, by its directory or just its last name."""
    name = base_name(project)
    same_name = given.lower() == name.lower() if is_windows(project) else given == name
    return same_name or file_key(given) == file_key(project)


@lru_cache(maxsize=4096)
def base_name(path: str) -> str:
    return _pure(path).name or path


@lru_cache(maxsize=4096)
def relative_to(path: str, cwd: str) -> str:
    """Relative when inside the directory, and otherwise absolute."""
    if not cwd or not path:
        return path
    folder, whole = _pure(absolute(cwd, "")), _pure(absolute(path, cwd))
    if whole.is_relative_to(folder):
        return whole.relative_to(folder).as_posix()
    return str(whole) if path.startswith("..") else without_dots(path, cwd)
