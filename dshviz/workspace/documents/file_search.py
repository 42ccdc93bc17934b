"""Find a folder's Markdown files by a part of their path."""

from collections import deque
from pathlib import Path

from dshviz.workspace.documents import file_tree, paths
from dshviz.workspace.models import Folder

# The nearest directories are read first, and a huge repository is not read to its end.
MAX_DIRECTORIES = 3000


def find_markdown_files(folder: Folder, query: str, limit: int) -> list[str]:
    """Return up to `limit` paths within the folder that contain the query, in any case."""
    waiting = deque([paths.path_inside(folder, "")])
    found: list[str] = []
    for _count in range(MAX_DIRECTORIES):
        if not waiting or len(found) >= limit:
            break
        for item in file_tree.list_directory(waiting.popleft()):
            name = Path(item.path).relative_to(folder.path).as_posix()
            if file_tree.is_directory(item):
                if not item.is_symlink() and item.name not in file_tree.SKIPPED_FOLDERS:
                    waiting.append(Path(item.path))
            elif query.casefold() in name.casefold():
                found.append(name)
    return found[:limit]
