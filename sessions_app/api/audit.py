"""The route for a session's audit."""

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from sessions_app.analysis.audit.kinds import Verification
from sessions_app.api.common import ListIn, respond
from sessions_app.display.audit import node_text
from sessions_app.display.links import session_url
from sessions_app.models import Session, number_of
from sessions_app.queries.audit import Block, Node, NodeType, audit
from sessions_app.queries.paging import decode_cursor, encode_cursor
from sessions_app.queries.scope import Place, Scope
from sessions_app.queries.sessions import find_session
from sessions_app.shapes.common import Items
from sessions_app.shapes.events import MOST_EVENT_TEXT

router = Router(tags=["One session"])


class NodeOut(TypedDict):
    """`state` belongs to a run or a claim. `evidence_event` is a call's result, or the run beside a claim."""

    type: NodeType
    event: int
    text: str
    status: str | None
    state: str | None
    rule: str | None
    detail: str | None
    evidence_event: int | None
    url: str


class BlockOut(TypedDict):
    """A turn. A long one goes on in blocks that are `continued`, and what lies outside any has no number."""

    turn: int | None
    continued: bool
    verification: Verification | None
    nodes: list[NodeOut]


class AuditIn(ListIn):
    type: list[NodeType] = []


@router.get("/{path:id}/audit", response=Items[BlockOut])
def audit_blocks(request: HttpRequest, id: str, given: Query[AuditIn]) -> HttpResponse:
    """A page covers a bounded stretch of the session, so it can be short, or empty, and still have a next."""
    session = find_session(id, given.source)
    at = min(max(decode_cursor(given.cursor, int)[0], 1), session.event_count + 1) if given.cursor else None
    found, blocks = audit(Scope(session), Place(at=at), given.type)
    following = blocks[given.limit].rows[0].number if len(blocks) > given.limit else found.following
    items = [_block_out(session, block) for block in blocks[: given.limit]]
    return respond({"items": items, "next_cursor": encode_cursor(following) if following else None})


def _block_out(session: Session, block: Block) -> BlockOut:
    return BlockOut(
        turn=block.turn.number if block.turn else None,
        continued=block.continued,
        verification=block.evidence.state if block.evidence else None,
        nodes=[_node_out(session, node) for node in block.nodes],
    )


def _node_out(session: Session, node: Node) -> NodeOut:
    call, claim = None if node.lack else node.row.call, node.claim
    evidence_id = claim.evidence.run.pk if claim and claim.evidence.run else call.result_id if call else None
    return NodeOut(
        type=node.type,
        event=node.row.number,
        text=node_text(session, node)[:MOST_EVENT_TEXT],
        status=call.status if call else None,
        state=claim.evidence.state if claim else (call.verdict or None) if call else None,
        rule=node.risk.rule.key if node.risk else None,
        detail=(node.risk.detail if node.risk else call.preview if call else "") or None,
        evidence_event=number_of(evidence_id) if evidence_id else None,
        url=session_url(session, "audit", e=node.row.number),
    )
