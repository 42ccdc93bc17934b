"""Read from the disk which Git checkout a path is in. Git itself is not run."""

import os
from pathlib import Path
from typing import NamedTuple

MAX_LINK_SIZE = 4096


class Repository(NamedTuple):
    folder: str  # the top folder of the checkout
    main_folder: str  # the same, unless the checkout is a linked worktree


def is_local_path(path: str) -> bool:
    """Opening a network path that a log names would make Windows log in to that host."""
    return Path(path).is_absolute() and not path.replace("\\", "/").startswith("//")


def find_repository(path: str) -> Repository | None:
    """Return the checkout that an absolute path on this machine is in, or None."""
    if not is_local_path(path):
        return None
    try:
        for folder in (Path(path), *Path(path).parents):
            if (folder / ".git").exists():
                return Repository(str(folder), _main_folder(folder))
    except (OSError, ValueError):
        pass
    return None


def _main_folder(folder: Path) -> str:
    """In a worktree, `.git` is a file that names `<main folder>/.git/worktrees/<name>`."""
    if not (folder / ".git").is_file():
        return str(folder)
    with (folder / ".git").open(encoding="utf-8", errors="replace") as file:
        link = file.readline(MAX_LINK_SIZE).removeprefix("gitdir:").strip()
    worktrees = Path(os.path.normpath(folder / link)).parent
    if worktrees.name != "worktrees":  # it is a submodule
        return str(folder)
    git_folder = worktrees.parent
    return str(git_folder.parent if git_folder.name.startswith(".") else git_folder)
