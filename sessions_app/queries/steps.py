"""Views that go step by step: flow, reasoning, approvals and todos."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count, F, Max, QuerySet, Sum

from sessions_app.models import Approval, Event, Session, Step, TodoSnapshot, ToolCall, Turn
from sessions_app.queries.events import text_of
from sessions_app.queries.scope import Scope
from sessions_app.queries.story import Row, rows_of
from sessions_app.transcript import Kind


def step_names(step_ids: Iterable[int | None]) -> dict[int | None, str]:
    steps = Step.objects.filter(pk__in=set(step_ids) - {None}).values_list("pk", "turn__number", "number")
    return {pk: f"T{turn} S{step}" for pk, turn, step in steps}


@dataclass
class Stage:
    """Calls that ran side by side."""

    turn: Turn | None  # where it is the first of its turn
    name: str
    calls: list[ToolCall]


def flow(calls: list[ToolCall]) -> tuple[list[Stage], dict[int | None, list[ToolCall]]]:
    """The stages, and nested calls by the call that made them."""
    if not calls:
        return [], {}
    turns, names = Turn.objects.in_bulk({call.turn_id for call in calls}), step_names(call.step_id for call in calls)
    stages: list[Stage] = []
    for before, call in zip([None, *calls], calls, strict=False):
        if before and _side_by_side(stages[-1].calls, call):
            stages[-1].calls.append(call)
        else:
            turn = None if before and before.turn_id == call.turn_id else turns.get(call.turn_id)
            stages.append(Stage(turn, names.get(call.step_id, ""), [call]))
    nested: dict[int | None, list[ToolCall]] = {}
    last = max(call.result_id or call.pk + 1000 for call in calls)
    for call in ToolCall.objects.filter(pk__range=(calls[0].pk, last), parent__isnull=False).order_by("pk")[:200]:
        nested.setdefault(call.parent_id, []).append(call)
    return stages, nested


def _side_by_side(stage: list[ToolCall], call: ToolCall) -> bool:
    return call.step_id == stage[0].step_id and any(not other.result_id or other.result_id > call.pk for other in stage)


@dataclass
class Thought:
    event: Event
    text: str
    name: str
    then: list[ToolCall]
    replied: bool


def reasoning_events(scope: Scope) -> QuerySet[Event]:
    return scope.rows(Event).filter(kind=Kind.REASONING)


def thoughts(session: Session, events: list[Event]) -> list[Thought]:
    """Each with what the model did next in the same step."""
    if not events:
        return []
    step_ids = {event.step_id for event in events}
    ids, names = (events[0].pk, min(events[-1].pk + 500, session.all_ids[1])), step_names(step_ids)
    calls: dict[int | None, list[ToolCall]] = {}
    for call in ToolCall.objects.filter(pk__range=ids, step__in=step_ids - {None}, parent=None).order_by("pk"):
        calls.setdefault(call.step_id, []).append(call)
    replies = set(Event.objects.filter(pk__range=ids, kind=Kind.REPLY).values_list("step", flat=True))
    return [
        Thought(
            event, text_of(event), names.get(event.step_id, ""), calls.get(event.step_id, []), event.step_id in replies
        )
        for event in events
    ]


def approval_totals(scope: Scope) -> tuple[dict[str, int], int, int]:
    """How many had each outcome, the whole wait, and the longest."""
    wait = F("decided_at") - F("asked_at")
    groups = scope.rows(Approval).values_list("outcome").order_by("outcome")
    rows = list(groups.annotate(count=Count("pk"), total=Sum(wait), longest=Max(wait)))
    return {row[0]: row[1] for row in rows}, sum(row[2] or 0 for row in rows), max([0, *(row[3] or 0 for row in rows)])


def what_followed(session: Session, approvals: list[Approval]) -> dict[int, Row]:
    """For each approval, the agent's next call or reply once the call had its answer."""
    if not approvals:
        return {}
    after = {a.pk: (a.call and a.call.result_id) or a.pk for a in approvals}
    ids = min(after.values()), min(max(after.values()) + 200, session.all_ids[1])
    moves = sorted(Event.objects.filter(pk__range=ids, kind__in=(Kind.CALL, Kind.REPLY)).values_list("pk", flat=True))
    chosen = {pk: moves[at] for pk, end in after.items() if (at := bisect_right(moves, end)) < len(moves)}
    rows = {
        row.event.pk: row for row in rows_of(session, list(Event.objects.filter(pk__in=chosen.values()).order_by("pk")))
    }
    return {pk: rows[move] for pk, move in chosen.items()}


class TodoChange(NamedTuple):
    content: str
    before: str | None  # None: it was added
    after: str | None  # None: it was removed


@dataclass
class Snapshot:
    event: Event
    name: str
    items: dict[tuple[str, int], str]  # by content and, since tasks have no ids, by which repeat of it
    changes: list[TodoChange] = field(default_factory=list)

    @property
    def completed(self) -> int:
        return sum(status == "completed" for status in self.items.values())


def todo_events(scope: Scope) -> QuerySet[Event]:
    return scope.rows(Event).filter(kind=Kind.TODOS)


def snapshots(session: Session, events: list[Event]) -> list[Snapshot]:
    if not events:
        return []
    stored, names = TodoSnapshot.objects.in_bulk([event.pk for event in events]), step_names(e.step_id for e in events)
    previous = _tasks(TodoSnapshot.own(session).filter(pk__lt=events[0].pk).last())
    found = []
    for event in events:
        items = _tasks(stored[event.pk])
        keys = dict.fromkeys([*items, *previous])
        changes = [TodoChange(key[0], previous.get(key), items.get(key)) for key in keys]
        found.append(Snapshot(event, names.get(event.step_id, ""), items, [c for c in changes if c.before != c.after]))
        previous = items
    return found


def _tasks(snapshot: TodoSnapshot | None) -> dict[tuple[str, int], str]:
    seen, tasks = Counter[str](), {}
    for item in snapshot.items if snapshot else ():
        seen[item["content"]] += 1
        tasks[item["content"], seen[item["content"]]] = item["status"]
    return tasks
