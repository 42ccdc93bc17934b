"""The rows of the Story view: events, each with the turn, call, approval or usage that it shows."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.db.models import Q, Sum

from sessions_app.analysis.audit.matching import describing_rule
from sessions_app.analysis.audit.rules import Rule, Rulebook, RuleType
from sessions_app.lib.compression import unpack_text
from sessions_app.models import (
    MAX_EVENT_NUMBER,
    Approval,
    Claim,
    DerivedRow,
    Event,
    FileChange,
    Run,
    Session,
    Step,
    TodoSnapshot,
    ToolCall,
    Turn,
    Usage,
    event_number_of,
)
from sessions_app.queries.bounds import end_of_file_changes, end_of_step
from sessions_app.queries.evidence import claims_by_reply, runs_by_call
from sessions_app.queries.scope import SessionRange, Window, WindowPosition, load_window
from sessions_app.transcript import CallStatus, Kind, Purpose, Status, ToolKind

WINDOW_SIZE = 100
MAX_MESSAGE_CHARACTERS = 16_000  # the page loads the rest of a longer message on a click
MAX_WINDOW_CHARACTERS = 40_000
MESSAGE_KINDS = (Kind.PROMPT, Kind.REPLY)
TURN_KINDS = (Kind.TURN, Kind.TURN_END)
# These events get no row. They are bookkeeping, or they are shown inside the row of their call.
HIDDEN_KINDS = (
    Kind.NOTE,
    Kind.TITLE,
    Kind.SETTING,
    Kind.STEP,
    Kind.STEP_END,
    Kind.USAGE,
    Kind.RESULT,
    Kind.CHANGE,
    Kind.DECISION,
)
KINDS_SHOWN_WHEN_SELECTED = (Kind.TITLE, Kind.SETTING, Kind.RESULT)
# The kinds of Fold, besides injected context and the kinds of tool.
BY_SUBAGENT = "by_subagent"
REPEATED = "repeated"


@dataclass
class StoryRow:
    """An event with the related rows that are shown with it. Which of them are set depends on the event's kind."""

    event: Event
    number: int
    text: str = ""
    undone: bool = False
    inherited: bool = False
    turn: Turn | None = None
    call: ToolCall | None = None
    approval: Approval | None = None
    todos: TodoSnapshot | None = None
    step: Step | None = None
    usage: Usage | None = None
    diffstat: tuple[int, int] | None = None  # lines added and removed
    subagents: list[Session] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)  # set by `add_claims`
    is_answer: bool = False  # the reply that completed its turn
    is_script: bool = False  # a call whose code made other calls
    is_nested: bool = False  # it is shown below the call that made it
    delegation: ToolCall | None = None  # for a subagent's call in its parent's log, the call that started it
    names_subagent: bool = False  # the first of a subagent's rows, if the call that started it is not shown
    repeats: int = 1  # how many events the row stands for

    @property
    def by_subagent(self) -> bool:
        return self.delegation is not None

    @property
    def is_encrypted(self) -> bool:
        return self.event.kind == Kind.REASONING and not self.text


@dataclass
class Fold:
    """Consecutive rows that are shown collapsed into one line."""

    kind: str
    count: int
    rows: list[StoryRow]
    rule: Rule | None = None


class RepeatedCall(NamedTuple):
    """What repeats of one call have in common, such as the polls of a running command."""

    name: str
    subject: str


FoldKey = Rule | RepeatedCall | ToolCall | str  # a ToolCall is the one that started a subagent


def row_number(event: Event) -> int:
    """Return the number of the row that shows the event. For example, a result is shown in its call's row."""
    return event_number_of(event.call_id) if event.call_id and event.kind != Kind.APPROVAL else event.event_number


def load_story(
    scope: SessionRange,
    position: WindowPosition,
    *,
    conversation_only: bool = False,
    groups: Collection[str] = (),
    wanted: Event | None = None,
) -> tuple[Window[Event], list[StoryRow]]:
    """Return a window of events and their rows. `wanted` is the selected event, which may get a row though hidden."""
    shown_kinds = Q(kind__in=[*TURN_KINDS, *MESSAGE_KINDS]) if conversation_only else ~Q(kind__in=HIDDEN_KINDS)
    events = scope.rows(Event).filter(shown_kinds)
    if groups:
        events = events.filter(group__in=groups)
    shown = load_window(scope.session, events, position, WINDOW_SIZE)
    if wanted and _needs_extra_row(wanted, shown, position):
        shown.rows = sorted([*shown.rows, wanted], key=lambda event: event.pk)
    trim_to_text_limit(shown, position, MESSAGE_KINDS)
    return shown, add_claims(load_story_rows(scope.session, shown.rows))


