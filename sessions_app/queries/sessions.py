"""Find, filter, sort and list sessions."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Coalesce, NullIf

from sessions_app.agents import SOURCES
from sessions_app.db.lookup import ValueById
from sessions_app.db.sql.session_lists import last_forget_time, last_write_time
from sessions_app.lib.compression import unpack_text
from sessions_app.models import IDLE_TIMEOUT_MS, Event, Session, ToolCall, Turn, now_ms
from sessions_app.queries.costs import microdollars_by_session
from sessions_app.queries.errors import NO_SESSIONS_YET, AmbiguousSessionError, BadRequestError, NoSuchSessionError
from sessions_app.queries.files import changed_file_q
from sessions_app.queries.git import branch_q
from sessions_app.queries.paging import Page, decode_cursor, encode_cursor
from sessions_app.queries.polling import changed_after_q, latest_timeout
from sessions_app.queries.projects import matching_projects
from sessions_app.queries.terms import contains_q
from sessions_app.transcript import CallStatus, Relation, Status

# The expression that each sort order uses. None means the column with the same name.
SORTS = {
    "started_at": None,
    "updated_at": None,
    "title": Coalesce(NullIf("name", Value("")), "title", output_field=TextField()),
    "project": None,
    "source": None,
    "owner": None,
    "active": Coalesce("active_ms", -1),
    "working": Coalesce("active_ms", -1) - Coalesce("approval_ms", 0) - Coalesce("estimated_wait_ms", 0),
    "problems": None,
    "changed_files": None,
    "tokens": Coalesce("input", 0) + Coalesce("cache_read", 0) + Coalesce("cache_write", 0) + Coalesce("output", 0),
    "cost": ValueById(microdollars_by_session),
    "file_size": None,
    "event_count": None,
    "changed_at": None,
    "id": F("key"),
}
TEXT_SORTS = {"title", "project", "source", "owner", "id"}
# For each value of the `has` filter, the column that must not be 0.
HAS_COLUMNS = {
    "problems": "problems",
    "changed_files": "changed_files",
    "unsupported_claim": "unsupported_claims",
    "risks": "risks",
}
SEARCHED_COLUMNS = ("title", "name", "key", "cwd", "path", "first_prompt", "model", "provider", "nickname", "role")
MAX_FILTER_WORDS = 20
MAX_AMBIGUOUS_MATCHES = 20
HIGHEST_CHARACTER = "\U0010ffff"
# Pairs of an agent's name and the part of a path which shows that the agent has archived the log.
ARCHIVE_PATH_PARTS = [
    (name, f"/{source.archive_folder}/".replace("/", slash))
    for name, source in SOURCES.items()
    for slash in "/\\"
    if source.archive_folder
]


def find_session(key: str, source: str | None = None) -> Session:
    """Return the session with this id, or the only one whose id starts with it. Raise if there are none or several.

    On a hub the id may be `OWNER:ID`. That reading comes first, so no member can take over links to another's session.
    """
    sessions = Session.objects.filter(source=source) if source else Session.objects.all()
    owner, colon, own_key = key.partition(":")
    matches = _with_id_or_prefix(sessions.filter(owner=owner), own_key) if colon and owner else []
    matches = matches or _with_id_or_prefix(sessions, key)
    if not matches:
        advice = "" if Session.objects.exists() else f". {NO_SESSIONS_YET}"
        raise NoSuchSessionError(f"No session has the id {key}{advice}")
    if len(matches) > 1:
        raise AmbiguousSessionError(key, matches)
    return matches[0]


def _with_id_or_prefix(sessions: QuerySet[Session], key: str) -> list[Session]:
    """If several members have this id, the viewer means their own session."""
    if matches := list(sessions.filter(key=key)):
        return [session for session in matches if session.is_viewers_own] or matches
    return list(sessions.filter(key__gt=key, key__lt=key + HIGHEST_CHARACTER)[:MAX_AMBIGUOUS_MATCHES]) if key else []


def status_of(session: Session) -> Status:
    """Return the session's status now. An open session that has been silent for too long counts as interrupted."""
    timed_out = session.status in IDLE_TIMEOUT_MS and not session.is_live
    return Status.INTERRUPTED if timed_out else Status(session.status)


def turn_status(session: Session, turn: Turn) -> Status:
    """Return the turn's status now. An open turn has the status of its session."""
    return status_of(session) if turn.status in IDLE_TIMEOUT_MS else Status(turn.status)


