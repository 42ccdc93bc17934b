"""Paths from logs, which may come from another system than this one."""

import re
from functools import lru_cache
from pathlib import PurePath, PurePosixPath, PureWindowsPath

WINDOWS = re.compile(r"[A-Za-z]:[\\/]|\\\\")


def _pure(path: str, like: str) -> PurePath:
    return PureWindowsPath(path) if WINDOWS.match(like) else PurePosixPath(path)


def project_of(cwd: str) -> str:
    """One spelling for each directory: `c:/app/` and `C:\\app` are the same project."""
    if not cwd:
        return ""
    project = str(_pure(cwd.removeprefix("\\\\?\\"), cwd))
    return project[0].upper() + project[1:] if WINDOWS.match(cwd) else project


@lru_cache(maxsize=4096)
def base_name(path: str) -> str:
    return _pure(path, path).name or path


@lru_cache(maxsize=4096)
def relative_to(path: str, cwd: str) -> str:
    """Relative when inside the directory, and otherwise as it is."""
    if not cwd or not path:
        return path
    folder = _pure(cwd, cwd)
    whole = folder / path
    return whole.relative_to(folder).as_posix() if whole.is_relative_to(folder) else path


def absolute(path: str, cwd: str) -> str:
    return str(_pure(cwd, cwd) / path) if cwd else path
