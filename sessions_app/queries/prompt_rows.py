"""What came of each prompt of a session: its answer, changed files, checks, time and cost.

A turn that starts without a prompt, such as one that a subagent's report wakes, counts for the prompt before it.
"""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Greatest, Least

from sessions_app.analysis.audit.evidence import Proof
from sessions_app.analysis.audit.kinds import Check
from sessions_app.analysis.cost.totals import Cost
from sessions_app.db.audit_history import Family, load_families
from sessions_app.lib.file_identity import file_key
from sessions_app.lib.sums import sum_known
from sessions_app.models import Event, FileChange, IdRange, Session, ToolCall, Turn, event_number_of
from sessions_app.queries.costs import range_cost, total_cost
from sessions_app.queries.events import text_of
from sessions_app.queries.evidence import range_evidence
from sessions_app.queries.files import changes, shown_path
from sessions_app.queries.findings import problem_event_ids
from sessions_app.queries.git import GitWork, git_work_of_family
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.sessions import turn_status
from sessions_app.queries.spans import time_split
from sessions_app.queries.turn_costs import costs_by_turn
from sessions_app.transcript import CallStatus, Kind, Status

BATCH_SIZE = 100


class PromptSpan(NamedTuple):
    """The ids of the first and the last event that belong to one prompt."""

    first_id: int
    last_id: int


@dataclass
class FileTotal:
    path: str
    added: int = 0
    removed: int = 0


@dataclass
class PromptRow:
    """One prompt, with all that was done until the next one. Files, checks and cost include its subagents'."""

    span: PromptSpan
    turns: list[Turn] = field(default_factory=list)
    prompts: list[Event] = field(default_factory=list)  # more than one if the user typed while the agent worked
    reply: Event | None = None  # the last one
    worked_after_reply: bool = False
    open_call: ToolCall | None = None  # the last call, if the turn did not complete and the call has no result
    status: str = ""  # of the last turn; blank if that ends after the time range
    error: str = ""
    undone: bool = False
    files: dict[str, FileTotal] = field(default_factory=dict)  # by `file_key`
    checks: dict[Check, Proof] = field(default_factory=dict)  # only the kinds that ran
    edited_code: bool = False
    problems: int = 0
    subagents: list[Session] = field(default_factory=list)
    git: GitWork = field(default_factory=GitWork)
    working_ms: int | None = None
    cost: Cost = field(default_factory=Cost)

    @property
    def turn(self) -> Turn:
        return self.turns[0]

    @property
    def event_number(self) -> int:
        """The event at which the Story shows the request."""
        return (self.prompts[0] if self.prompts else self.turn).event_number

    @property
    def is_answered(self) -> bool:
        """Whether `reply` is a final answer, and not a remark on the way to one."""
        return bool(self.reply) and not self.worked_after_reply and self.status == Status.COMPLETED

    @property
    def is_unchecked(self) -> bool:
        """Whether the agent finished with code changed and no check seen."""
        return self.edited_code and not self.checks and self.status == Status.COMPLETED

    @property
    def tool_calls(self) -> int:
        return sum(turn.tool_calls or 0 for turn in self.turns)

    @property
    def largest_files(self) -> list[FileTotal]:
        """The files, those with the most changed lines first."""
        return sorted(self.files.values(), key=lambda file: -file.added - file.removed)

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files.values())

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files.values())


def prompt_spans(scope: SessionRange) -> list[PromptSpan]:
    """Return the span of every prompt whose work overlaps the time range. It reads only ids, to stay cheap."""
    session = scope.session
    turns = Turn.own(session)
    # A prompt that is only a picture gives its turn no text.
    prompted_turns = Event.own(session).filter(kind=Kind.PROMPT).values("turn")
    starts = turns.filter(~Q(prompt="") | Q(pk__in=prompted_turns) | Q(pk__in=turns.values("pk")[:1]))
    first_ids = list(starts.values_list("pk", flat=True))
    last_ids = [*(next_id - 1 for next_id in first_ids[1:]), session.own_ids[1]]
    spans = list(map(PromptSpan, first_ids, last_ids))
    if not scope.ranged:
        return spans
    indexes = {bisect_right(first_ids, pk) - 1 for pk in scope.rows(Turn).values_list("pk", flat=True)}
    return [spans[index] for index in sorted(indexes)]


def load_prompt_rows(scope: SessionRange, spans: list[PromptSpan]) -> list[PromptRow]:
    """Load a row for each span. The spans must follow each other, because all that lies between them is read.

    A time range cuts off the work outside it, but each row keeps its request.
    """
    if not spans:
        return []
    rows = _Rows(scope, spans)
    (family,) = load_families([scope.session])
    _add_turns(rows)
    _add_time_and_cost(rows)
    _add_subagents(rows, family)
    _add_files(rows)
    for prompt in Event.objects.filter(pk__range=rows.all_ids, kind=Kind.PROMPT).order_by("pk"):
        rows.at(prompt.pk).prompts.append(prompt)
    for event_id in problem_event_ids(rows.ids):
        rows.at(event_id).problems += 1
    git_work = git_work_of_family(family).during(scope)
    for row in rows.items:
        row.git = git_work.between(*map(event_number_of, row.span))
        row.undone = scope.session.is_undone(event_number_of(row.span.first_id))
        row.checks, row.edited_code = range_evidence(family, _overlap(row.span, rows.ids))
    return rows.items


def iter_prompt_rows(session: Session) -> Iterator[PromptRow]:
    """Yield all rows of a session. They are loaded in batches, so that a long session is never in memory at once."""
    scope = SessionRange(session)
    spans = prompt_spans(scope)
    for start in range(0, len(spans), BATCH_SIZE):
        yield from load_prompt_rows(scope, spans[start : start + BATCH_SIZE])


