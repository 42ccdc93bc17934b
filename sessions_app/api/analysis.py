"""The routes that give what the Timeline, Reasoning, Tokens and Todos views show."""

from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router

from sessions_app.api.common import Limit, ListIn, TimeRangeIn, json_response, to_ms
from sessions_app.queries import steps
from sessions_app.queries.paging import load_page
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.sessions import find_session
from sessions_app.serializers.common import Items
from sessions_app.serializers.costs import CostOut, cost_out
from sessions_app.serializers.reasoning import ThoughtOut, thought_out
from sessions_app.serializers.timeline import TimelineOut, timeline_out
from sessions_app.serializers.todos import SnapshotOut, snapshot_out
from sessions_app.serializers.tokens import TokensOut, token_report

router = Router(tags=["One session"])


class SessionRangeIn(TimeRangeIn):
    source: str | None = None

    def session_range(self, key: str) -> SessionRange:
        """Find the session with this id, and limit it to the time range."""
        return SessionRange(find_session(key, self.source), to_ms(self.start), to_ms(self.end))


class RangeIn(ListIn, SessionRangeIn):
    """The parameters of a list that a time range can limit."""


class CostIn(SessionRangeIn):
    limit: Limit = Field(10, description="The length of each list.")


@router.get("/{path:id}/timeline", response=TimelineOut)
def timeline(request: HttpRequest, id: str, params: Query[RangeIn]) -> HttpResponse:
    """Turns, steps, calls, waits and markers in order. `parent_event` says which item each lies in."""
    return json_response(timeline_out(params.session_range(id), params.cursor, params.limit))


@router.get("/{path:id}/reasoning", response=Items[ThoughtOut])
def reasoning(request: HttpRequest, id: str, params: Query[RangeIn]) -> HttpResponse:
    """The model's reasoning in each step. `then` names the tools that the step called afterwards."""
    scope = params.session_range(id)
    page = load_page(steps.reasoning_events(scope), params.cursor, params.limit)
    items = [thought_out(scope.session, thought) for thought in steps.load_thoughts(scope.session, page.items)]
    return json_response({"items": items, "next_cursor": page.next_cursor})


@router.get("/{path:id}/tokens", response=TokensOut)
def token_use(request: HttpRequest, id: str, params: Query[RangeIn]) -> HttpResponse:
    """`items` are model calls, and `turns` are the turns of the calls on this page. The other fields are totals."""
    return json_response(token_report(params.session_range(id), params.cursor, params.limit))


@router.get("/{path:id}/cost", response=CostOut)
def cost(request: HttpRequest, id: str, params: Query[CostIn]) -> HttpResponse:
    """The cost by kind of token, what filled the context, the cache misses and the costliest steps."""
    return json_response(cost_out(params.session_range(id), params.limit))


@router.get("/{path:id}/todos", response=Items[SnapshotOut])
def todos(request: HttpRequest, id: str, params: Query[RangeIn]) -> HttpResponse:
    """The todo list after each update, and what the update changed."""
    scope = params.session_range(id)
    page = load_page(steps.todo_events(scope), params.cursor, params.limit)
    items = [snapshot_out(update) for update in steps.load_todo_updates(scope.session, page.items)]
    return json_response({"items": items, "next_cursor": page.next_cursor})