def add_claims(rows: list[StoryRow]) -> list[StoryRow]:
    """Give each reply its claims from the stored audit, and return the rows."""
    replies = [row for row in rows if row.event.kind == Kind.REPLY]
    claims = claims_by_reply((replies[0].event.pk, replies[-1].event.pk)) if replies else {}
    for row in replies:
        row.claims = claims.get(row.event.pk, [])
    return rows


def _needs_extra_row(selected: Event, shown: Window[Event], position: WindowPosition) -> bool:
    """Return whether the selected event lies in the window and no row would show it."""
    number = selected.event_number
    if selected.kind not in KINDS_SHOWN_WHEN_SELECTED or row_number(selected) != number:
        return False
    window_end = shown.following or position.until or MAX_EVENT_NUMBER
    if not (position.at or 0) <= number < window_end:
        return False
    return bool(position.around) or shown.first <= number


def trim_to_text_limit(shown: Window[Event], position: WindowPosition, kinds: Collection[str]) -> None:
    """Drop rows until the texts of these kinds fit MAX_WINDOW_CHARACTERS. Rows after the selected one go first."""
    sizes = [
        min(len(unpack_text(event.body)), MAX_MESSAGE_CHARACTERS) if event.kind in kinds else 0 for event in shown.rows
    ]
    start, stop = 0, len(sizes)
    while sum(sizes[start:stop]) > MAX_WINDOW_CHARACTERS:
        last_is_after_selection = shown.rows[stop - 1].event_number > (position.around or 0)
        if last_is_after_selection and not position.fills_backwards:
            stop -= 1
        else:
            start += 1
    shown.keep(start, stop)


def load_story_rows(session: Session, events: list[Event]) -> list[StoryRow]:
    """Make a row for each event, and load what the rows show in a fixed number of queries. `events` is in order."""
    if not events:
        return []
    turns = Turn.objects.in_bulk({event.turn_id for event in events if event.kind in TURN_KINDS})
    calls = _rows_for_kind(ToolCall, Kind.CALL, events)
    approvals = _rows_for_kind(Approval, Kind.APPROVAL, events)
    todos = _rows_for_kind(TodoSnapshot, Kind.TODOS, events)
    steps = Step.objects.in_bulk({event.step_id for event in events if event.kind == Kind.REPLY})
    usages = usage_by_step(session, steps)
    line_counts = diffstats(list(calls.values()))
    subagents = subagents_by_call(session, list(calls.values()))
    runs = runs_by_call((events[0].pk, events[-1].pk)) if calls else {}
    delegations = _delegations(calls)
    rows: list[StoryRow] = []
    for event in events:
        turn = turns.get(event.turn_id) if event.kind in TURN_KINDS else None
        # The end of a completed turn needs no row, and a failed turn already has a row for its error.
        if event.kind == Kind.TURN_END and (event.label == Status.COMPLETED or (turn and turn.error)):
            if event.label == Status.COMPLETED and rows and rows[-1].event.kind == Kind.REPLY:
                rows[-1].is_answer = True
            continue
        row = StoryRow(
            event=event,
            number=event.event_number,
            text="" if event.pk in calls else unpack_text(event.body),
            undone=session.is_undone(event.event_number),
            inherited=event.event_number < session.own_from,
            turn=turn,
            call=calls.get(event.pk),
            approval=approvals.get(event.pk),
            todos=todos.get(event.pk),
            diffstat=line_counts.get(event.pk),
            subagents=subagents.get(event.pk, []),
            runs=runs.get(event.pk, []),
        )
        if event.kind == Kind.REPLY and event.step_id:
            row.step = steps.get(event.step_id)
            row.usage = usages.get(event.step_id)
        if row.call:
            row.is_nested = row.call.parent_id is not None
            row.delegation = delegations.get(row.call.parent_id)
            for run in row.runs:
                run.call = row.call
        rows.append(row)
    return rows


def _delegations(calls: dict[int, ToolCall]) -> dict[int | None, ToolCall]:
    """Return, by id, the calls that started the subagents which made any of these calls."""
    parent_ids = {call.parent_id for call in calls.values()} - {None}
    return {call.pk: call for call in ToolCall.objects.filter(pk__in=parent_ids, kind=ToolKind.DELEGATE)}


