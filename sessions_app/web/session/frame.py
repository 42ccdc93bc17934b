"""The state that all views of a session share."""

from typing import Any, Self

from django.http import HttpRequest

from sessions_app.agents.unknown import source_named
from sessions_app.db.rules import load_rulebook
from sessions_app.formatting.calls import CallDescription, describe_call
from sessions_app.formatting.links import session_url, with_query
from sessions_app.models import IDLE_TIMEOUT_MS, Event, Session, ToolCall
from sessions_app.queries.event_links import current_name, find_named_event, permanent_name
from sessions_app.queries.inspection import first_event_of_line
from sessions_app.queries.raw import RawLog
from sessions_app.queries.scope import SessionRange, WindowPosition
from sessions_app.queries.sessions import call_status, find_session, last_turn_id, status_of
from sessions_app.queries.story import row_number
from sessions_app.queries.terms import SearchQuery
from sessions_app.web.session.url_params import UrlParams

# A link to another view keeps only these parameters.
SHARED_PARAMS = {"e", "from", "to", "q", "group", "source"}
# A link within a view drops these parameters, because they describe one request only.
ONE_TIME_PARAMS = {"at", "until", "tail", "rows", "line", "seq", "view"}

Context = dict[str, Any]


class Frame:
    """A session with the view, the selection, the search and the time range that the user chose.

    Only the constructor reads the store, so templates may use every attribute and method.
    """

    for_file = False  # True while rendering a file, which has no server and no scripts

    def __init__(
        self, session: Session, view: str = "", params: UrlParams | None = None, *, old_numbers: bool = False
    ) -> None:
        """With `old_numbers`, the address may be one that somebody kept from an earlier release."""
        self.session = session
        self.view = view
        self.params = params or UrlParams()
        self.status = status_of(session)
        self.is_live = self.status in IDLE_TIMEOUT_MS
        self.query = SearchQuery(self.params.get("q") or "")
        self.selected_line = self._find_selected_line()
        self.selected_event = self._find_selected_event(old_numbers)
        self.selected_name = permanent_name(session, self.selected_event.event_number) if self.selected_event else None
        self.selected_row = row_number(self.selected_event) if self.selected_event else None
        self.scope = SessionRange(
            session, self.params.start_time, self.params.end_time, inherited=self._shows_inherited()
        )
        self.rules = load_rulebook()
        self.unrecorded_features = source_named(session.source).unrecorded
        self._last_turn_id = last_turn_id(session) if self.is_live else 0

    @classmethod
    def from_request(cls, request: HttpRequest, key: str, view: str, *, old_numbers: bool = False) -> Self:
        params = UrlParams.from_request(request)
        return cls(find_session(key, params.get("source")), view, params, old_numbers=old_numbers)

    def _find_selected_line(self) -> int | None:
        if self.params.seq is None or not self.session.is_viewers_own:
            return self.params.line
        return RawLog(self.session).line_of_seq(self.params.seq)

    def _find_selected_event(self, old_numbers: bool) -> Event | None:
        if self.selected_line:
            return first_event_of_line(self.session, self.selected_line)
        return find_named_event(self.session, self.params.get("e") or "", old_numbers=old_numbers)

    def _shows_inherited(self) -> bool:
        """Whether the view includes the events that a fork copied from its parent."""
        if self.view != "story":
            return False
        own_from = self.session.own_from
        selection_is_inherited = self.selected_row is not None and self.selected_row < own_from
        # Without the parent, no other page could show those events.
        parent_is_missing = own_from > 1 and self.session.parent_id is None
        return "inherited" in self.params or selection_is_inherited or parent_is_missing

    def context(self) -> Context:
        """The values that every template of a session gets."""
        return {"frame": self, "session": self.session}

    @property
    def rows_only(self) -> bool:
        """Whether the browser asks only for more rows of a list that it already shows."""
        return "rows" in self.params

    @property
    def extends_downwards(self) -> bool:
        """Whether the rows go below those that the browser shows, so that it needs no link to earlier ones."""
        return self.rows_only and self.params.at is not None

    def window_position(self, *, prefer_end: bool = False) -> WindowPosition:
        """Which part of a long list to show. With `prefer_end`, the list opens at its end if nothing is selected."""
        at_end = "tail" in self.params or (prefer_end and not self.selected_event)
        around = self.selected_row if self.params.at is None else None
        return WindowPosition(self.params.at, self.params.until, around, at_end)

    def describe_call(self, call: ToolCall) -> CallDescription:
        return describe_call(call, self.session.cwd, self.rules, self.call_status(call))

    def call_status(self, call: ToolCall) -> str:
        return call_status(self.session, call, self._last_turn_id)

    def url(self, /, **changes: object) -> str:
        """The URL of this view with some parameters changed. A value of None removes a parameter."""
        return session_url(self.session, self.view, **self._with_event_name(self._lasting_params() | changes))

    def view_url(self, view: str, /, **changes: object) -> str:
        """The URL of another view with the same selection, search and time range."""
        kept = {name: values for name, values in self.params.values.items() if name in SHARED_PARAMS}
        return session_url(self.session, view, **self._with_event_name(kept | changes))

    def event_url(self, number: int, view: str = "story") -> str:
        return self.named_event_url(current_name(number), view)

    def named_event_url(self, name: str | None, view: str = "story") -> str:
        """The URL of the event with this name. A URL for people to keep needs its permanent name."""
        return session_url(self.session, view, e=name, source=self.params.get("source"))

    def part_url(self, name: str, /, **params: object) -> str:
        """The URL of one of the parts in `parts.py`."""
        return with_query(session_url(self.session) + name, source=self.params.get("source"), **params)

    def view_part_url(self, name: str, /, **changes: object) -> str:
        """The URL of a part that depends on this view and its parameters."""
        params = self._with_event_name(self._lasting_params() | changes)
        return with_query(session_url(self.session) + name, view=self.view, **params)

    def _lasting_params(self) -> Context:
        return {name: values for name, values in self.params.values.items() if name not in ONE_TIME_PARAMS}

    def _with_event_name(self, params: Context) -> Context:
        """Replace `e`, which is a current event number or the request's own value, with a name for a page's URL."""
        event = params.get("e")
        if isinstance(event, int):
            return params | {"e": current_name(event)}
        return params | {"e": self.selected_name} if event else params
