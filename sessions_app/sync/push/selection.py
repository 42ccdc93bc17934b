"""Choose the sessions of the projects that the user named, and nothing of any other project."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sessions_app.lib.file_identity import file_key
from sessions_app.lib.git_folders import find_repository
from sessions_app.lib.paths import project_of
from sessions_app.models import Session
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.peers import offered_logs
from sessions_app.queries.projects import matching_projects, project_names
from sessions_app.transcript import Relation


class LocalSession(NamedTuple):
    id: int
    source: str
    key: str
    machine: str
    title: str
    project: str
    parent_id: int | None
    relation: str
    own_from: int
    changed_at: int
    generation: int
    size: int


@dataclass
class Selection:
    """Each chosen session is listed under the project for which it is sent. A subagent's is its parent's."""

    by_project: dict[str, list[LocalSession]] = field(default_factory=lambda: defaultdict(list))
    held_back: list[tuple[LocalSession, str]] = field(default_factory=list)  # with the project that it copied from


def find_project(given: str) -> str:
    """Return the project that the user means by a folder, or by a name that only one project has."""
    folder = Path(given).expanduser()
    if given and folder.is_dir():
        return _project_in(folder)
    matches = matching_projects(given)
    if len(matches) > 1:
        raise BadRequestError(f"Several projects are named {given}. Give one of: {', '.join(matches)}")
    if not matches:
        raise BadRequestError(f"{given} is neither a folder nor the project of any session.")
    return matches[0]


def _project_in(folder: Path) -> str:
    """Return a folder's project as the store spells it. That of a worktree is its main folder."""
    paths = [str(folder.absolute()), str(folder.resolve())]
    repository = find_repository(paths[-1])
    if repository and file_key(repository.folder) == file_key(paths[-1]):
        paths.append(repository.main_folder)
    known = {file_key(project): project for project in project_names()}
    projects = [project_of(path) for path in paths]
    return next((known[key] for key in map(file_key, projects) if key in known), projects[-1])


def select_sessions(projects: Sequence[str] | None) -> Selection:
    """Return the sessions of these projects with their subagents. None means all projects."""
    named = {file_key(project) for project in projects or ()}

    def is_named(project: str) -> bool:
        return projects is None or (bool(project) and file_key(project) in named)

    sessions = _load_sessions()
    offered_ids = set(offered_logs().values_list("pk", flat=True))
    selection = Selection()
    for session in sessions.values():
        project = _project_of_work(session, sessions)
        if session.id not in offered_ids or not is_named(project):
            continue
        copied_projects = (_project_of_work(origin, sessions) for origin in copied_sessions(session, sessions))
        other_project = next((copied for copied in copied_projects if not is_named(copied)), None)
        if other_project is None:
            selection.by_project[project].append(session)
        else:
            selection.held_back.append((session, other_project))
    return selection


def _load_sessions() -> dict[int, LocalSession]:
    columns = (*LocalSession._fields[:-2], "log__generation", "log__size")
    return {row[0]: LocalSession._make(row) for row in Session.objects.order_by("pk").values_list(*columns)}


def _project_of_work(session: LocalSession, sessions: dict[int, LocalSession]) -> str:
    """Return the project that a session worked for. A subagent works for its parent, in whichever folder it runs."""
    while session.relation == Relation.SUBAGENT and session.parent_id in sessions:
        session = sessions[session.parent_id]
    return session.project


def copied_sessions(session: LocalSession, sessions: dict[int, LocalSession]) -> Iterator[LocalSession]:
    """Yield the sessions whose messages a fork begins with. A subagent's log may hold those of its parent too."""
    while session.parent_id in sessions and (session.own_from > 1 or session.relation == Relation.SUBAGENT):
        session = sessions[session.parent_id]
        yield session
