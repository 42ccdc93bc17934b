"""The files that a session changed, or tried to."""

from dataclasses import dataclass, field

from django.db.models import Count, Min, Q, QuerySet, Sum

from sessions_app.analysis.paths import absolute, relative_to
from sessions_app.models import FileChange, Session, ToolCall, number_of
from sessions_app.queries.paging import Page, decode_cursor, encode_cursor
from sessions_app.queries.scope import Scope
from sessions_app.queries.terms import holding
from sessions_app.transcript import CallStatus, ToolKind

MOST_OTHERS = 20


@dataclass
class ChangedFile:
    path: str
    event: int  # of its first change
    added: int = 0
    removed: int = 0
    changes: int = 0
    spellings: list[str] = field(default_factory=list)


def changes(scope: Scope) -> QuerySet[FileChange]:
    return scope.rows(FileChange).filter(call__status=CallStatus.OK)


def changed_files(scope: Scope) -> list[ChangedFile]:
    """In the order of their first changes."""
    files: dict[str, ChangedFile] = {}
    sums = changes(scope).values_list("path").annotate(first=Min("pk"), a=Sum("added"), r=Sum("removed"), n=Count("pk"))
    for spelling, first, added, removed, count in sums.order_by("first") if scope.session.changed_files else ():
        path = relative_to(spelling, scope.session.cwd)
        file = files.setdefault(path, ChangedFile(path, number_of(first)))
        file.added, file.removed, file.changes = file.added + added, file.removed + removed, file.changes + count
        file.spellings.append(spelling)
    return list(files.values())


def list_files(session: Session, cursor: str | None, limit: int) -> Page[ChangedFile]:
    after = decode_cursor(cursor, int)[0] if cursor else 0
    files = [file for file in changed_files(Scope(session)) if file.event > after]
    return Page(files[:limit], encode_cursor(files[limit - 1].event) if len(files) > limit else None)


def attempts(scope: Scope) -> QuerySet[ToolCall]:
    """Edits that failed, were refused or have no result."""
    calls = scope.rows(ToolCall)
    return calls.filter(kind__in=(ToolKind.EDIT, ToolKind.WRITE)).exclude(status=CallStatus.OK)


def shell_writes(scope: Scope) -> QuerySet[ToolCall]:
    return scope.rows(ToolCall).filter(kind=ToolKind.SHELL).exclude(writes="")


def changed_by(path: str) -> Q:
    """Sessions that changed a file whose path holds this text."""
    made = FileChange.objects.filter(holding(path, "path"), call__status=CallStatus.OK)
    return Q(pk__in=made.values("session"))


def others_that_changed(session: Session, file: ChangedFile) -> list[Session]:
    """Newest first. A relative path is the same file only in the same project."""
    whole = absolute(file.path, session.cwd)
    same = Q(path=whole) | Q(path__in=[file.path, *file.spellings], session__project=session.project)
    made = FileChange.objects.filter(same, path__in=[whole, file.path, *file.spellings], call__status=CallStatus.OK)
    found = Session.objects.filter(pk__in=made.values("session")).exclude(pk=session.pk).order_by("-started_at")
    return [other for other in found[:MOST_OTHERS] if made.filter(pk__range=other.own_ids).exists()]
