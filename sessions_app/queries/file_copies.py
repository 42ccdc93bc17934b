"""Find the paths under which sessions changed a file: its own, and those in worktrees and other clones."""

import re
from dataclasses import dataclass, field

from django.db.models import Q

from sessions_app.analysis.git.worktrees import ProjectFinder
from sessions_app.db.sql.projects import all_projects
from sessions_app.lib.file_identity import absolute, file_key, is_absolute, is_windows
from sessions_app.lib.line_hashes import reversed_key
from sessions_app.lib.paths import base_name, project_of
from sessions_app.models import FileChange, Session, Worktree
from sessions_app.transcript import CallStatus, Operation

MAX_KEYS = 900  # it keeps a query within the database's limit on parameters
MAX_RENAMES = 5


@dataclass
class FileCopies:
    """The reversed keys of a file's paths."""

    same_project: set[str] = field(default_factory=set)  # the file itself, and in worktrees and clones of its project
    other_projects: set[str] = field(default_factory=set)  # the same path inside a folder with another name


def find_copies(path: str, top_folder: str = "") -> FileCopies:
    """Return the stored paths of a file. `top_folder` is that of its checkout, if the caller knows it.

    A relative path stands for every path that ends with it.
    """
    if not is_absolute(path):
        return FileCopies(_with_earlier_names(set(_keys_ending_with(absolute(path.replace("\\", "/"), "")))))
    projects = [project for project in all_projects() if project]
    worktrees = dict(Worktree.objects.order_by("pk").values_list("folder", "main_folder"))
    finder = ProjectFinder(worktrees, projects)
    copies = FileCopies({reversed_key(path)})
    top_folder = top_folder or _top_folder_of(path, [*projects, *worktrees])
    inside = _path_inside(path, top_folder)
    if inside:
        name = base_name(finder.project_of(top_folder)).lower()
        for key in _keys_ending_with(inside):
            folder = key[::-1][: -len(inside) - 1]
            is_same_project = base_name(finder.project_of(folder)).lower() == name
            is_below = f"{folder}/".startswith(f"{file_key(top_folder)}/") and "worktree" not in folder
            if is_below or _is_inside_worktree(folder, worktrees):
                continue
            if is_same_project:
                copies.same_project.add(key)
            elif len(copies.other_projects) < MAX_KEYS:
                copies.other_projects.add(key)
    copies.same_project = _with_earlier_names(copies.same_project)
    return copies


def _top_folder_of(path: str, folders: list[str]) -> str:
    """Return the innermost known project or worktree that a path is in, or ""."""
    key = file_key(path)
    holding = [folder for folder in folders if key.startswith(f"{file_key(folder)}/")]
    top_folder = max(holding, key=len, default="")
    # A worktree that no log has listed is still known by its path.
    worktree = re.match(r".*worktrees?[\\/][^\\/]+(?=[\\/])", path)
    is_unlisted = worktree and project_of(path) != absolute(path, "") and len(worktree[0]) > len(top_folder)
    return worktree[0] if worktree and is_unlisted else top_folder


def _path_inside(path: str, folder: str) -> str:
    """Return the part of a path that follows the folder, with forward slashes, or "" if it is not inside."""
    if not folder or not file_key(path).startswith(f"{file_key(folder)}/"):
        return ""
    whole = absolute(path, "")
    inside = whole[len(absolute(folder, "")) + 1 :]
    return inside.replace("\\", "/") if is_windows(whole) else inside


def _is_inside_worktree(folder: str, worktrees: dict[str, str]) -> bool:
    """Return whether the folder lies below the top of a worktree. `docs/README.md` there is not its `README.md`."""
    if any(folder == file_key(known) for known in worktrees):
        return False
    if any(folder.startswith(f"{file_key(known)}/") for known in worktrees):
        return True
    if project_of(folder) == absolute(folder, ""):
        return False
    # The name of an unlisted worktree may have several parts, as in `.worktrees/fix/cart`, if a session worked there.
    name = re.split("worktrees?/", folder)[-1]
    return "/" in name and not _is_session_folder(folder)


def _is_session_folder(folder: str) -> bool:
    sessions = Session.objects.filter(project__iexact=project_of(folder))
    return any(file_key(cwd) == folder for cwd in sessions.values_list("cwd", flat=True).distinct())


def _keys_ending_with(relative: str) -> list[str]:
    """Return the stored keys that end with this relative path. Those from Windows are in lower case."""
    starts = {f"/{relative}"[::-1], f"/{relative}".lower()[::-1]}
    # "0" is the character after "/", so this range holds exactly the keys with that start.
    ranges = Q(*(Q(reversed_key__gte=start, reversed_key__lt=f"{start[:-1]}0") for start in starts), _connector=Q.OR)
    keys = FileChange.objects.filter(ranges).values_list("reversed_key", flat=True).distinct()
    return [key for key in keys if key.startswith(f"/{relative}"[::-1]) or key.endswith(("//", ":" + key[-1]))]


def _with_earlier_names(keys: set[str]) -> set[str]:
    """Add the keys that the file had before a session renamed it."""
    new_keys = keys = set(sorted(keys)[:MAX_KEYS])
    for _ in range(MAX_RENAMES):
        renames = FileChange.objects.filter(
            reversed_key__in=new_keys, operation=Operation.RENAME, call__status=CallStatus.OK
        ).exclude(old_path="")
        new_keys = {reversed_key(old, cwd) for old, cwd in renames.values_list("old_path", "session__cwd")} - keys
        if not new_keys:
            break
        keys = keys | new_keys
    return keys
