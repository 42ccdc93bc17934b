"""What surrounds every view of a session, and the state that its address holds."""

from functools import cached_property, lru_cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.translation import get_language
from markupsafe import Markup

from sessions_app.agents import SOURCES
from sessions_app.db.rules import load_rulebook
from sessions_app.db.sqlite.version import store_version
from sessions_app.formatting.calls import Sentence, sentence
from sessions_app.formatting.links import session_url, with_query
from sessions_app.formatting.times import viewer_zone
from sessions_app.models import IDLE_TIMEOUT_MS, Event, Finding, Session, ToolCall
from sessions_app.queries.events import event_at
from sessions_app.queries.findings import problems
from sessions_app.queries.inspection import Inspection, first_event_of_line
from sessions_app.queries.library import neighbours
from sessions_app.queries.raw import RawLog
from sessions_app.queries.scope import Place, Scope
from sessions_app.queries.sessions import find_session, status_of
from sessions_app.queries.story import row_number
from sessions_app.queries.terms import Query
from sessions_app.transcript import Kind
from sessions_app.web.common import integer, page, pulse_token, time_range
from sessions_app.web.session.timeline import Timeline, timeline

# These hold across views. Others, such as a window's place, belong to one.
SHARED = ("e", "from", "to", "q", "group", "source")
MINIMAP_WIDTH = 720
Context = dict[str, Any]


class Frame:
    def __init__(self, request: HttpRequest, key: str | Session, view: str = "") -> None:
        self.request, self.view = request, view
        self.session = session = key if isinstance(key, Session) else find_session(key, request.GET.get("source"))
        self.status = status_of(session)
        self.live = self.status in IDLE_TIMEOUT_MS
        self.selected = self._selection()
        self.selected_row = row_number(self.selected) if self.selected else None
        self.query = Query(request.GET.get("q", ""))
        self.groups = request.GET.getlist("group")
        inherited = "inherited" in request.GET or (self.selected_row or session.own_from) < session.own_from
        inherited |= session.own_from > 1 and session.parent_id is None  # no other session shows that history
        self.scope = Scope(session, *time_range(request), inherited=inherited and view == "story")
        self.rules = load_rulebook()
        self.unrecorded = SOURCES[session.source].unrecorded

    def _selection(self) -> Event | None:
        """An event by its number, or the one that a line or a seq belongs to."""
        seq = self.integer("seq")
        self.line = self.integer("line") if seq is None else RawLog(self.session).line_of_seq(seq)
        if self.line:
            return first_event_of_line(self.session, self.line)
        return event_at(self.session, self.integer("e") or 0)

    @property
    def unfolds(self) -> bool:
        """Whether the selected row opens by itself, as it must to show a search hit."""
        return bool(self.query.terms)

    def sentence(self, call: ToolCall) -> Sentence:
        return sentence(call, self.session.cwd, self.rules)

    def integer(self, name: str) -> int | None:
        return integer(self.request, name)

    @property
    def timeline_width(self) -> int:
        return min(max(self.integer("w") or 700, 240), 1600)

    @property
    def zoom(self) -> tuple[int, int] | None:
        """The part of the timeline in view, as offsets along its axis."""
        left, right = (integer(self.request, name, 1 << 50) for name in ("z0", "z1"))
        return (left or 0, right) if right else None

    def place(self, *, tail: bool = False) -> Place:
        tail = (tail and not self.selected) or "tail" in self.request.GET
        return Place(self.integer("at"), self.integer("until"), self.selected_row, tail)

    def url(self, view: str | None = None, /, **changes: object) -> str:
        """Another view keeps the shared state; this one keeps all but its window's place."""
        given = dict(self.request.GET.lists())
        kept = SHARED if view is not None else given.keys() - {"at", "until", "tail", "rows", "line", "seq", "view"}
        params = {name: given[name] for name in given if name in kept}
        return session_url(self.session, self.view if view is None else view, **params | changes)

    def link(self, number: int, view: str = "story") -> str:
        return session_url(self.session, view, e=number, source=self.request.GET.get("source"))

    def part(self, name: str, /, **params: object) -> str:
        return with_query(session_url(self.session) + name, source=self.request.GET.get("source"), **params)

    @cached_property
    def problems(self) -> list[Finding]:
        return problems(self.scope)

    @cached_property
    def inspection(self) -> Inspection | None:
        """With nothing selected: the first problem, or else the final answer."""
        session, event = self.session, self.selected
        if not event:
            number = self.problems[0].event_number if session.problems and self.problems else session.answer_number
            event = event_at(session, number or 0)
        return Inspection(session, event) if event else None

    @cached_property
    def last_error(self) -> Event | None:
        return Event.own(self.session).filter(kind=Kind.ERROR).last()

    @cached_property
    def children(self) -> list[Session]:
        return list(self.session.children.order_by("started_at")[:50])

    def minimap(self) -> Timeline | None:
        return _minimap(self.session, self.session.changed_at, get_language())

    def neighbours(self) -> list[tuple[Session, int]]:
        return _neighbours(self.session, pulse_token())

    def inspector(self) -> Markup:
        if self.request.GET:
            return _inspector(self)
        return _opening_inspector(self.session, store_version(), self.status, get_language(), viewer_zone.get())

    def render(self, template: str, **context: Any) -> HttpResponse:
        return page(self.request, template, {"frame": self, "session": self.session, "query": self.query, **context})


def _inspector(frame: Frame) -> Markup:
    context = {"frame": frame, "session": frame.session}
    return Markup(render_to_string("session/parts/inspector.html", context, frame.request))


# These are the same in every view of a session. The arguments after the session are what they depend on.


@lru_cache(maxsize=32)
def _opening_inspector(session: Session, *version: object) -> Markup:
    return _inspector(Frame(HttpRequest(), session))


@lru_cache(maxsize=32)
def _neighbours(session: Session, pulse: str) -> list[tuple[Session, int]]:
    return neighbours(session)


@lru_cache(maxsize=32)
def _minimap(session: Session, changed_at: int, language: str) -> Timeline | None:
    return timeline(session, MINIMAP_WIDTH)
