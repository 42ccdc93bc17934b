"""List the files below a folder whose names look like logs."""

import fnmatch
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

SKIPPED_FOLDERS = {".git", "node_modules", "__pycache__", ".venv"}


def walk_files(top: str, name_patterns: Iterable[str]) -> Iterator[str]:
    """Yield the files below `top` whose names match a pattern, or `top` itself if it is not a folder.

    A folder that cannot be listed is yielded too, so that the caller reports it like a file that cannot be opened.
    """
    # The functions of os.path return False for a path without permission, where those of Path raise an error.
    if not os.path.isdir(top):  # noqa: PTH112
        yield top
        return
    wanted_name = re.compile("|".join(map(fnmatch.translate, name_patterns)))
    folders_to_list = [top]
    roots = {top}  # `top`, and the target of each link that was followed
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
            elif wanted_name.match(entry.name) and os.path.isfile(entry):  # noqa: PTH113
                yield entry.path


def _overlaps_any(path: Path, folders: Iterable[str]) -> bool:
    """Return whether the path is inside one of the folders, or contains one of them."""
    return any(path.is_relative_to(folder) or Path(folder).is_relative_to(path) for folder in folders)
