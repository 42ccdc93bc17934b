"""The conversation as rows to read."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from django.db.models import Sum

from sessions_app.analysis.audit.matching import describing_rule
from sessions_app.analysis.audit.rules import Rule, Rulebook, Sort
from sessions_app.lib.compression import unpack
from sessions_app.models import (
    LAST_NUMBER,
    Approval,
    Event,
    FileChange,
    Run,
    Session,
    Step,
    TodoSnapshot,
    ToolCall,
    Turn,
    Usage,
    number_of,
)
from sessions_app.queries.evidence import runs_by_call
from sessions_app.queries.scope import Place, Scope, Window, window
from sessions_app.transcript import CallStatus, Kind, Purpose, Status, ToolKind

ROWS = 100
MOST_PROSE = 16_000  # characters of one message; the rest is a click away
WINDOW_PROSE = 40_000
SPOKEN = (Kind.PROMPT, Kind.REPLY)
UNTOLD = (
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


@dataclass
class Row:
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
    diffstat: tuple[int, int] | None = None
    subagents: list[Session] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)


@dataclass
class Fold:
    """Rows that fold into one."""

    kind: str
    count: int
    rows: list[Row]
    rule: Rule | None = None


def row_number(event: Event) -> int:
    """The row that shows an event: a result, for instance, is part of its call's."""
    return number_of(event.call_id) if event.call_id and event.kind != Kind.APPROVAL else event.event_number


def story(
    scope: Scope,
    place: Place,
    *,
    conversation_only: bool = False,
    groups: Collection[str] = (),
    wanted: Event | None = None,
) -> tuple[Window[Event], list[Row]]:
    """`wanted` gets a row even where its kind has none."""
    events = scope.rows(Event)
    shown = events.filter(kind__in=[Kind.TURN, *SPOKEN]) if conversation_only else events.exclude(kind__in=UNTOLD)
    if groups:
        shown = shown.filter(group__in=groups)
    found = window(scope.session, shown, place, ROWS)
    if wanted and row_number(wanted) == wanted.event_number and wanted.kind in (Kind.TITLE, Kind.SETTING, Kind.RESULT):
        inside = wanted.event_number >= (place.at or 0) and wanted.event_number < (
            found.following or place.until or LAST_NUMBER
        )
        if inside and (place.around or found.first <= wanted.event_number):
            found.rows = sorted([*found.rows, wanted], key=lambda event: event.pk)
    _fit_prose(found, place)
    return found, rows_of(scope.session, found.rows)


def _fit_prose(found: Window[Event], place: Place) -> None:
    sizes = [min(len(unpack(event.body)), MOST_PROSE) if event.kind in SPOKEN else 0 for event in found.rows]
    start, stop, total = 0, len(sizes), sum(sizes)
    backwards = place.at is None and (place.until or place.tail)
    while total > WINDOW_PROSE:
        spare_after = not backwards and found.rows[stop - 1].event_number > (place.around or 0)
        start, stop = (start, stop - 1) if spare_after else (start + 1, stop)
        total = sum(sizes[start:stop])
    found.keep(start, stop)


