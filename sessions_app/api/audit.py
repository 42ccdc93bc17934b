"""The route for a session's audit."""

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from typing_extensions import TypedDict

from sessions_app.analysis.audit.kinds import Check, Verification, worst
from sessions_app.analysis.audit.rules import Rulebook
from sessions_app.api.common import ListIn, respond
from sessions_app.db.rules import load_rulebook
from sessions_app.formatting.audit import node_text
from sessions_app.formatting.links import session_url
from sessions_app.models import Session, number_of
from sessions_app.queries.audit import Block, Node, NodeType, audit
from sessions_app.queries.paging import decode_cursor, encode_cursor
from sessions_app.queries.scope import Place, Scope
from sessions_app.queries.sessions import find_session
from sessions_app.serializers.common import Items
from sessions_app.serializers.events import MOST_EVENT_TEXT

router = Router(tags=["One session"])


class NodeOut(TypedDict):
    """`state` belongs to a run or a claim. `evidence_event` is a call's result, or the run beside a claim.

    `evidence_session` is given where that run is a subagent's.
    """

    type: NodeType
    event: int
    text: str
    status: str | None
    state: str | None
    rule: str | None
    detail: str | None
    check: Check | None
    passed: int | None
    failed: int | None
    evidence_event: int | None
    evidence_session: str | None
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
    rules = load_rulebook()
    items = [_block_out(session, block, rules) for block in blocks[: given.limit]]
    return respond({"items": items, "next_cursor": encode_cursor(following) if following else None})


def _block_out(session: Session, block: Block, rules: Rulebook) -> BlockOut:
    return BlockOut(
        turn=block.turn.number if block.turn else None,
        continued=block.continued,
        verification=block.verification,
        nodes=[_node_out(session, node, rules) for node in block.nodes],
    )


def _node_out(session: Session, node: Node, rules: Rulebook) -> NodeOut:
    call, claim = None if node.lack else node.row.call, node.claim
    run = claim.run if claim else node.run
    runs = [run] if run else node.row.runs if call else []
    check = claim.kind if claim else run.kind if run else None
    evidence_id = (run.call_id if claim else run.event_id) if run else call.result_id if call else None
    detail = node.finding.detail if node.finding else run.summary if run else ""
    return NodeOut(
        type=node.type,
        event=node.row.number,
        text=node_text(session, node, rules)[:MOST_EVENT_TEXT],
        status=call.status if call else None,
        state=claim.state if claim else worst(run.verdict for run in runs) if runs else None,
        rule=node.finding.rule if node.finding else None,
        detail=detail or (call.preview if call and not node.finding else "") or None,
        check=Check(check) if check else None,
        passed=run.passed if run else None,
        failed=run.failed if run else None,
        evidence_event=number_of(evidence_id) if evidence_id else None,
        evidence_session=run.session.key if run and run.session_id != session.pk else None,
        url=session_url(session, "audit", e=node.row.number),
    )
