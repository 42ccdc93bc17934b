"""The JSON for a session's audit."""

from typing_extensions import TypedDict

from sessions_app.analysis.audit.kinds import Check, Verification, worst
from sessions_app.analysis.audit.rules import Rulebook
from sessions_app.formatting.audit import node_text
from sessions_app.formatting.links import permanent_url
from sessions_app.models import Run, Session, ToolCall, event_number_of
from sessions_app.queries.audit import AuditBlock, AuditNode
from sessions_app.queries.audit_events import NodeType
from sessions_app.serializers.events import MAX_EVENT_TEXT_LENGTH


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
    """One turn. A long turn has further blocks with `continued` set. `turn` is null for events outside any turn."""

    turn: int | None
    continued: bool
    verification: Verification | None
    nodes: list[NodeOut]


def block_out(session: Session, block: AuditBlock, rules: Rulebook) -> BlockOut:
    return BlockOut(
        turn=block.turn.number if block.turn else None,
        continued=block.continued,
        verification=block.verification,
        nodes=[_node_out(session, node, rules) for node in block.nodes],
    )


def _node_out(session: Session, node: AuditNode, rules: Rulebook) -> NodeOut:
    call = None if node.lack else node.row.call  # a gap is only placed at a row, and is not about that row's call
    run = node.claim.run if node.claim else node.run
    check_source = node.claim or run
    evidence_id = _evidence_id(node, call, run)
    return NodeOut(
        type=node.type,
        event=node.row.number,
        text=node_text(session, node, rules)[:MAX_EVENT_TEXT_LENGTH],
        status=call.status if call else None,
        state=_state(node, call, run),
        rule=node.finding.rule if node.finding else None,
        detail=_detail(node, call, run) or None,
        check=Check(check_source.kind) if check_source and check_source.kind else None,
        passed=run.passed if run else None,
        failed=run.failed if run else None,
        evidence_event=event_number_of(evidence_id) if evidence_id else None,
        evidence_session=run.session.key if run and run.session_id != session.pk else None,
        url=permanent_url(session, node.row.number, "audit"),
    )


def _state(node: AuditNode, call: ToolCall | None, run: Run | None) -> str | None:
    """Return the state of the node's claim, or the verdict of its run, or the worst verdict of its call's runs."""
    if node.claim:
        return node.claim.state
    if run:
        return worst([run.verdict])
    if call and node.row.runs:
        return worst(call_run.verdict for call_run in node.row.runs)
    return None


def _detail(node: AuditNode, call: ToolCall | None, run: Run | None) -> str:
    """Return the finding's detail, or the run's summary, or the preview of the call's output."""
    if node.finding:
        return node.finding.detail
    if run and run.summary:
        return run.summary
    return call.preview if call else ""


def _evidence_id(node: AuditNode, call: ToolCall | None, run: Run | None) -> int | None:
    """Return the id of the event that backs the node: for a claim the run's call, and otherwise the output."""
    if run:
        return run.call_id if node.claim else run.event_id
    return call.result_id if call else None