def rows_of(session: Session, events: list[Event]) -> list[Row]:
    if not events:
        return []
    kinds, span = {event.kind for event in events}, (events[0].pk, events[-1].pk)
    turns = Turn.objects.in_bulk({event.turn_id for event in events if event.kind in (Kind.TURN, Kind.TURN_END)})
    calls = {call.pk: call for call in ToolCall.objects.filter(pk__range=span)} if Kind.CALL in kinds else {}
    approvals = {row.pk: row for row in Approval.objects.filter(pk__range=span)} if Kind.APPROVAL in kinds else {}
    todos = {row.pk: row for row in TodoSnapshot.objects.filter(pk__range=span)} if Kind.TODOS in kinds else {}
    steps = Step.objects.in_bulk({event.step_id for event in events if event.kind == Kind.REPLY})
    usages = usage_by_step(session, steps)
    stats = diffstats(list(calls.values()))
    children = subagents_by_call(session, list(calls.values()))
    runs = runs_by_call(span) if calls else {}
    rows = []
    for event in events:
        number, kind, call = event.event_number, event.kind, calls.get(event.pk)
        turn = turns.get(event.turn_id) if kind in (Kind.TURN, Kind.TURN_END) else None
        # A turn that ends well needs no line for it, and a failed one has its error.
        if kind == Kind.TURN_END and (event.label == Status.COMPLETED or (turn and turn.error)):
            continue
        row = Row(event, number, "" if call else unpack(event.body), turn=turn, call=call)
        row.undone = session.is_undone(number)
        row.inherited = number < session.own_from
        row.approval, row.todos = approvals.get(event.pk), todos.get(event.pk)
        row.diffstat, row.subagents = stats.get(event.pk), children.get(event.pk, [])
        row.runs = runs.get(event.pk, [])
        if kind == Kind.REPLY and event.step_id:
            row.step, row.usage = steps.get(event.step_id), usages.get(event.step_id)
        rows.append(row)
    return rows


def usage_by_step(session: Session, step_ids: Collection[int]) -> dict[int | None, Usage]:
    if not step_ids:
        return {}
    after = Step.objects.filter(pk__range=(max(step_ids) + 1, session.all_ids[1])).order_by("pk")
    last = after.values_list("pk", flat=True).first() or session.all_ids[1]
    usages = Usage.objects.filter(pk__range=(min(step_ids), last), step__in=step_ids, purpose=Purpose.REPLY)
    return {usage.step_id: usage for usage in usages}


def diffstats(calls: list[ToolCall]) -> dict[int, tuple[int, int]]:
    results = [call.result_id for call in calls if call.result_id and call.kind in (ToolKind.EDIT, ToolKind.WRITE)]
    if not results:
        return {}
    changes = FileChange.objects.filter(pk__range=(min(results), max(results) + 1000)).values_list("call")
    return {call: (added, removed) for call, added, removed in changes.annotate(a=Sum("added"), r=Sum("removed"))}


def subagents_by_call(session: Session, calls: list[ToolCall]) -> dict[int | None, list[Session]]:
    children: dict[int | None, list[Session]] = {}
    if any(call.kind == ToolKind.DELEGATE for call in calls):
        for child in session.children.exclude(spawned_by=None).order_by("started_at"):
            children.setdefault(child.spawned_by_id, []).append(child)
    return children


def folded(rows: list[Row], rules: Rulebook) -> Iterator[Row | Fold]:
    """Calls that one folding rule fits fold, with the reasoning between them, and so does injected context."""
    sorts: list[Rule | str] = []
    for row in rows:
        between = row.event.kind == Kind.REASONING and sorts and isinstance(sorts[-1], Rule)
        sorts.append(sorts[-1] if between else _folding_rule(row, rules) or row.event.kind)
    for sort, group in groupby(zip(sorts, rows, strict=True), itemgetter(0)):
        run = [row for _, row in group]
        calls = [(at, row.call) for at, row in enumerate(run) if row.call]
        if sort == Kind.CONTEXT and len(run) > 1:
            yield Fold(Kind.CONTEXT, len(run), run)
        elif isinstance(sort, Rule) and len(calls) >= (sort.threshold or 2):
            end, last = calls[-1]
            yield Fold(last.kind, len(calls), run[: end + 1], sort)
            yield from run[end + 1 :]
        else:
            yield from run


def _folding_rule(row: Row, rules: Rulebook) -> Rule | None:
    call = row.call
    if not call or call.status != CallStatus.OK or call.parent_id or call.writes_files or row.runs:
        return None
    described = describing_rule(rules, Sort.FOLD, call)
    return described[0] if described else None


def outline(scope: Scope, near: int, most: int = 40) -> Window[Turn]:
    turns = scope.rows(Turn).only("number", "prompt", "status")
    return window(scope.session, turns, Place(around=near), most)
