"""List the files below a folder whose names look like logs."""

import fnmatch
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from sessions_app.lib.saved_files import COMPRESSED_SUFFIXES

NameFilter = Callable[[str], object]
SKIPPED_FOLDERS = {".git", "node_modules", "__pycache__", ".venv"}


def name_filter(patterns: Iterable[str]) -> NameFilter:
    """Return a test for the file names that match one of the patterns, compressed or not."""
    names = (pattern + suffix for pattern in dict.fromkeys(patterns) for suffix in ("", *COMPRESSED_SUFFIXES))
    return re.compile("|".join(map(fnmatch.translate, names))).match


class FileWalk:
    """Yields the files below `top` whose names are wanted, or `top` itself if it is not a folder.

    A folder that cannot be listed is yielded too, so that the caller reports it like a file that cannot be opened.
    """

    def __init__(self, top: str, is_wanted: NameFilter) -> None:
        self.top = top
        self.is_wanted = is_wanted
        self.passed_over = 0  # the number of files with other names

    def __iter__(self) -> Iterator[str]:
        # The functions of os.path return False for a path without permission, where those of Path raise an error.
        if not os.path.isdir(self.top):  # noqa: PTH112
            yield self.top
            return
        folders_to_list = [self.top]
        roots = {self.top}  # `top`, and the target of each link that was followed
        while folders_to_list:
            folder = folders_to_list.pop()
            try:
                entries = list(os.scandir(folder))
            except OSError:
                yield folder
                continue
            for entry in entries:
                if entry.is_symlink():
                    target = Path(os.path.realpath(entry.path))
                    if _overlaps_any(target, roots):  # following it would repeat files, or never end
                        continue
                    if os.path.isdir(target):  # noqa: PTH112
                        roots.add(str(target))
                        folders_to_list.append(entry.path)
                        continue
                if entry.is_dir(follow_symlinks=False):
                    if entry.name not in SKIPPED_FOLDERS:
                        folders_to_list.append(entry.path)
                elif not self.is_wanted(entry.name):
                    self.passed_over += 1
                elif os.path.isfile(entry):  # noqa: PTH113
                    yield entry.path


def _overlaps_any(path: Path, folders: Iterable[str]) -> bool:
    """Return whether the path is inside one of the folders, or contains one of them."""
    return any(path.is_relative_to(folder) or Path(folder).is_relative_to(path) for folder in folders)
