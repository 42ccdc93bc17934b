"""The Audit view's data: for each turn, what was asked, done, checked, risked and answered."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from sessions_app.analysis.audit.kinds import Verification
from sessions_app.models import Claim, Event, Finding, Run, Session, Turn
from sessions_app.queries.audit_events import NODE_TYPE_BY_KIND, NodeType, TurnFacts, audit_events, load_turn_facts
from sessions_app.queries.findings import risks_by_event
from sessions_app.queries.paging import Page, decode_cursor, encode_cursor
from sessions_app.queries.scope import SessionRange, Window, WindowPosition, load_window
from sessions_app.queries.story import StoryRow, add_claims, load_story_rows
from sessions_app.transcript import Kind

WINDOW_SIZE = 100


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
    continued: bool = False  # an earlier window shows more of this turn
    nodes: list[AuditNode] = field(default_factory=list)

    def of(self, *types: str) -> list[AuditNode]:
        """Return the nodes that have one of these types."""
        return [node for node in self.nodes if node.type in types]


def load_audit(
    scope: SessionRange, position: WindowPosition, types: Collection[str] = ()
) -> tuple[Window[Event], list[AuditBlock]]:
    """Return a window of events, and one block for each turn in it.

    If `types` is given, the window holds only events that have a node of those types, and only those nodes are kept.
    """
    shown_events = audit_events(scope, types)
    window = load_window(scope.session, shown_events, position, WINDOW_SIZE)
    _drop_partial_last_turn(window, position)
    if not window.rows:
        return window, []

    rows = add_claims(load_story_rows(scope.session, window.rows))
    risks = risks_by_event((rows[0].event.pk, rows[-1].event.pk))
    facts_by_turn = load_turn_facts(scope.session, Turn.objects.filter(pk__in={row.event.turn_id for row in rows}))
    blocks: list[AuditBlock] = []
    for turn_id, turn_rows in groupby(rows, lambda row: row.event.turn_id):
        facts = facts_by_turn.get(turn_id or 0)
        block = AuditBlock(facts.turn if facts else None, list(turn_rows), facts.verification if facts else None)
        if facts and not blocks:
            block.continued = shown_events.filter(pk__range=(facts.turn.pk, block.rows[0].event.pk - 1)).exists()
        nodes = [*_event_nodes(block, risks, facts), *_gap_nodes(block, facts)]
        block.nodes = [node for node in nodes if not types or node.type in types]
        if block.nodes or not types:
            blocks.append(block)
    return window, blocks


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
    turn_starts = [index for index, event in enumerate(events.rows) if event.turn_id != events.rows[index - 1].turn_id]
    last_start = turn_starts[-1] if turn_starts else 0
    if events.following and last_start and events.rows[last_start].event_number > (position.around or 0):
        events.keep(0, last_start)


def _event_nodes(block: AuditBlock, risks: dict[int, list[Finding]], facts: TurnFacts | None) -> Iterator[AuditNode]:
    """Yield a node for each row, followed by nodes for that row's runs, claims and risks."""
    for row in block.rows:
        if row.event.kind == Kind.TURN:
            continue
        is_answer = facts and row.event.pk == facts.answer_id
        node_type = NodeType.FINAL if is_answer else NODE_TYPE_BY_KIND.get(row.event.kind, NodeType.ACTION)
        is_approval_without_call = row.approval and not row.approval.call_id
        is_outside_turn = not block.turn and node_type != NodeType.GAP
        yield AuditNode(NodeType.UNATTACHED if is_approval_without_call or is_outside_turn else node_type, row)
        for run in row.runs:
            yield AuditNode(NodeType.VERIFICATION, row, run=run)
        for claim in row.claims:
            yield AuditNode(NodeType.VERIFICATION, row, claim=claim)
        for finding in risks.get(row.event.pk, ()):
            yield AuditNode(NodeType.RISK, row, claim=finding.claim, finding=finding)


def _gap_nodes(block: AuditBlock, facts: TurnFacts | None) -> Iterator[AuditNode]:
    """Yield a node for each thing that the turn is missing, if the block has the row at which that is shown."""
    rows_by_id = {row.event.pk: row for row in block.rows}
    for lack, event_id in facts.gaps.items() if facts else ():
        if event_id in rows_by_id:
            yield AuditNode(NodeType.GAP, rows_by_id[event_id], lack=lack)
