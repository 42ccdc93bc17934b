"""Find the session that a user means by "the one in this folder"."""

from collections.abc import Collection
from pathlib import Path

from sessions_app.lib.file_identity import file_key
from sessions_app.lib.git_folders import find_repository
from sessions_app.models import Session
from sessions_app.queries.sessions import SessionFilter


def newest_session_in(spellings: Collection[Path], source: str | None = None) -> Session | None:
    """Return the last active session of this machine in a folder, which may have several spellings.

    In a Git checkout, a session anywhere in the checkout counts. Elsewhere, the nearest folder with any does.
    """
    sessions = SessionFilter(source=source, machine="").sessions().filter(turns__gt=0)
    cwds = list(sessions.exclude(cwd="").values_list("cwd", flat=True).distinct())
    chosen = [cwd for folder in spellings for cwd in _matching_folders(folder, cwds)]
    return sessions.filter(cwd__in=chosen).order_by("updated_at", "pk").last()


def _matching_folders(folder: Path, cwds: list[str]) -> list[str]:
    if repository := find_repository(str(folder)):
        top = file_key(repository.folder)
        below = [cwd for cwd in cwds if f"{file_key(cwd)}/".startswith(f"{top.rstrip('/')}/")]
        # A worktree or a submodule inside the checkout has its own files.
        return [cwd for cwd in below if _top_folder(cwd) == top]
    # A session in the home folder is not about every project below it.
    parents = [parent for parent in folder.parents if not Path.home().is_relative_to(parent)]
    for key in (file_key(str(candidate)) for candidate in (folder, *parents)):
        if same := [cwd for cwd in cwds if file_key(cwd) == key]:
            return same
    return []


def _top_folder(cwd: str) -> str:
    repository = find_repository(cwd)
    return file_key(repository.folder) if repository else ""
