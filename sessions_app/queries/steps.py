"""Reads for the views that go step by step: Flow, Reasoning, Approvals and Todos."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, F, Max, QuerySet, Sum

from sessions_app.models import Approval, Event, Session, Step, TodoSnapshot, ToolCall, Turn
from sessions_app.queries.approvals import refusals_without_request
from sessions_app.queries.bounds import end_of_call, end_of_step
from sessions_app.queries.events import text_of
from sessions_app.queries.paging import Page, load_page
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.story import StoryRow, load_story_rows
from sessions_app.transcript import Kind, Outcome, Status, ToolKind


def step_names(step_ids: Iterable[int | None]) -> dict[int | None, str]:
    """Return a short name for each step, by its id. "T2 S5" is step 5 of turn 2."""
    steps = Step.objects.filter(pk__in=set(step_ids) - {None}).values_list("pk", "turn__number", "number")
    return {pk: f"T{turn} S{step}" for pk, turn, step in steps}


@dataclass
class FlowStage:
    """Tool calls that ran at the same time."""

    turn: Turn | None  # set only on the first stage of each turn
    name: str  # of the step
    calls: list[ToolCall]


def load_flow(calls: list[ToolCall]) -> tuple[list[FlowStage], dict[int | None, list[ToolCall]]]:
    """Group the calls into stages. Also return their nested calls, by the id of the call that made them."""
    if not calls:
        return [], {}
    turns = Turn.objects.in_bulk({call.turn_id for call in calls})
    names = step_names(call.step_id for call in calls)
    stages: list[FlowStage] = []
    for previous, call in zip([None, *calls], calls, strict=False):
        if previous and _overlaps_stage(call, stages[-1]):
            stages[-1].calls.append(call)
        else:
            starts_turn = not previous or previous.turn_id != call.turn_id
            turn = turns.get(call.turn_id) if starts_turn else None
            stages.append(FlowStage(turn, names.get(call.step_id, ""), [call]))
    return stages, _nested_calls_by_parent(calls)


def _calls_by_script(calls: list[ToolCall]) -> dict[int | None, list[ToolCall]]:
    """Return the calls that each script among `calls` made, by the script's id. `calls` is in order."""
    possible_scripts = [call for call in calls if call.kind == ToolKind.OTHER]
    return _nested_calls_by_parent(possible_scripts) if possible_scripts else {}


def _overlaps_stage(call: ToolCall, stage: FlowStage) -> bool:
    """Return whether the call began in the stage's step while one of the stage's calls had no result yet."""
    same_step = call.step_id == stage.calls[0].step_id
    return same_step and any(not other.result_id or other.result_id > call.pk for other in stage.calls)


def _nested_calls_by_parent(calls: list[ToolCall]) -> dict[int | None, list[ToolCall]]:
    last_to_end = max(calls, key=lambda call: call.result_id or float("inf"))
    id_range = calls[0].pk, end_of_call(last_to_end)
    by_parent: dict[int | None, list[ToolCall]] = {}
    for nested in ToolCall.objects.filter(pk__range=id_range, parent__in=calls).order_by("pk"):
        by_parent.setdefault(nested.parent_id, []).append(nested)
    return by_parent


@dataclass
class Thought:
    """A piece of reasoning, and what the model did next in the same step."""

    event: Event
    text: str
    name: str  # of the step
    then: list[ToolCall]  # the tool calls that the step made
    replied: bool  # the step also wrote a reply


def reasoning_events(scope: SessionRange) -> QuerySet[Event]:
    return scope.rows(Event).filter(kind=Kind.REASONING)


def readable_reasoning(scope: SessionRange) -> QuerySet[Event]:
    """Return the reasoning that has text. Encrypted reasoning has none."""
    return reasoning_events(scope).exclude(body=b"")


def count_encrypted_reasoning(scope: SessionRange) -> int:
    return reasoning_events(scope).filter(body=b"").count()


def show_scripts_as_calls(thoughts: list[Thought]) -> None:
    """Let each thought be followed by the calls that its scripts made, in place of the scripts."""
    by_script = _calls_by_script([call for thought in thoughts for call in thought.then])
    for thought in thoughts:
        thought.then = [shown for call in thought.then for shown in by_script.get(call.pk, [call])]


def load_thoughts(session: Session, events: list[Event]) -> list[Thought]:
    """Load the text of each reasoning event, with the calls and the reply that followed in its step."""
    if not events:
        return []
    step_ids = {event.step_id for event in events}
    names = step_names(step_ids)
    id_range = events[0].pk, min(end_of_step(events[-1].pk), session.all_ids[1])
    calls_by_step: dict[int | None, list[ToolCall]] = {}
    for call in ToolCall.objects.filter(pk__range=id_range, step__in=step_ids - {None}, parent=None).order_by("pk"):
        calls_by_step.setdefault(call.step_id, []).append(call)
    steps_with_reply = set(Event.objects.filter(pk__range=id_range, kind=Kind.REPLY).values_list("step", flat=True))
    return [
        Thought(
            event=event,
            text=text_of(event),
            name=names.get(event.step_id, ""),
            then=calls_by_step.get(event.step_id, []),
            replied=event.step_id in steps_with_reply,
        )
        for event in events
    ]


