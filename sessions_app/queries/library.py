"""The list of sessions, and where they came from."""

from dataclasses import dataclass
from pathlib import Path

from django.db.models import Count, QuerySet

from sessions_app.agents import usual_folders
from sessions_app.db.sqlite.version import until_the_store_changes
from sessions_app.models import Folder, Session, SourceFile
from sessions_app.queries.paging import page_count
from sessions_app.queries.sessions import SessionFilter, in_order, is_live, subagents_of
from sessions_app.transcript import Relation

PAGE_SIZE = 100
MOST_LISTED_FILES = 200


@dataclass
class Listing:
    live: list[Session]
    sessions: list[Session]
    subagents: dict[int, list[Session]]
    total: int
    page: int

    @property
    def pages(self) -> int:
        return page_count(self.total - len(self.live), PAGE_SIZE)


def listing(chosen: SessionFilter, sort: str, page: int, *, by_project: bool = False) -> Listing:
    """Waiting and running sessions come first."""
    sessions = in_order(chosen.sessions(), sort)
    live = list(sessions.filter(is_live()).order_by("-status", "-updated_at")[:PAGE_SIZE])
    rest = sessions.exclude(pk__in=[session.pk for session in live])
    if by_project:
        rest = rest.order_by("project", *rest.query.order_by)
    rows = list(rest[(page - 1) * PAGE_SIZE : page * PAGE_SIZE])
    nested = {} if chosen.children else subagents_of(live + rows)
    return Listing(live, rows, nested, sessions.count(), page)


def neighbours(session: Session, reach: int = 20) -> list[tuple[Session, int]]:
    """For the side pane, each with its depth: live sessions, and those around this one with its family."""
    root = session
    while root.relation == Relation.SUBAGENT and root.parent:
        root = root.parent
    roots = SessionFilter().sessions().only("key", "source", "title", "name", "status", "updated_at", "started_at")
    newer = roots.filter(started_at__gt=root.started_at).order_by("started_at")[:reach]
    older = roots.filter(started_at__lte=root.started_at).exclude(pk=root.pk).order_by("-started_at")[:reach]
    family = subagents_of([root])

    def with_family(member: Session, depth: int) -> list[tuple[Session, int]]:
        children = family.get(member.pk, [])[:50]
        return [(member, depth), *(entry for child in children for entry in with_family(child, depth + 1))]

    members = dict.fromkeys(
        [*roots.filter(is_live()).order_by("-status")[:reach], *reversed(list(newer)), root, *older]
    )
    return [entry for member in members for entry in with_family(member, 0)]


def values_of(field: str) -> list[str]:
    return list(Session.objects.order_by(field).values_list(field, flat=True).distinct())


@dataclass
class FolderReport:
    folder: Folder
    present: bool
    counts: dict[str, int]
    troubled: list[SourceFile]  # failed files, then skipped ones

    @property
    def seen(self) -> int:
        return sum(self.counts.values())


def folder_reports() -> list[FolderReport]:
    return [
        FolderReport(
            folder,
            Path(folder.path).exists(),
            dict(folder.files.values_list("state").annotate(files=Count("pk"))),
            list(folder.files.exclude(state=SourceFile.State.READ).order_by("state", "path")[:MOST_LISTED_FILES]),
        )
        for folder in Folder.objects.filter(dropped=False).order_by("given", "path")
    ]


def absent_folders() -> dict[str, str]:
    """Where dshviz looked and found nothing."""
    return {path: source for path, source in usual_folders().items() if not Path(path).exists()}


def damaged_sessions() -> QuerySet[Session]:
    return Session.objects.filter(damaged=True).order_by("-updated_at")


@until_the_store_changes
def trouble_count() -> int:
    return SourceFile.objects.filter(state=SourceFile.State.FAILED).count() + damaged_sessions().count()
