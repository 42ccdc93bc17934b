"""The finer ways in which programs choose sessions."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import reduce
from operator import or_
from os.path import commonprefix

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from sessions_app.agents import SOURCES
from sessions_app.models import IDLE_TIMEOUT_MS, Event, Session, now_ms
from sessions_app.queries.paging import Page
from sessions_app.queries.search import EventFilter, search
from sessions_app.queries.sessions import SessionFilter, find_session
from sessions_app.queries.terms import Query, holding
from sessions_app.transcript import Kind

SHORT_ID, WHOLE_ID = 13, 24  # characters: the least of an id that is shown, and the most that is never cut
ARCHIVE_MARKS = [
    (name, f"{slash}{source.archive_folder}{slash}")
    for name, source in SOURCES.items()
    for slash in "/\\"
    if source.archive_folder
]


@dataclass
class Selection(SessionFilter):
    ids: Collection[str] = ()
    title: str = ""
    cwd: str = ""
    provider: str = ""
    nickname: str = ""
    role: str = ""
    archived: bool | None = None
    parent: str | None = None
    relation: str | None = None
    is_child: bool | None = None
    has_children: bool | None = None
    updated_after: int | None = None
    updated_before: int | None = None
    changed_before: int | None = None

    def __post_init__(self) -> None:
        about_children = self.parent or self.relation or self.is_child or self.nickname or self.role
        self.children = bool(self.children or self.ids or about_children)

    def sessions(self) -> QuerySet[Session]:
        wanted = {
            "key__in": self.ids or None,
            "parent_key": self.parent or None,
            "relation": self.relation,
            "updated_at__gte": self.updated_after,
            "updated_at__lte": self.updated_before,
            "changed_at__lte": self.changed_before,
        }
        found = super().sessions().filter(**{name: value for name, value in wanted.items() if value is not None})
        if self.title:
            found = found.filter(holding(self.title, "name") | (Q(name="") & holding(self.title, "title")))
        for name in ("cwd", "provider", "nickname", "role"):
            if text := getattr(self, name):
                found = found.filter(holding(text, name))
        if self.archived is not None:
            archived = reduce(or_, (Q(source=source, path__contains=mark) for source, mark in ARCHIVE_MARKS))
            found = found.filter(archived if self.archived else ~archived)
        if self.is_child is not None:
            found = found.exclude(parent_key="") if self.is_child else found.filter(parent_key="")
        if self.has_children is not None:
            has_children = Exists(Session.objects.filter(parent=OuterRef("pk")))
            found = found.filter(has_children if self.has_children else ~has_children)
        return found


def is_archived(session: Session) -> bool:
    return any(session.source == source and mark in session.path for source, mark in ARCHIVE_MARKS)


def sessions_within(key: str | None, source: str | None, project: str | None, machine: str | None) -> QuerySet[Session]:
    """One session if a key is given, and otherwise all that match, subagents too."""
    if key:
        return Session.objects.filter(pk=find_session(key, source).pk)
    return SessionFilter(source=source, project=project, machine=machine, children=True).sessions()


def prompts_matching(
    query: Query, sessions: QuerySet[Session], cursor: str | None, limit: int
) -> Page[tuple[Session, Event]]:
    hits = search(query, sessions, EventFilter([Kind.PROMPT]), cursor, limit)
    ids = [hit.session.row_id(hit.number) for hit in hits.items]
    events = Event.objects.in_bulk(ids)
    found = [(hit.session, events[pk]) for hit, pk in zip(hits.items, ids, strict=True) if pk in events]
    return Page(found, hits.next_cursor)


def fallen_silent() -> list[int]:
    """Sessions that silence has made interrupted since the store last wrote to them."""
    lapsed = (
        Q(status=status, updated_at__lt=now_ms() - patience, changed_at__lte=F("updated_at") + patience)
        for status, patience in IDLE_TIMEOUT_MS.items()
    )
    return list(Session.objects.filter(reduce(or_, lapsed)).values_list("pk", flat=True))


def sessions_by_machine() -> list[tuple[str, int]]:
    return list(Session.objects.values_list("machine").annotate(sessions=Count("pk")).order_by("machine"))


def short_ids(keys: Iterable[str]) -> dict[str, str]:
    """For each id, a prefix that finds its session."""
    known = sorted(set(Session.objects.values_list("key", flat=True)))
    short = {}
    for key in keys:
        at = bisect_left(known, key)
        others = [other for other in known[max(at - 1, 0) : at + 2] if other != key]
        needed = max((len(commonprefix([key, other])) + 1 for other in others), default=0)  # noqa: RUF071
        short[key] = key if len(key) <= WHOLE_ID else key[: max(needed, SHORT_ID)]
    return short
