"""Shorten paths from logs for display, and match them to projects."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import PurePath, PurePosixPath, PureWindowsPath

from sessions_app.lib.file_identity import absolute, file_key, is_windows, without_dots

HOME_FOLDER = re.compile(r"/(?:home|Users)/[^/]+|/root(?![^/])|[A-Za-z]:[\\/]Users[\\/][^\\/]+", re.I)
# What follows a project's path in that of its worktree: `/.worktrees/x`, `/.tool/worktrees/x` or `.worktrees/x`.
WORKTREE_SUFFIX = re.compile(r"(?:[\\/]\.[\w-]+[\\/]worktrees|[\\/]\.worktrees?|(?<=\w)[.-]worktrees)[\\/].+")


def _pure_path(path: str) -> PurePath:
    """Parse a path by the rules of the system that it comes from."""
    return PureWindowsPath(path) if is_windows(path) else PurePosixPath(path)


def project_of(cwd: str) -> str:
    """Return the project of a working directory, which is its normalised path without the part of a worktree.

    `c:/app/` and `C:\\app` give the same project. The store then chooses among spellings that differ in case.
    """
    folder = absolute(cwd, "") if cwd else ""
    if "worktree" not in folder:
        return folder
    suffix = WORKTREE_SUFFIX.search(folder)
    # A tool's folder in the home folder holds the worktrees of all projects.
    is_shared = suffix and re.fullmatch(r"(?:[\\/]\.[\w-]+)?", folder[len(home_of(folder)) : suffix.start()])
    return folder[: suffix.start()] if suffix and not is_shared else folder


def home_of(path: str) -> str:
    """Return the user's home folder that a path lies in, or ""."""
    found = HOME_FOLDER.match(path)
    return found[0] if found else ""


def matches_project(given: str, project: str) -> bool:
    """Return whether the text that a user typed is this project's path or the last part of it."""
    name = base_name(project)
    same_name = given.lower() == name.lower() if is_windows(project) else given == name
    return same_name or file_key(project_of(given)) == file_key(project)


def base_name(path: str) -> str:
    """Return the last part of a path, or the whole path if it is a root."""
    return _pure_path(path).name or path


# An import asks again after each commit, although the projects seldom change.
@lru_cache(maxsize=1)
def distinct_names(paths: tuple[str, ...]) -> dict[str, str]:
    """Name each path by its last part. Paths that end alike get as many parts as it takes, such as `work/api`."""
    paths_by_name = defaultdict(list)
    for path in paths:
        paths_by_name[base_name(path).casefold()].append(path)
    names: dict[str, str] = {}
    for same_name in paths_by_name.values():
        names |= _unique_endings(same_name)
    return names


def _unique_endings(paths: list[str]) -> dict[str, str]:
    """Return, for each path, its shortest ending that none of the others has. That may be the whole path."""
    parts_by_path = {path: _pure_path(path).parts for path in paths}
    endings: dict[str, str] = {}
    for length in range(1, max(map(len, parts_by_path.values()))):
        candidates = {path: "/".join(parts[-length:]) for path, parts in parts_by_path.items()}
        counts = Counter(candidates.values())
        for path, ending in candidates.items():
            if counts[ending] == 1 and length < len(parts_by_path[path]):
                endings.setdefault(path, ending)
    return {path: endings.get(path, path) for path in paths}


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
