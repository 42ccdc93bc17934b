"""The files that a session and its subagents changed, or tried to."""

from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count, Max, Min, Q, QuerySet, Sum

from sessions_app.lib.file_identity import absolute, file_key, is_windows
from sessions_app.lib.paths import relative_to
from sessions_app.models import FileChange, Session, ToolCall, number_of
from sessions_app.queries.paging import Page, decode_cursor, encode_cursor
from sessions_app.queries.scope import Scope
from sessions_app.queries.terms import holding
from sessions_app.transcript import CallStatus, Operation, Relation, ToolKind

MAX_OTHERS = 20


@dataclass
class ChangedFile:
    path: str
    session: Session  # the one that `event` is in: the parent if it changed the file itself, or else a subagent
    event: int  # of the first change
    added: int = 0
    removed: int = 0
    changes: int = 0
    operation: str = Operation.EDIT  # what became of the file in the end
    old_path: str = ""
    spellings: set[str] = field(default_factory=set)
    subagents: list[Session] = field(default_factory=list)


class _Group(NamedTuple):
    """One session's changes that agree in spelling and operation."""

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


def changes(scope: Scope) -> QuerySet[FileChange]:
    return scope.rows(FileChange).filter(call__status=CallStatus.OK)


def changed_files(scope: Scope) -> list[ChangedFile]:
    """In the order of their first changes, those of the session itself before those of its subagents."""
    by_file: dict[str, list[_Group]] = {}
    for member in (scope, *subagent_scopes(scope)):
        for group in _groups(member):
            by_file.setdefault(file_key(group.path, group.session.cwd or scope.session.cwd), []).append(group)
    return [_changed_file(scope.session, groups) for groups in by_file.values()]


def subagent_scopes(scope: Scope) -> list[Scope]:
    """The same time range in each subagent that changed files, to any depth."""
    found: list[Session] = []
    level = [scope.session]
    while level:
        level = list(Session.objects.filter(parent__in=level, relation=Relation.SUBAGENT).order_by("started_at"))
        found += level
    return [Scope(child, scope.start, scope.end) for child in found if child.changed_files]


def _groups(scope: Scope) -> list[_Group]:
    if not scope.session.changed_files:
        return []
    alike = changes(scope).values_list("path", "operation", "old_path")
    sums = alike.annotate(
        first_id=Min("pk"),
        last_id=Max("pk"),
        last_time=Max("call__ended_at"),
        lines_added=Sum("added"),
        lines_removed=Sum("removed"),
        count=Count("pk"),
    )
    return [_Group(scope.session, *row) for row in sums.order_by("first_id")]


def _changed_file(parent: Session, groups: list[_Group]) -> ChangedFile:
    first = groups[0]
    file = ChangedFile(shown_path(first.path, first.session, parent), first.session, number_of(first.first_id))
    for group in sorted(groups, key=lambda group: (group.last_time or 0, group.last_id)):
        file.added += group.added
        file.removed += group.removed
        file.changes += group.changes
        file.spellings.add(group.path)
        if group.session != parent and group.session not in file.subagents:
            file.subagents.append(group.session)
        # An edit after a rename leaves the file renamed, but a write after a delete brings it back.
        if group.operation != Operation.EDIT or file.operation == Operation.DELETE:
            file.operation, file.old_path = group.operation, shown_path(group.old_path, group.session, parent)
    return file


def shown_path(path: str, changer: Session, parent: Session) -> str:
    """As the parent's pages show it. A subagent may work in another directory."""
    elsewhere = path and changer.cwd and changer.cwd != parent.cwd
    return relative_to(absolute(path, changer.cwd) if elsewhere else path, parent.cwd)


def find_file(session: Session, files: list[ChangedFile], path: str) -> ChangedFile | None:
    wanted = file_key(path, session.cwd)
    return next((file for file in files if file_key(file.path, session.cwd) == wanted), None)


def list_files(session: Session, cursor: str | None, limit: int) -> Page[ChangedFile]:
    start = max(decode_cursor(cursor, int)[0], 0) if cursor else 0
    files, end = changed_files(Scope(session)), start + limit
    return Page(files[start:end], encode_cursor(end) if len(files) > end else None)


def attempts(scope: Scope) -> QuerySet[ToolCall]:
    """Edits that failed, were refused or have no result."""
    calls = scope.rows(ToolCall)
    return calls.filter(kind__in=(ToolKind.EDIT, ToolKind.WRITE)).exclude(status=CallStatus.OK)


def shell_writes(scope: Scope) -> QuerySet[ToolCall]:
    return scope.rows(ToolCall).filter(kind=ToolKind.SHELL, writes_files=True)


def changed_by(path: str) -> Q:
    """Sessions that changed a file whose path holds this text, or whose subagents did."""
    made = FileChange.objects.filter(holding(path, "path"), call__status=CallStatus.OK)
    by_subagents = made.filter(session__relation=Relation.SUBAGENT, session__parent__isnull=False)
    return Q(pk__in=made.values("session")) | Q(pk__in=by_subagents.values("session__parent"))


def others_that_changed(session: Session, file: ChangedFile) -> list[Session]:
    """Newest first. A relative path is the same file only in the same directory."""
    whole = absolute(file.path, session.cwd)
    if is_windows(whole):
        alike = Q(path__iendswith=whole.rpartition("\\")[2])
    else:
        alike = Q(path__in=[whole, file.path, *file.spellings])
    made = FileChange.objects.filter(alike, call__status=CallStatus.OK)
    found = made.values_list("session", "session__cwd", "session__own_from", "path").annotate(last_id=Max("pk"))
    others = {
        other
        for other, cwd, own_from, path, last_id in found
        if number_of(last_id) >= own_from and file_key(path, cwd) == file_key(whole)
    }
    others -= {session.pk, *(child.pk for child in file.subagents)}
    return list(Session.objects.filter(pk__in=others).order_by("-started_at")[:MAX_OTHERS])
