"""A session as a chain of evidence: for each turn what was asked, done, proved, risked and answered."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby

from django.db.models import Q

from sessions_app.analysis.audit.kinds import Verification
from sessions_app.models import Claim, Event, Finding, Run, Turn
from sessions_app.queries.evidence import claims_by_reply, turn_proofs
from sessions_app.queries.findings import risks_by_event
from sessions_app.queries.scope import Place, Scope, Window, window
from sessions_app.queries.story import UNTOLD, Row, rows_of
from sessions_app.transcript import Kind, Status

EVENTS, EVENTS_WHEN_SIFTING = 100, 250
LEFT_OUT = [kind for kind in (*UNTOLD, Kind.CONTEXT, Kind.TODOS, Kind.TURN_END) if kind != Kind.RESULT]


class NodeType(StrEnum):
    INTENT = "intent"
    REASONING = "reasoning"
    ACTION = "action"
    VERIFICATION = "verification"
    RISK = "risk"
    GAP = "gap"
    FINAL = "final"
    UNATTACHED = "unattached"


RARE = {NodeType.VERIFICATION, NodeType.RISK, NodeType.GAP, NodeType.UNATTACHED}
TYPE_OF: dict[str, NodeType] = {
    Kind.PROMPT: NodeType.INTENT,
    Kind.REASONING: NodeType.REASONING,
    Kind.REPLY: NodeType.REASONING,
    Kind.DRAFT: NodeType.REASONING,
    Kind.ERROR: NodeType.RISK,
    Kind.NOTICE: NodeType.GAP,
    Kind.UNKNOWN: NodeType.GAP,
    Kind.RESULT: NodeType.UNATTACHED,
}


@dataclass
class Node:
    type: NodeType
    row: Row
    run: Run | None = None
    claim: Claim | None = None
    finding: Finding | None = None
    lack: str = ""  # what a turn is without: prompt, answer or check


@dataclass
class Block:
    """A turn, or as much of a long one as a window holds. Without a turn, what happened outside any."""

    turn: Turn | None
    rows: list[Row]
    verification: Verification | None = None  # of the turn alone
    unchecked_edit: int | None = None  # the call of its last edit, if no check of the turn came after that
    nodes: list[Node] = field(default_factory=list)

    @property
    def continued(self) -> bool:
        return bool(self.turn) and self.rows[0].event.kind != Kind.TURN

    def of(self, *types: str) -> list[Node]:
        return [node for node in self.nodes if node.type in types]


def audit(scope: Scope, place: Place, types: Collection[str] = ()) -> tuple[Window[Event], list[Block]]:
    """With `types`, only those nodes, and only the blocks that have any."""
    session = scope.session
    left_out = Q(kind__in=LEFT_OUT) | Q(kind=Kind.RESULT, call__isnull=False)
    events, whole = scope.rows(Event).exclude(left_out), Event.objects.exclude(left_out)
    found = window(session, events, place, EVENTS_WHEN_SIFTING if types and set(types) <= RARE else EVENTS)
    _end_with_a_turn(found, place)
    rows = rows_of(session, found.rows)
    span = (rows[0].event.pk, rows[-1].event.pk) if rows else (0, 0)
    claims, risks = claims_by_reply(span), risks_by_event(span)
    turns = Turn.objects.in_bulk({event.turn_id for event in found.rows} - {None})
    proofs = turn_proofs(session, turns.values())
    blocks = []
    for turn_id, members in groupby(rows, lambda row: row.event.turn_id):
        block = Block(turns.get(turn_id), list(members))
        if block.turn:
            block.verification, block.unchecked_edit = proofs[block.turn.pk]
        ends = not (block.turn and whole.filter(pk__range=(block.rows[-1].event.pk + 1, block.turn.last_id)).exists())
        nodes = [*_nodes(block, claims, risks, ends), *_lacks(block, ends)]
        block.nodes = [node for node in nodes if not types or node.type in types]
        blocks.append(block)
    return found, [block for block in blocks if block.nodes or not types]


def _end_with_a_turn(found: Window[Event], place: Place) -> None:
    starts = [at for at, event in enumerate(found.rows) if at and event.kind == Kind.TURN]
    if found.following and starts and found.rows[starts[-1]].event_number > (place.around or 0):
        found.keep(0, starts[-1])


def _nodes(block: Block, claims: dict[int, list[Claim]], risks: dict[int, list[Finding]], ends: bool) -> Iterator[Node]:
    spoken = [row for row in block.rows if row.call or row.event.kind == Kind.REPLY]
    final = spoken[-1] if ends and spoken and not spoken[-1].call else None
    for row in block.rows:
        kind = row.event.kind
        if kind == Kind.TURN:
            continue
        type = NodeType.FINAL if row is final else TYPE_OF.get(kind, NodeType.ACTION)
        loose = (row.approval and not row.approval.call_id) or (not block.turn and type != NodeType.GAP)
        yield Node(NodeType.UNATTACHED if loose else type, row)
        yield from (Node(NodeType.VERIFICATION, row, run=run) for run in row.runs)
        yield from (Node(NodeType.VERIFICATION, row, claim=claim) for claim in claims.get(row.event.pk, ()))
        for finding in risks.get(row.event.pk, ()):
            yield Node(NodeType.RISK, row, claim=finding.claim, finding=finding)


def _lacks(block: Block, ends: bool) -> Iterator[Node]:
    turn = block.turn
    if not turn:
        return
    if not block.continued and not turn.prompt and not any(row.event.kind == Kind.PROMPT for row in block.rows):
        yield Node(NodeType.GAP, block.rows[0], lack="prompt")
    if not ends or turn.status == Status.RUNNING:
        return
    spoken = [row for row in block.rows if row.call or row.event.kind == Kind.REPLY]
    if spoken[-1].call if spoken else not block.continued:
        yield Node(NodeType.GAP, block.rows[-1], lack="answer")
    if block.unchecked_edit:
        row = next((row for row in block.rows if row.event.pk == block.unchecked_edit), block.rows[-1])
        yield Node(NodeType.GAP, row, lack="check")