def _rows_for_kind(model: type[DerivedRow], kind: Kind, events: list[Event]) -> dict[int, DerivedRow]:
    """Load a table's rows for the events of this kind, by id. No query runs if there are none."""
    return model._default_manager.in_bulk([event.pk for event in events if event.kind == kind])


def usage_by_step(session: Session, step_ids: Collection[int]) -> dict[int | None, Usage]:
    """Return the tokens of each step's reply, by step id. Failed attempts are left out."""
    if not step_ids:
        return {}
    id_range = min(step_ids), min(end_of_step(max(step_ids)), session.all_ids[1])
    usages = Usage.objects.filter(pk__range=id_range, step__in=step_ids, purpose=Purpose.REPLY)
    return {usage.step_id: usage for usage in usages}


def diffstats(calls: list[ToolCall]) -> dict[int, tuple[int, int]]:
    """Return the lines that each edit or write added and removed, by call id."""
    result_ids = [call.result_id for call in calls if call.result_id and call.kind in (ToolKind.EDIT, ToolKind.WRITE)]
    if not result_ids:
        return {}
    changes = FileChange.objects.filter(pk__range=(min(result_ids), end_of_file_changes(max(result_ids))))
    sums = changes.values_list("call").annotate(lines_added=Sum("added"), lines_removed=Sum("removed"))
    return {call_id: (added, removed) for call_id, added, removed in sums}


def subagents_by_call(session: Session, calls: list[ToolCall]) -> dict[int | None, list[Session]]:
    """Return the session's subagents by the id of the call that started them. Empty if none of `calls` delegates."""
    by_call: dict[int | None, list[Session]] = {}
    if any(call.kind == ToolKind.DELEGATE for call in calls):
        for child in session.children.exclude(spawned_by=None).order_by("started_at"):
            by_call.setdefault(child.spawned_by_id, []).append(child)
    return by_call


def fold_rows(rows: list[StoryRow], rules: Rulebook) -> Iterator[StoryRow | Fold]:
    """Yield the rows, with runs of similar rows collapsed into a Fold.

    Such a run is injected context, a subagent's calls, one call that was repeated, or calls that match the same
    folding rule together with the reasoning between them.
    """
    for key, keyed_rows in groupby(zip(_fold_keys(rows, rules), rows, strict=True), itemgetter(0)):
        group = [row for _key, row in keyed_rows]
        calls = [(index, row.call) for index, row in enumerate(group) if row.call]
        if key == Kind.CONTEXT and len(group) > 1:
            yield Fold(Kind.CONTEXT, len(group), group)
        elif isinstance(key, ToolCall) and len(group) > 1:
            yield Fold(BY_SUBAGENT, len(group), group)
        elif isinstance(key, RepeatedCall) and len(group) > 1:
            yield Fold(REPEATED, len(group), group)
        elif isinstance(key, Rule) and len(calls) >= (key.threshold or 2):
            last_index, last_call = calls[-1]
            yield Fold(last_call.kind, len(calls), group[: last_index + 1], key)
            yield from group[last_index + 1 :]  # reasoning after the last call stays visible
        else:
            yield from group


def _fold_keys(rows: list[StoryRow], rules: Rulebook) -> list[FoldKey]:
    """Return what each row can be folded by, or else its kind. Reasoning after a call gets that call's rule."""
    keys: list[FoldKey] = []
    for row in rows:
        if row.event.kind == Kind.REASONING and keys and isinstance(keys[-1], Rule):
            keys.append(keys[-1])
        else:
            keys.append(_call_fold_key(row, rules) or row.event.kind)
    return keys


def _call_fold_key(row: StoryRow, rules: Rulebook) -> FoldKey | None:
    """Return what the row's call can be folded by. Calls that failed, write, check or delegate never fold."""
    call = row.call
    if not call or call.status != CallStatus.OK or call.writes_files or row.runs or row.is_script:
        return None
    if row.by_subagent:
        return None if call.kind in (ToolKind.EDIT, ToolKind.WRITE, ToolKind.DELEGATE) else row.delegation
    if row.is_nested:
        return None
    if match := describing_rule(rules, RuleType.FOLD, call):
        return match[0]
    return RepeatedCall(call.name, call.subject) if call.kind == ToolKind.OTHER else None


def load_outline(scope: SessionRange, position: WindowPosition, size: int = 40) -> Window[Turn]:
    """Return a window of turns for the Story's list of turns."""
    turns = scope.rows(Turn).only("number", "prompt", "status")
    return load_window(scope.session, turns, position, size)
