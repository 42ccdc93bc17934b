"""The Audit view's data: for each turn, what was asked, done, checked, risked and answered."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby

from django.db.models import Q

from sessions_app.analysis.audit.kinds import Verification
from sessions_app.models import Claim, Event, Finding, Run, Session, Turn
from sessions_app.queries.evidence import claims_by_reply, verification_by_turn
from sessions_app.queries.findings import risks_by_event
from sessions_app.queries.paging import Page, decode_cursor, encode_cursor
from sessions_app.queries.scope import SessionRange, Window, WindowPosition, load_window
from sessions_app.queries.story import HIDDEN_KINDS, StoryRow, load_story_rows
from sessions_app.transcript import Kind, Status

WINDOW_SIZE = 100
# A filter for rare node types hides most events, so the window covers more of them.
WINDOW_SIZE_FOR_RARE_TYPES = 250
SKIPPED_KINDS = [kind for kind in (*HIDDEN_KINDS, Kind.CONTEXT, Kind.TODOS, Kind.TURN_END) if kind != Kind.RESULT]
# A result is shown with its call. Only a result without a call gets a node of its own.
SKIPPED_EVENTS = Q(kind__in=SKIPPED_KINDS) | Q(kind=Kind.RESULT, call__isnull=False)


class NodeType(StrEnum):
    INTENT = "intent"
    REASONING = "reasoning"
    ACTION = "action"
    VERIFICATION = "verification"
    RISK = "risk"
    GAP = "gap"
    FINAL = "final"
    UNATTACHED = "unattached"


RARE_TYPES = {NodeType.VERIFICATION, NodeType.RISK, NodeType.GAP, NodeType.UNATTACHED}
NODE_TYPE_BY_KIND: dict[str, NodeType] = {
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
class AuditNode:
    """One line of the Audit view: an event, or a run, claim, risk or gap that belongs to that event."""

    type: NodeType
    row: StoryRow
    run: Run | None = None
    claim: Claim | None = None
    finding: Finding | None = None
    lack: str = ""  # for a gap, what the turn is missing: "prompt", "answer" or "check"


@dataclass
class AuditBlock:
    """The part of one turn that lies in the window. If `turn` is None, the rows are outside any turn."""

    turn: Turn | None
    rows: list[StoryRow]
    verification: Verification | None = None  # counts only this turn's runs and edits
    unchecked_edit: int | None = None  # the call id of the turn's last edit, if no check ran after it
    nodes: list[AuditNode] = field(default_factory=list)

    @property
    def continued(self) -> bool:
        """Whether the turn started before this block's first row."""
        return bool(self.turn) and self.rows[0].event.kind != Kind.TURN

    def of(self, *types: str) -> list[AuditNode]:
        """Return the nodes that have one of these types."""
        return [node for node in self.nodes if node.type in types]


def load_audit(
    scope: SessionRange, position: WindowPosition, types: Collection[str] = ()
) -> tuple[Window[Event], list[AuditBlock]]:
    """Return a window of events, and one block for each turn in it.

    If `types` is given, only nodes of those types are kept, and blocks without any are dropped.
    """
    only_rare_types = types and set(types) <= RARE_TYPES
    size = WINDOW_SIZE_FOR_RARE_TYPES if only_rare_types else WINDOW_SIZE
    events = load_window(scope.session, scope.rows(Event).exclude(SKIPPED_EVENTS), position, size)
    _drop_partial_last_turn(events, position)

    rows = load_story_rows(scope.session, events.rows)
    id_range = (rows[0].event.pk, rows[-1].event.pk) if rows else (0, 0)
    claims = claims_by_reply(id_range)
    risks = risks_by_event(id_range)
    turns = Turn.objects.in_bulk({event.turn_id for event in events.rows} - {None})
    verifications = verification_by_turn(scope.session, turns.values())

    blocks = []
    for turn_id, turn_rows in groupby(rows, lambda row: row.event.turn_id):
        block = AuditBlock(turns.get(turn_id), list(turn_rows))
        if block.turn:
            block.verification, block.unchecked_edit = verifications[block.turn.pk]
        ends_turn = _reaches_end_of_turn(block)
        nodes = [*_event_nodes(block, claims, risks, ends_turn), *_gap_nodes(block, ends_turn)]
        block.nodes = [node for node in nodes if not types or node.type in types]
        if block.nodes or not types:
            blocks.append(block)
    return events, blocks