def call_status(session: Session, call: ToolCall, last_turn: int | None = None) -> str:
    """Return the call's status now. In a live session's last turn, a call without a result is running or waiting.

    A caller that must run no query passes the result of `last_turn_id` as `last_turn`.
    """
    if call.status != CallStatus.NO_RESULT or not session.is_live:
        return call.status
    if last_turn is None:
        last_turn = last_turn_id(session)
    return Status(session.status) if call.pk > last_turn else call.status


def last_turn_id(session: Session) -> int:
    """The row id of the session's last turn, or 0 if it has no turn."""
    turns = Turn.objects.filter(pk__range=session.all_ids).order_by("pk")
    return turns.values_list("pk", flat=True).last() or 0


def is_archived(session: Session) -> bool:
    """Return whether the agent has moved the session's log to its archive folder."""
    return any(session.source == source and part in session.path for source, part in ARCHIVE_PATH_PARTS)


def status_q(status: str) -> Q:
    """Match the sessions for which `status_of` gives this status."""
    if status in IDLE_TIMEOUT_MS:
        return Q(status=status, updated_at__gte=now_ms() - IDLE_TIMEOUT_MS[status])
    if status == Status.INTERRUPTED:
        return Q(status__in=[status, *IDLE_TIMEOUT_MS]) & ~live_q()
    return Q(status=status)


def live_q() -> Q:
    """Match the sessions that are running or waiting now."""
    return status_q(Status.RUNNING) | status_q(Status.WAITING)


@dataclass
class SessionFilter:
    """The conditions that choose sessions, for the pages, the API and the commands. A field that is unset keeps all."""

    # These must be equal.
    source: str | None = None
    machine: str | None = None  # "" is this machine
    owner: str | None = None  # a member of a hub
    model: str | None = None
    status: str | None = None
    verification: str | None = None
    branch: str | None = None  # any Git branch that it was on
    ids: Collection[str] = ()
    project: str | None = None  # a directory, or just its last name

    # These must be contained in the field, ignoring case.
    q: str | None = None  # words, each of which must be in one of SEARCHED_COLUMNS
    title: str = ""
    cwd: str = ""
    provider: str = ""
    nickname: str = ""
    role: str = ""
    file: str | None = None  # the path of any changed file

    has: str | None = None  # a key of HAS_COLUMNS
    starred: bool = False
    archived: bool | None = None

    children: bool | None = None  # include subagents; None leaves that to the other conditions
    parent: str | None = None  # the parent's whole id
    relation: str | None = None
    is_child: bool | None = None
    has_children: bool | None = None

    started_after: int | None = None
    started_before: int | None = None
    updated_after: int | None = None
    updated_before: int | None = None
    changed_after: int | None = None
    changed_before: int | None = None

    def __post_init__(self) -> None:
        if self.ids or self.parent or self.relation or self.is_child or self.nickname or self.role:
            self.children = True
        elif self.children is None:
            # A subagent can fail, or change a file, although its parent does not.
            self.children = bool(self.status or self.verification or self.has or self.file or self.starred)

    def sessions(self) -> QuerySet[Session]:
        """Return the sessions that meet every condition, in no particular order."""
        sessions = Session.objects.filter(self._column_q(), self._text_q(), self._state_q())
        return self._filter_by_family(sessions)

    def _column_q(self) -> Q:
        """Build the conditions that compare one column with a value."""
        lookups = {
            "source": self.source or None,
            "machine": self.machine,
            "owner": self.owner or None,
            "model": self.model or None,
            "verification": self.verification or None,
            "key__in": self.ids or None,
            "starred": self.starred or None,
            "parent_key": self.parent or None,
            "relation": self.relation,
            "started_at__gte": self.started_after,
            "started_at__lte": self.started_before,
            "updated_at__gte": self.updated_after,
            "updated_at__lte": self.updated_before,
            "changed_at__lte": self.changed_before,
        }
        return Q(**{lookup: value for lookup, value in lookups.items() if value is not None})

    def _text_q(self) -> Q:
        """Build the conditions that look for text in a session's fields and paths."""
        condition = Q()
        for word in (self.q or "").split()[:MAX_FILTER_WORDS]:
            condition &= contains_q(word, *SEARCHED_COLUMNS)
        if self.title:
            condition &= contains_q(self.title, "name") | (Q(name="") & contains_q(self.title, "title"))
        for column in ("cwd", "provider", "nickname", "role"):
            if text := getattr(self, column):
                condition &= contains_q(text, column)
        if self.project:
            condition &= Q(project__in=matching_projects(self.project))
        if self.branch:
            condition &= branch_q(self.branch)
        if self.file:
            condition &= changed_file_q(self.file)
        return condition

    def _state_q(self) -> Q:
        """Build the conditions for `status`, `has`, `archived` and `changed_after`."""
        condition = Q()
        if self.status:
            condition &= status_q(self.status)
        if self.has in HAS_COLUMNS:
            condition &= ~Q(**{HAS_COLUMNS[self.has]: 0})
        if self.archived is not None:
            in_each_archive = (Q(source=source, path__contains=part) for source, part in ARCHIVE_PATH_PARTS)
            in_archive = Q(*in_each_archive, _connector=Q.OR)
            condition &= in_archive if self.archived else ~in_archive
        if self.changed_after is not None:
            condition &= changed_after_q(self.changed_after)
        return condition

    def _filter_by_family(self, sessions: QuerySet[Session]) -> QuerySet[Session]:
        """Apply `children`, `is_child` and `has_children`."""
        if not self.children:
            # A subagent whose parent is not in the store is kept, because it would otherwise appear nowhere.
            sessions = sessions.exclude(relation=Relation.SUBAGENT, parent__isnull=False)
        if self.is_child is not None:
            sessions = sessions.exclude(parent_key="") if self.is_child else sessions.filter(parent_key="")
        if self.has_children is not None:
            has_children = Exists(Session.objects.filter(parent=OuterRef("pk")))
            sessions = sessions.filter(has_children if self.has_children else ~has_children)
        return sessions