class _Rows:
    """The rows that are being loaded, found by the id of any of their events."""

    def __init__(self, scope: SessionRange, spans: list[PromptSpan]) -> None:
        self.scope = scope
        self.session = scope.session
        self.items = [PromptRow(span) for span in spans]
        self.all_ids: IdRange = (spans[0].first_id, spans[-1].last_id)
        self.ids = self.all_ids  # only those in the time range
        if scope.ranged:
            ids_in_range = scope.rows(Event).values_list("pk", flat=True)
            self.ids = _overlap(self.all_ids, (ids_in_range.first() or 0, ids_in_range.last() or 0))

    def at(self, event_id: int) -> PromptRow:
        return self.items[bisect_right(self.items, event_id, key=lambda row: row.span.first_id) - 1]


def _overlap(one: IdRange, other: IdRange) -> IdRange:
    return max(one[0], other[0]), min(one[1], other[1])


def _last_in_turn(kind: Kind, ids: IdRange) -> Subquery:
    first_id, last_id = Greatest(OuterRef("pk"), ids[0]), Least(OuterRef("last_id"), ids[1])
    events = Event.objects.filter(kind=kind, pk__gte=first_id, pk__lte=last_id)
    return Subquery(events.order_by("-pk").values("pk")[:1])


def _add_turns(rows: _Rows) -> None:
    """Give each row its turns, its last reply, and how it ended."""
    turns = Turn.objects.filter(pk__range=rows.all_ids).order_by("pk")
    last_ids = {"reply_id": _last_in_turn(Kind.REPLY, rows.ids), "call_id": _last_in_turn(Kind.CALL, rows.ids)}
    reply_ids: dict[PromptSpan, int] = {}
    unfinished_call_ids = []
    for turn in turns.annotate(**last_ids):
        row = rows.at(turn.pk)
        row.turns.append(turn)
        ends_in_range = turn.last_id <= rows.ids[1]
        row.status, row.error = (turn_status(rows.session, turn), turn.error) if ends_in_range else ("", "")
        reply_id, call_id = (vars(turn)[name] or 0 for name in last_ids)
        if reply_id:
            reply_ids[row.span] = reply_id
        if reply_id or call_id:
            row.worked_after_reply = call_id > reply_id
        if call_id > reply_id and row.status not in ("", Status.COMPLETED):
            unfinished_call_ids.append(call_id)
    for row in rows.items:
        if row.status == Status.FAILED and not row.error:
            row.error = _last_error(row.turns[-1])
    for reply in Event.objects.filter(pk__in=reply_ids.values()):
        rows.at(reply.pk).reply = reply
    for call in ToolCall.objects.filter(pk__in=unfinished_call_ids, status=CallStatus.NO_RESULT):
        rows.at(call.pk).open_call = call


def _last_error(turn: Turn) -> str:
    """Some logs give the reason for a failure as an event of its own, before the end of the turn."""
    error = Event.objects.filter(pk__range=(turn.pk, turn.last_id), kind=Kind.ERROR).last()
    return text_of(error) if error else ""


def _add_time_and_cost(rows: _Rows) -> None:
    scope = rows.scope
    costs = costs_by_turn(rows.session, [turn for row in rows.items for turn in row.turns])
    for row in rows.items:
        last_turn = row.turns[-1]
        if row.turn.pk < rows.ids[0] or last_turn.last_id > rows.ids[1]:
            start = max(filter(None, (scope.start, row.turn.started_at)), default=None)
            end = min(filter(None, (scope.end, last_turn.ended_at)), default=None)
            part_in_range = SessionRange(rows.session, start, end)
            row.working_ms, row.cost = time_split(part_in_range).working_ms, range_cost(part_in_range)
            continue
        row.working_ms = sum_known([turn.working_ms for turn in row.turns])
        for turn in row.turns:
            row.cost.include(costs[turn.pk])


def _add_subagents(rows: _Rows, family: Family) -> None:
    """Give each subagent, with those below it, to the row whose call started it."""
    row_by_session_id: dict[int, PromptRow] = {}
    for subagent in family.subagents:
        # As in the audit, a subagent whose starting call is unknown counts for the end of the session.
        call_id = subagent.session.spawned_by_id or rows.session.all_ids[1]
        if rows.ids[0] <= call_id <= rows.ids[1]:
            row_by_session_id |= {member.pk: rows.at(call_id) for member in subagent.members()}
    for member in Session.objects.filter(pk__in=row_by_session_id).order_by("started_at"):
        row_by_session_id[member.pk].subagents.append(member)
    for row in rows.items:
        if row.subagents:
            row.cost.include(total_cost(*row.subagents))


def _add_files(rows: _Rows) -> None:
    session = rows.session
    own_changes = changes(SessionRange(session)).filter(pk__range=rows.ids)
    for change in own_changes:
        _add_change(rows.at(change.pk), change, session, session)
    for row in rows.items:
        for subagent in (subagent for subagent in row.subagents if subagent.changed_files):
            for change in changes(SessionRange(subagent)):
                _add_change(row, change, subagent, session)


def _add_change(row: PromptRow, change: FileChange, changed_in: Session, parent: Session) -> None:
    key = file_key(change.path, changed_in.cwd or parent.cwd)
    if key not in row.files:
        row.files[key] = FileTotal(shown_path(change.path, changed_in, parent))
    row.files[key].added += change.added
    row.files[key].removed += change.removed
