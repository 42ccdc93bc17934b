"""The files that a session and its subagents changed, or tried to change."""

from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count, Max, Min, Q, QuerySet, Sum

from sessions_app.lib.file_identity import absolute, file_key, is_windows
from sessions_app.lib.paths import relative_to
from sessions_app.models import FileChange, Session, ToolCall, event_number_of
from sessions_app.queries.paging import Page, page_by_position
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.terms import contains_q
from sessions_app.transcript import CallStatus, Operation, Relation, ToolKind

MAX_OTHER_SESSIONS = 20


@dataclass
class ChangedFile:
    """The sum of all successful changes to one file."""

    path: str
    session: Session  # the parent if it changed the file itself, or else the first subagent that did
    event: int  # the number of the first change in that session
    added: int = 0
    removed: int = 0
    changes: int = 0
    operation: str = Operation.EDIT  # what happened to the file in the end
    old_path: str = ""
    spellings: set[str] = field(default_factory=set)  # the ways in which the logs write its path
    subagents: list[Session] = field(default_factory=list)


class _ChangeGroup(NamedTuple):
    """The sum of one session's changes that have the same path text and the same operation."""

    session: Session
    path: str
    operation: str
    old_path: str
    first_id: int
    last_id: int
    last_time: int | None
    added: int
    removed: int
    changes: int


def changes(scope: SessionRange) -> QuerySet[FileChange]:
    """Return the file changes of the calls that succeeded."""
    return scope.rows(FileChange).filter(call__status=CallStatus.OK)


def changed_files(scope: SessionRange) -> list[ChangedFile]:
    """Return the changed files in the order of their first change. Files that only subagents changed come last."""
    groups_by_file: dict[str, list[_ChangeGroup]] = {}
    for member in (scope, *subagent_scopes(scope)):
        for group in _change_groups(member):
            key = file_key(group.path, group.session.cwd or scope.session.cwd)
            groups_by_file.setdefault(key, []).append(group)
    return [_merge_groups(scope.session, groups) for groups in groups_by_file.values()]


def subagent_scopes(scope: SessionRange) -> list[SessionRange]:
    """Return the same time range in each subagent that changed files, at any depth."""
    subagents: list[Session] = []
    level = [scope.session]
    while level:
        level = list(Session.objects.filter(parent__in=level, relation=Relation.SUBAGENT).order_by("started_at"))
        subagents += level
    return [SessionRange(child, scope.start, scope.end) for child in subagents if child.changed_files]


def _change_groups(scope: SessionRange) -> list[_ChangeGroup]:
    if not scope.session.changed_files:
        return []
    grouped = changes(scope).values_list("path", "operation", "old_path")
    sums = grouped.annotate(
        first_id=Min("pk"),
        last_id=Max("pk"),
        last_time=Max("call__ended_at"),
        lines_added=Sum("added"),
        lines_removed=Sum("removed"),
        count=Count("pk"),
    )
    return [_ChangeGroup(scope.session, *row) for row in sums.order_by("first_id")]


def _merge_groups(parent: Session, groups: list[_ChangeGroup]) -> ChangedFile:
    """Add up all groups of changes to one file."""
    first = groups[0]
    file = ChangedFile(shown_path(first.path, first.session, parent), first.session, event_number_of(first.first_id))
    for group in sorted(groups, key=lambda group: (group.last_time or 0, group.last_id)):
        file.added += group.added
        file.removed += group.removed
        file.changes += group.changes
        file.spellings.add(group.path)
        if group.session != parent and group.session not in file.subagents:
            file.subagents.append(group.session)
        # An edit after a rename leaves the file renamed, but a write after a delete brings it back.
        if group.operation != Operation.EDIT or file.operation == Operation.DELETE:
            file.operation = group.operation
            file.old_path = shown_path(group.old_path, group.session, parent)
    return file


def shown_path(path: str, changed_in: Session, parent: Session) -> str:
    """Return the path relative to the parent's directory. A subagent may have worked in another directory."""
    if path and changed_in.cwd and changed_in.cwd != parent.cwd:
        path = absolute(path, changed_in.cwd)
    return relative_to(path, parent.cwd)


def find_file(session: Session, files: list[ChangedFile], path: str) -> ChangedFile | None:
    """Return the file that this path names, however the path is written."""
    key = file_key(path, session.cwd)
    return next((file for file in files if file_key(file.path, session.cwd) == key), None)


def list_files(session: Session, cursor: str | None, limit: int) -> Page[ChangedFile]:
    return page_by_position(changed_files(SessionRange(session)), cursor, limit)


def unsuccessful_edits(scope: SessionRange) -> QuerySet[ToolCall]:
    """Return the edits and writes that failed, were rejected or have no result."""
    calls = scope.rows(ToolCall)
    return calls.filter(kind__in=(ToolKind.EDIT, ToolKind.WRITE)).exclude(status=CallStatus.OK)


def shell_writes(scope: SessionRange) -> QuerySet[ToolCall]:
    """Return the shell commands that write files."""
    return scope.rows(ToolCall).filter(kind=ToolKind.SHELL, writes_files=True)


def changed_file_q(text: str) -> Q:
    """Match sessions that changed a file whose path contains this text, or whose subagents did."""
    matching = FileChange.objects.filter(contains_q(text, "path"), call__status=CallStatus.OK)
    by_subagents = matching.filter(session__relation=Relation.SUBAGENT, session__parent__isnull=False)
    return Q(pk__in=matching.values("session")) | Q(pk__in=by_subagents.values("session__parent"))


def other_sessions_that_changed(session: Session, file: ChangedFile) -> list[Session]:
    """Return other sessions that changed the same file, the newest first."""
    full_path = absolute(file.path, session.cwd)
    if is_windows(full_path):
        similar_path = Q(path__iendswith=full_path.rpartition("\\")[2])
    else:
        similar_path = Q(path__in=[full_path, file.path, *file.spellings])
    similar = FileChange.objects.filter(similar_path, call__status=CallStatus.OK)
    candidates = similar.values_list("session", "session__cwd", "session__own_from", "path").annotate(last_id=Max("pk"))
    # A change that a fork inherited does not count. A relative path names this file only in the same directory.
    session_ids = {
        session_id
        for session_id, cwd, own_from, path, last_id in candidates
        if event_number_of(last_id) >= own_from and file_key(path, cwd) == file_key(full_path)
    }
    session_ids -= {session.pk, *(child.pk for child in file.subagents)}
    return list(Session.objects.filter(pk__in=session_ids).order_by("-started_at")[:MAX_OTHER_SESSIONS])
