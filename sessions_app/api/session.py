"""Routes of one session. `{id}` is its id or a unique prefix, and `source` decides between agents."""

from django.http import Http404, HttpRequest, HttpResponse
from ninja import Query, Router

from sessions_app.api.common import ListIn, respond
from sessions_app.models import Approval
from sessions_app.queries.events import list_calls
from sessions_app.queries.paging import page_of
from sessions_app.queries.raw import RawLog
from sessions_app.queries.sessions import find_session
from sessions_app.serializers.common import Items
from sessions_app.serializers.events import ApprovalOut, CallOut, LineOut, approval_out, call_out, line_out
from sessions_app.serializers.sessions import SessionOut, sessions_out

router = Router(tags=["One session"])


@router.get("/{path:id}/tools", response=Items[CallOut])
def tools(request: HttpRequest, id: str, given: Query[ListIn]) -> HttpResponse:
    session = find_session(id, given.source)
    page = list_calls(session, given.cursor, given.limit)
    return respond({"items": [call_out(session, call) for call in page.items], "next_cursor": page.next_cursor})


@router.get("/{path:id}/approvals", response=Items[ApprovalOut])
def approvals(request: HttpRequest, id: str, given: Query[ListIn]) -> HttpResponse:
    page = page_of(Approval.own(find_session(id, given.source)), given.cursor, given.limit)
    return respond({"items": [approval_out(item) for item in page.items], "next_cursor": page.next_cursor})


@router.get("/{path:id}/events/{int:line}", response=LineOut)
def raw_line(request: HttpRequest, id: str, line: int, source: str | None = None) -> HttpResponse:
    """One line of the log, counted from 1."""
    if found := RawLog(find_session(id, source)).line(line):
        return respond(line_out(found))
    raise Http404(f"The log has no line {line}")


# Last, because an id may hold slashes and this would match the paths above.
@router.get("/{path:id}", response=SessionOut)
def session(request: HttpRequest, id: str, source: str | None = None) -> HttpResponse:
    return respond(sessions_out([find_session(id, source)])[0])
