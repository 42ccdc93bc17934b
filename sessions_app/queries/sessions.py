"""Finding and listing sessions."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, F, Max, Q, QuerySet, TextField, Value
from django.db.models.functions import Coalesce, NullIf

from sessions_app.db.sqlite.lookup import ValueById
from sessions_app.db.sqlite.version import until_the_store_changes
from sessions_app.lib.compression import unpack
from sessions_app.lib.paths import names_project
from sessions_app.models import IDLE_TIMEOUT_MS, Event, Session, ToolCall, Turn, now_ms
from sessions_app.queries.costs import microdollars
from sessions_app.queries.errors import AmbiguousSessionError, BadRequestError, NoSuchSessionError
from sessions_app.queries.files import changed_by
from sessions_app.queries.paging import Page, decode_cursor, encode_cursor
from sessions_app.queries.terms import holding
from sessions_app.transcript import CallStatus, Relation, Status

SORTS = {
    "started_at": None,
    "updated_at": None,
    "title": Coalesce(NullIf("name", Value("")), "title", output_field=TextField()),
    "project": None,
    "source": None,
    "active": Coalesce("active_ms", -1),
    "working": Coalesce("active_ms", -1) - Coalesce("approval_ms", 0) - Coalesce("estimated_wait_ms", 0),
    "problems": None,
    "changed_files": None,
    "tokens": Coalesce("input", 0) + Coalesce("cache_read", 0) + Coalesce("cache_write", 0) + Coalesce("output", 0),
    "cost": ValueById(microdollars),
    "file_size": None,
    "event_count": None,
    "changed_at": None,
    "id": F("key"),
}
HAS_COLUMNS = {
    "problems": "problems",
    "changed_files": "changed_files",
    "unsupported_claim": "unsupported_claims",
    "risks": "risks",
}
TEXT_SORTS = {"title", "project", "source", "id"}


def find_session(key: str, source: str | None = None) -> Session:
    """By its id, or by a prefix that only one has."""
    sessions = Session.objects.filter(source=source) if source else Session.objects.all()
    matches = list(sessions.filter(key=key))
    if key and not matches:
        matches = list(sessions.filter(key__gt=key, key__lt=key + "\U0010ffff")[:20])
    if not matches:
        raise NoSuchSessionError(f"No session has the id {key}")
    if len(matches) > 1:
        raise AmbiguousSessionError(key, matches)
    return matches[0]


def status_of(session: Session) -> Status:
    fell_silent = session.status in IDLE_TIMEOUT_MS and not session.is_live
    return Status.INTERRUPTED if fell_silent else Status(session.status)


def turn_status(session: Session, turn: Turn) -> Status:
    """An open turn fares as its session does."""
    return status_of(session) if turn.status in IDLE_TIMEOUT_MS else Status(turn.status)


def call_status(session: Session, call: ToolCall) -> str:
    """A call without a result is running while its session is, unless a later turn has begun."""
    if call.status == CallStatus.NO_RESULT and (status := status_of(session)) in IDLE_TIMEOUT_MS:
        later = Turn.objects.filter(pk__range=(call.pk, session.all_ids[1]))
        return call.status if later.exists() else status
    return call.status


def with_status(status: str) -> Q:
    alive = {name: Q(status=name, updated_at__gte=now_ms() - patience) for name, patience in IDLE_TIMEOUT_MS.items()}
    if status == Status.INTERRUPTED:
        return Q(status__in=[status, *alive]) & ~alive[Status.RUNNING] & ~alive[Status.WAITING]
    return alive[Status(status)] if status in alive else Q(status=status)


def is_live() -> Q:
    return with_status(Status.RUNNING) | with_status(Status.WAITING)


@dataclass
class SessionFilter:
    source: str | None = None
    machine: str | None = None
    project: str | None = None  # a directory, or just its last name
    model: str | None = None
    status: str | None = None
    verification: str | None = None
    file: str | None = None  # part of a changed file's path
    has: str | None = None  # a key of HAS_COLUMNS
    q: str | None = None
    starred: bool = False
    started_after: int | None = None
    started_before: int | None = None
    changed_after: int | None = None
    children: bool = False

    def sessions(self) -> QuerySet[Session]:
        wanted = {
            "source": self.source or None,
            "machine": self.machine,
            "model": self.model or None,
            "verification": self.verification or None,
            "starred": self.starred or None,
            "started_at__gte": self.started_after,
            "started_at__lte": self.started_before,
            "changed_at__gt": self.changed_after,
        }
        found = Session.objects.filter(**{name: value for name, value in wanted.items() if value is not None})
        if not self.children:
            # A subagent whose parent is not here would otherwise appear nowhere.
            found = found.exclude(relation=Relation.SUBAGENT, parent__isnull=False)
        if self.project:
            names = [project for project, _ in projects() if names_project(self.project, project)]
            found = found.filter(project__in=names)
        if self.has in HAS_COLUMNS:
            found = found.exclude(**{HAS_COLUMNS[self.has]: 0})
        if self.file:
            found = found.filter(changed_by(self.file))
        if self.status:
            found = found.filter(with_status(self.status))
        for word in (self.q or "").split()[:20]:
            found = found.filter(
                holding(
                    word, "title", "name", "key", "cwd", "path", "first_prompt", "model", "provider", "nickname", "role"
                )
            )
        return found


def in_order(sessions: QuerySet[Session], sort: str) -> QuerySet[Session]:
    """Each session gets the value that it is sorted by as `place`."""
    name, sign = sort.removeprefix("-"), "-" if sort.startswith("-") else ""
    if name not in SORTS:
        raise BadRequestError(f"sort must be one of {', '.join(SORTS)}, with - before it for descending order.")
    return sessions.annotate(place=SORTS[name] or F(name)).order_by(f"{sign}place", f"{sign}pk")


def list_sessions(chosen: SessionFilter, sort: str, cursor: str | None, limit: int) -> tuple[Page[Session], int]:
    """Also gives the watermark: that of the first page, so that what changes while paging comes again next time."""
    sessions = in_order(chosen.sessions(), sort)
    if cursor:
        place, last, mark = decode_cursor(cursor, str if sort.lstrip("-") in TEXT_SORTS else int, int, int)
        beyond = "lt" if sort.startswith("-") else "gt"
        sessions = sessions.filter(Q(**{f"place__{beyond}": place}) | Q(place=place, **{f"pk__{beyond}": last}))
    else:
        mark = watermark()
    items = list(sessions[: limit + 1])
    following = (
        encode_cursor(vars(items[limit - 1])["place"], items[limit - 1].pk, mark) if len(items) > limit else None
    )
    return Page(items[:limit], following), mark


def watermark() -> int:
    return Session.objects.aggregate(latest=Max("changed_at"))["latest"] or 0


@until_the_store_changes
def sessions_version() -> tuple[int, int]:
    """Changes when any session does, or is forgotten."""
    return watermark(), Session.objects.count()


@until_the_store_changes
def projects() -> list[tuple[str, int]]:
    counted = Session.objects.filter(project__gt="").values_list("project").annotate(sessions=Count("pk"))
    return list(counted.order_by("project"))


def final_texts(sessions: Iterable[Session]) -> dict[int, str]:
    ids = [session.row_id(session.answer_number) for session in sessions if session.answer_number]
    return {pk: unpack(body) for pk, body in Event.objects.filter(pk__in=ids).values_list("session_id", "body")}


def subagents_of(parents: Iterable[Session]) -> dict[int, list[Session]]:
    """By parent, to any depth."""
    children: dict[int, list[Session]] = {}
    level = [parent.pk for parent in parents]
    while level:
        found = list(Session.objects.filter(parent__in=level, relation=Relation.SUBAGENT).order_by("started_at"))
        for child in found:
            children.setdefault(child.parent_id or 0, []).append(child)
        level = [child.pk for child in found if child.pk not in children]
    return children
