"""The routes for one session's facts, tool calls, approvals and log lines."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from ninja import Query, Router
from ninja.errors import HttpError
from typing_extensions import TypedDict

from sessions_app.api.common import ListIn, json_response
from sessions_app.ingest.forget import forget
from sessions_app.queries.events import find_event, list_calls, text_of
from sessions_app.queries.raw import RawLog
from sessions_app.queries.sessions import find_session
from sessions_app.queries.steps import list_approvals
from sessions_app.queries.withdrawal import sessions_to_withdraw
from sessions_app.serializers.common import Items, page_out
from sessions_app.serializers.events import ApprovalOut, CallOut, LineOut, approval_out, line_out, listed_call_out
from sessions_app.serializers.sessions import SessionOut, sessions_out

router = Router(tags=["One session"])


class Withdrawn(TypedDict):
    withdrawn: list[str]


@router.get("/{path:id}/tools", response=Items[CallOut])
def tools(request: HttpRequest, id: str, params: Query[ListIn]) -> HttpResponse:
    session = find_session(id, params.source)
    page = list_calls(session, params.cursor, params.limit)
    return json_response(page_out(page, lambda call: listed_call_out(session, call)))


@router.get("/{path:id}/approvals", response=Items[ApprovalOut])
def approvals(request: HttpRequest, id: str, params: Query[ListIn]) -> HttpResponse:
    page = list_approvals(find_session(id, params.source), params.cursor, params.limit)
    return json_response(page_out(page, approval_out))


@router.get("/{path:id}/events/{int:line}", response=LineOut)
def raw_line(request: HttpRequest, id: str, line: int, source: str | None = None) -> HttpResponse:
    """One line of the log, counted from 1."""
    if log_line := RawLog(find_session(id, source)).line(line):
        return json_response(line_out(log_line))
    raise Http404(f"The log has no line {line}")


@router.get("/{path:id}/text/{int:event}")
def event_text(request: HttpRequest, id: str, event: int, source: str | None = None) -> HttpResponse:
    """The whole text of one event, as plain text. A call's text is its arguments as JSON."""
    if found := find_event(find_session(id, source), event):
        return HttpResponse(text_of(found), content_type="text/plain; charset=utf-8")
    raise Http404(f"The session has no event {event}")


# This route must come last. An id may contain slashes, so the route would also match the paths above.
@router.get("/{path:id}", response=SessionOut)
def session(request: HttpRequest, id: str, source: str | None = None) -> HttpResponse:
    return json_response(sessions_out([find_session(id, source)])[0])


@router.delete("/{path:id}", response=Withdrawn)
def withdraw(request: HttpRequest, id: str, source: str | None = None) -> HttpResponse:
    """On a team hub, remove one of your own sessions with its subagents and forks. Later pushes leave them out."""
    if not settings.IS_HUB:
        raise HttpError(405, "DELETE is not allowed here. Use GET.")
    sessions = sessions_to_withdraw(id, source)
    forget(*sessions)
    return json_response(Withdrawn(withdrawn=[session.key for session in sessions]))