def list_audit_blocks(session: Session, types: Collection[str], cursor: str | None, limit: int) -> Page[AuditBlock]:
    """Return up to `limit` blocks of one window. The cursor holds the number of the event at which it starts."""
    first_number = None
    if cursor:
        first_number = min(max(decode_cursor(cursor, int)[0], 1), session.event_count + 1)
    events, blocks = load_audit(SessionRange(session), WindowPosition(at=first_number), types)
    next_number = blocks[limit].rows[0].number if len(blocks) > limit else events.following
    return Page(blocks[:limit], encode_cursor(next_number) if next_number else None)


def _drop_partial_last_turn(events: Window[Event], position: WindowPosition) -> None:
    """Move the window's last turn to the next window, unless it is the only turn or holds the selected event."""
    turn_starts = [index for index, event in enumerate(events.rows) if index and event.kind == Kind.TURN]
    if events.following and turn_starts and events.rows[turn_starts[-1]].event_number > (position.around or 0):
        events.keep(0, turn_starts[-1])


def _reaches_end_of_turn(block: AuditBlock) -> bool:
    """Return whether the block's turn has no more events to show after the block."""
    if not block.turn:
        return True
    rest_of_turn = Event.objects.filter(pk__range=(block.rows[-1].event.pk + 1, block.turn.last_id))
    return not rest_of_turn.exclude(SKIPPED_EVENTS).exists()


def _last_call_or_reply(block: AuditBlock) -> StoryRow | None:
    return next((row for row in reversed(block.rows) if row.call or row.event.kind == Kind.REPLY), None)


def _event_nodes(
    block: AuditBlock, claims: dict[int, list[Claim]], risks: dict[int, list[Finding]], ends_turn: bool
) -> Iterator[AuditNode]:
    """Yield a node for each row, followed by nodes for that row's runs, claims and risks."""
    last = _last_call_or_reply(block)
    final_answer = last if ends_turn and last and not last.call else None
    for row in block.rows:
        if row.event.kind == Kind.TURN:
            continue
        node_type = NodeType.FINAL if row is final_answer else NODE_TYPE_BY_KIND.get(row.event.kind, NodeType.ACTION)
        is_approval_without_call = row.approval and not row.approval.call_id
        is_outside_turn = not block.turn and node_type != NodeType.GAP
        yield AuditNode(NodeType.UNATTACHED if is_approval_without_call or is_outside_turn else node_type, row)
        for run in row.runs:
            yield AuditNode(NodeType.VERIFICATION, row, run=run)
        for claim in claims.get(row.event.pk, ()):
            yield AuditNode(NodeType.VERIFICATION, row, claim=claim)
        for finding in risks.get(row.event.pk, ()):
            yield AuditNode(NodeType.RISK, row, claim=finding.claim, finding=finding)


def _gap_nodes(block: AuditBlock, ends_turn: bool) -> Iterator[AuditNode]:
    """Yield a node for each thing that the turn is missing: a prompt, a final answer, or a check after its edits."""
    turn = block.turn
    if not turn:
        return
    has_prompt = turn.prompt or any(row.event.kind == Kind.PROMPT for row in block.rows)
    if not block.continued and not has_prompt:
        yield AuditNode(NodeType.GAP, block.rows[0], lack="prompt")
    if not ends_turn or turn.status == Status.RUNNING:
        return
    last = _last_call_or_reply(block)
    # A continued block without calls or replies may have its answer in the block before it.
    has_answer = not last.call if last else block.continued
    if not has_answer:
        yield AuditNode(NodeType.GAP, block.rows[-1], lack="answer")
    if block.unchecked_edit:
        edit_row = next((row for row in block.rows if row.event.pk == block.unchecked_edit), block.rows[-1])
        yield AuditNode(NodeType.GAP, edit_row, lack="check")