def sort_sessions(sessions: QuerySet[Session], sort: str) -> QuerySet[Session]:
    """Sort by a key of SORTS, descending if it starts with "-". Each session gets its value as `sort_value`."""
    name = sort.removeprefix("-")
    if name not in SORTS:
        raise BadRequestError(f"sort must be one of {', '.join(SORTS)}, with - before it for descending order.")
    sign = "-" if sort.startswith("-") else ""
    return sessions.annotate(sort_value=SORTS[name] or F(name)).order_by(f"{sign}sort_value", f"{sign}pk")


@dataclass
class SessionResults(Page[Session]):
    total: int = 0  # of all pages
    next_poll_time: int = 0  # the watermark, which the client passes as `changed_after` in its next poll


def list_sessions(session_filter: SessionFilter, sort: str, cursor: str | None, limit: int) -> SessionResults:
    """Return the page of sessions that follows the cursor.

    Every page has the watermark of the first page, so that the next poll gives what changed during the paging.
    """
    if cursor:
        sessions = sort_sessions(session_filter.sessions(), sort)
        value_type = str if sort.removeprefix("-") in TEXT_SORTS else int
        last_value, last_id, mark = decode_cursor(cursor, value_type, int, int)
        after = "lt" if sort.startswith("-") else "gt"
        later_value = Q(**{f"sort_value__{after}": last_value})
        same_value_later_id = Q(sort_value=last_value, **{f"pk__{after}": last_id})
        sessions = sessions.filter(later_value | same_value_later_id)
    else:
        # The watermark is taken first, so that the filter sees every timeout that the watermark has passed.
        mark = max(last_write_time(), last_forget_time(), latest_timeout())
        sessions = sort_sessions(session_filter.sessions(), sort)
    loaded = list(sessions[: limit + 1])
    next_cursor = None
    if len(loaded) > limit:
        last = loaded[limit - 1]
        next_cursor = encode_cursor(vars(last)["sort_value"], last.pk, mark)
    total = session_filter.sessions().count() if cursor or next_cursor else len(loaded)
    return SessionResults(loaded[:limit], next_cursor, total, mark)


def sessions_version() -> tuple[int, int]:
    """Return a value that changes whenever a session is added, changed or forgotten."""
    return last_write_time(), Session.objects.count()


def final_texts(sessions: Iterable[Session]) -> dict[int, str]:
    """Return the text of each session's last answer, by session id."""
    ids = [session.row_id(session.answer_number) for session in sessions if session.answer_number]
    return {pk: unpack_text(body) for pk, body in Event.objects.filter(pk__in=ids).values_list("session_id", "body")}


def subagents_by_parent(parents: Iterable[Session]) -> dict[int, list[Session]]:
    """Return the subagents of these sessions at any depth, by the id of their direct parent."""
    by_parent: dict[int, list[Session]] = {}
    parent_ids = [parent.pk for parent in parents]
    while parent_ids:
        children = list(
            Session.objects.filter(parent__in=parent_ids, relation=Relation.SUBAGENT).order_by("started_at")
        )
        for child in children:
            by_parent.setdefault(child.parent_id or 0, []).append(child)
        parent_ids = [child.pk for child in children if child.pk not in by_parent]
    return by_parent
