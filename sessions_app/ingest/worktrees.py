"""Give the sessions in a Git worktree the project of its main folder."""

from collections.abc import Mapping, Sequence

from sessions_app.analysis.git.worktrees import ProjectFinder
from sessions_app.db.changes import change_sessions
from sessions_app.db.sql.projects import projects_of
from sessions_app.lib.git_folders import find_repository
from sessions_app.lib.paths import project_of
from sessions_app.models import Session, Worktree


def remember_worktrees_on_disk(sessions: Sequence[Session]) -> None:
    """Store which of these sessions' folders are worktrees now, because they are often deleted soon."""
    local = {session.cwd: session for session in sessions if session.cwd and not session.machine}
    for cwd, session in local.items():
        repository = find_repository(cwd)
        if repository and repository.folder != repository.main_folder:
            Worktree.objects.update_or_create(repository._asdict(), session=session, event_id=session.row_id(0))


def remember_projects(owner: str, projects: Mapping[Session, str]) -> None:
    """Give pushed sessions the projects that they have on their machine, whose disk showed which are worktrees."""
    from sessions_app.analysis.masking.masker import Masker  # its patterns are slow to compile

    masked = {session: Masker().text(main) for session, main in projects.items()}  # as all else that a hub shows
    moved = {session: main for session, main in masked.items() if main and main != session.project and session.cwd}
    for session, main_folder in moved.items():
        folders = {"folder": project_of(session.cwd), "main_folder": main_folder}
        Worktree.objects.update_or_create(folders, session=session, event_id=session.row_id(0))
    if moved:
        group_worktrees(owner)


def group_worktrees(owner: str) -> None:
    """Move an owner's sessions of every project that turns out to be a worktree."""
    projects = [project for project in projects_of(owner) if project]
    known = Worktree.objects.filter(session__owner=owner).order_by("pk").values_list("folder", "main_folder")
    # A worktree inside its project's own folder needs no lookup.
    finder = ProjectFinder({folder: main for folder, main in known if project_of(folder) != main}, projects)
    for project in projects:
        main_project = finder.project_of(project)
        if main_project != project:
            change_sessions(Session.objects.filter(owner=owner, project=project), project=main_project)