class ApprovalTotals(NamedTuple):
    counts_by_outcome: dict[str, int]
    total_wait_ms: int
    longest_wait_ms: int


def approval_totals(scope: SessionRange) -> ApprovalTotals:
    wait = F("decided_at") - F("asked_at")
    by_outcome = scope.rows(Approval).values("outcome").order_by("outcome")
    groups = list(by_outcome.annotate(count=Count("pk"), total=Sum(wait), longest=Max(wait)))
    counts = Counter({group["outcome"]: group["count"] for group in groups})
    counts += Counter({Outcome.DENIED: refusals_without_request(scope).count()})
    return ApprovalTotals(
        counts_by_outcome=dict(counts),
        total_wait_ms=sum(group["total"] or 0 for group in groups),
        longest_wait_ms=max([0, *(group["longest"] or 0 for group in groups)]),
    )


def list_approvals(session: Session, cursor: str | None, limit: int) -> Page[Approval]:
    return load_page(Approval.own(session), cursor, limit)


def next_action_by_approval(session: Session, approvals: list[Approval]) -> dict[int, StoryRow | None]:
    """Return, by approval id, the agent's first call or reply after the result of the call that was asked about.

    The value is None if the turn ended first. An approval is left out if its turn is still open and nothing followed.
    """
    if not approvals:
        return {}
    end_ids = {approval.pk: (approval.call and approval.call.result_id) or approval.pk for approval in approvals}
    # Polls belong to the command that keeps running, so they are no next action.
    polls = ToolCall.own(session).filter(is_poll=True)
    next_ids = _next_action_ids(session, end_ids, polls)
    events = list(Event.objects.filter(pk__in=next_ids.values()).order_by("pk"))
    rows_by_id = {row.event.pk: row for row in load_story_rows(session, events)}
    by_script = _calls_by_script([row.call for row in rows_by_id.values() if row.call])
    for script_id, made_calls in by_script.items():
        rows_by_id[script_id or 0].call = made_calls[0]

    next_actions: dict[int, StoryRow | None] = {}
    turns = Event.objects.filter(pk__in=end_ids).values_list("pk", "turn", "turn__status")
    for approval_id, turn_id, turn_status in turns:
        row = rows_by_id.get(next_ids.get(approval_id, 0))
        if row and row.event.turn_id == turn_id:
            next_actions[approval_id] = row
        elif turn_status not in (None, Status.RUNNING, Status.WAITING):
            next_actions[approval_id] = None
    return next_actions


def _next_action_ids(session: Session, end_ids: dict[int, int], skipped: QuerySet[ToolCall]) -> dict[int, int]:
    """Return, for each key, the id of the first call or reply after the id that it has in `end_ids`."""
    latest_end_id = max(end_ids.values())
    events = Event.objects.filter(kind__in=(Kind.CALL, Kind.REPLY)).exclude(pk__in=skipped.values("pk"))
    actions = events.order_by("pk").values_list("pk", flat=True)
    action_ids = [
        *actions.filter(pk__range=(min(end_ids.values()), latest_end_id)),
        *actions.filter(pk__range=(latest_end_id + 1, session.all_ids[1]))[:1],
    ]
    indexes = {key: bisect_right(action_ids, end_id) for key, end_id in end_ids.items()}
    return {key: action_ids[index] for key, index in indexes.items() if index < len(action_ids)}


class TodoChange(NamedTuple):
    content: str
    before: str | None  # the earlier status; None if the task was added
    after: str | None  # the new status; None if the task was removed


# Tasks have no ids, so a task is known by its text and by which repeat of that text it is.
TaskKey = tuple[str, int]


@dataclass
class TodoUpdate:
    """The todo list after one update, and how it differs from the list before."""

    event: Event
    name: str  # of the step
    items: dict[TaskKey, str]  # each task's status
    before: dict[TaskKey, str]  # each task's status in the list before

    @property
    def changes(self) -> list[TodoChange]:
        all_tasks = dict.fromkeys([*self.items, *self.before])
        compared = [TodoChange(task[0], self.before.get(task), self.items.get(task)) for task in all_tasks]
        return [change for change in compared if change.before != change.after]

    @property
    def completed(self) -> int:
        """The number of completed tasks."""
        return sum(status == "completed" for status in self.items.values())


def todo_events(scope: SessionRange) -> QuerySet[Event]:
    return scope.rows(Event).filter(kind=Kind.TODOS)


def load_todo_updates(session: Session, events: list[Event]) -> list[TodoUpdate]:
    """Load the todo list at each of these consecutive todo events, and compare it with the list before."""
    if not events:
        return []
    stored = TodoSnapshot.objects.in_bulk([event.pk for event in events])
    names = step_names(event.step_id for event in events)
    previous = _status_by_task(TodoSnapshot.own(session).filter(pk__lt=events[0].pk).last())
    updates = []
    for event in events:
        current = _status_by_task(stored[event.pk])
        updates.append(TodoUpdate(event, names.get(event.step_id, ""), current, previous))
        previous = current
    return updates


def _status_by_task(snapshot: TodoSnapshot | None) -> dict[TaskKey, str]:
    repeats = Counter[str]()
    statuses = {}
    for item in snapshot.items if snapshot else ():
        content = item["content"]
        repeats[content] += 1
        statuses[content, repeats[content]] = item["status"]
    return statuses
