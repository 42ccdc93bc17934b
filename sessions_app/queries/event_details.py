"""One event with everything that a page shows about it, loaded before the page renders."""

from dataclasses import dataclass
from typing import Any

from sessions_app.analysis.cost.totals import Cost
from sessions_app.models import (
    Approval,
    AuditRow,
    Event,
    FileChange,
    Session,
    Step,
    TodoSnapshot,
    ToolCall,
    Turn,
    Usage,
)
from sessions_app.queries.costs import usage_cost
from sessions_app.queries.inspection import Inspection, LaterOutput
from sessions_app.queries.raw import RawLine
from sessions_app.queries.recurring_failures import SeenElsewhere, seen_elsewhere
from sessions_app.queries.story import StoryRow
from sessions_app.transcript import Kind


@dataclass(frozen=True)
class EventBody:
    """The content of an event: a call's input and output, a message's text, or a todo list."""

    event: Event
    text: str
    call: ToolCall | None
    arguments: Any
    result: Event | None
    later_output: LaterOutput
    approvals: list[Approval]
    changes: list[tuple[FileChange, Event]]  # each with the event that holds its diff
    todos: TodoSnapshot | None
    raw_lines: list[RawLine]  # loaded only for an unknown event, which has nothing else to show


@dataclass(frozen=True)
class EventSurroundings:
    """Where an event lies in its session."""

    turn: Turn | None
    step: Step | None
    usage: Usage | None
    cost: Cost  # of that usage
    subagents: list[Session]
    related: list[StoryRow]  # the other events of its step or turn
    seen_elsewhere: SeenElsewhere | None  # the same failure in other sessions


def load_body(inspection: Inspection) -> EventBody:
    event = inspection.event
    return EventBody(
        event=event,
        text=inspection.text,
        call=inspection.call,
        arguments=inspection.arguments,
        result=inspection.result,
        later_output=inspection.later_output,
        approvals=inspection.approvals,
        changes=inspection.changes,
        todos=inspection.todos if event.kind == Kind.TODOS else None,
        raw_lines=inspection.raw_lines if event.kind == Kind.UNKNOWN else [],
    )


def load_surroundings(inspection: Inspection, *, with_related: bool) -> EventSurroundings:
    usage = inspection.usage
    return EventSurroundings(
        turn=inspection.turn,
        step=inspection.step,
        usage=usage,
        cost=usage_cost(inspection.session, Usage.objects.filter(pk=usage.pk)) if usage else Cost(),
        subagents=inspection.subagents,
        related=inspection.related if with_related else [],
        seen_elsewhere=seen_elsewhere(inspection.call) if inspection.call else None,
    )


def inspect_audit_row(row: AuditRow) -> Inspection:
    """The event behind a run or an edit. It may lie in a subagent's session."""
    return Inspection(row.session, row.event)
