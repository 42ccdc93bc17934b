"""List the Markdown files of a folder, one level at a time, so that a huge repository stays quick."""

import os
import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dshviz.workspace.documents import paths
from dshviz.workspace.models import Folder

PAGE_SIZE = 300
# These hold other people's files, or a program's.
SKIPPED_FOLDERS = {".git", ".hg", ".svn", ".venv", "venv", ".tox", "node_modules", "__pycache__", "site-packages"}
# A subfolder is left out if it has no Markdown. These limit how many names are read to learn that.
MAX_NAMES_PER_SUBFOLDER = 500
MAX_NAMES_PER_LEVEL = 10_000


@dataclass
class Entry:
    name: str
    path: str  # within the open folder, with forward slashes
    is_folder: bool
    level: "Level | None" = None  # what a subfolder holds, if it starts unfolded


@dataclass
class Level:
    path: str
    entries: list[Entry]
    next_start: int | None  # where the next page starts, if there is one


def list_level(folder: Folder, relative_path: str = "", start: int = 0, current: str = "") -> Level:
    """Return a page of a folder's subfolders and Markdown files. Those that lead to the file `current` are unfolded."""
    found = list_directory(paths.path_inside(folder, relative_path))
    end = start + PAGE_SIZE
    names_left = MAX_NAMES_PER_LEVEL
    entries = []
    for item in found[start:end]:
        entry = Entry(item.name, f"{relative_path}/{item.name}".removeprefix("/"), is_directory(item))
        if entry.is_folder and current.startswith(f"{entry.path}/"):
            entry.level = list_level(folder, entry.path, current=current)
        elif item.name in SKIPPED_FOLDERS or not paths.real_path(item.path).is_relative_to(folder.path):
            continue
        elif entry.is_folder:
            may_have_markdown, name_count = _probe(item.path, min(names_left, MAX_NAMES_PER_SUBFOLDER))
            names_left -= name_count
            if not may_have_markdown:
                continue
        entries.append(entry)
    return Level(relative_path, entries, end if end < len(found) else None)


def list_directory(path: Path) -> list[os.DirEntry[str]]:
    """Return the subfolders and then the Markdown files of a directory. One that cannot be read is empty."""
    found = []
    with suppress(OSError), os.scandir(path) as items:
        found = [item for item in items if is_directory(item) or paths.is_markdown(item.name)]
    # A name that is not valid Unicode can be put in no page or address.
    named = [item for item in found if not re.search("[\ud800-\udfff]", item.name)]
    return sorted(named, key=lambda item: (not is_directory(item), _natural_order(item.name)))


def is_directory(item: os.DirEntry[str]) -> bool:
    try:
        return item.is_dir()
    except OSError:  # a loop of links, or a target that may not be read
        return False


def _natural_order(name: str) -> str:
    """Return a key that puts "2" before "10"."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), name.casefold())


def _probe(directory: str, max_names: int) -> tuple[bool, int]:
    """Return whether a directory may hold Markdown at any depth, and how many names were read to tell."""
    waiting = deque([directory])
    count = 0
    while waiting and count < max_names:
        with suppress(OSError), os.scandir(waiting.popleft()) as items:
            for item in islice(items, max_names - count):
                count += 1
                if paths.is_markdown(item.name):
                    return True, count
                if item.is_dir(follow_symlinks=False) and item.name not in SKIPPED_FOLDERS:
                    waiting.append(item.path)
    return count >= max_names, count
