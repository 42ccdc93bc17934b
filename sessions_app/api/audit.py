"""The route for a session's audit."""

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router

from sessions_app.api.common import ListIn, json_response
from sessions_app.db.rules import load_rulebook
from sessions_app.queries.audit import list_audit_blocks
from sessions_app.queries.audit_events import NodeType
from sessions_app.queries.sessions import find_session
from sessions_app.serializers.audit import BlockOut, block_out
from sessions_app.serializers.common import Items, page_out

router = Router(tags=["One session"])


class AuditIn(ListIn):
    type: list[NodeType] = []


@router.get("/{path:id}/audit", response=Items[BlockOut])
def audit_blocks(request: HttpRequest, id: str, params: Query[AuditIn]) -> HttpResponse:
    """Each page covers a limited number of events, so a page can be short or empty and still have a next one."""
    session = find_session(id, params.source)
    page = list_audit_blocks(session, params.type, params.cursor, params.limit)
    rules = load_rulebook()
    return json_response(page_out(page, lambda block: block_out(session, block, rules)))
