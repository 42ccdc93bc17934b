"""Everything about one selected event."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from sessions_app.lib.json_values import parse_or_none
from sessions_app.models import Approval, Event, FileChange, Session, Step, TodoSnapshot, ToolCall, Turn, Usage
from sessions_app.queries.events import text_of
from sessions_app.queries.raw import RawLine, RawLog
from sessions_app.queries.story import Row, row_number, rows_of
from sessions_app.transcript import Kind, Purpose

MOST_RELATED = 40


@dataclass
class Inspection:
    session: Session
    event: Event
    call: ToolCall | None = field(init=False)

    def __post_init__(self) -> None:
        call_id = self.event.pk if self.event.kind == Kind.CALL else self.event.call_id
        self.call = ToolCall.objects.filter(pk=call_id).first() if call_id else None

    @property
    def row_number(self) -> int:
        return row_number(self.event)

    @cached_property
    def text(self) -> str:
        return text_of(self.event)

    @cached_property
    def call_event(self) -> Event | None:
        return Event.objects.filter(pk=self.call.pk).first() if self.call else None

    @cached_property
    def arguments(self) -> Any:
        return parse_or_none(text_of(self.call_event)) if self.call_event else None

    @cached_property
    def result(self) -> Event | None:
        if self.event.kind == Kind.RESULT:
            return self.event
        return self.call.result if self.call and self.call.result_id else None

    @cached_property
    def changes(self) -> list[tuple[FileChange, Event]]:
        if not (self.call and self.call.result_id):
            return []
        changes = FileChange.objects.filter(pk__range=(self.call.result_id, self.call.result_id + MOST_RELATED))
        found = list(changes.filter(call=self.call).order_by("pk"))
        events = Event.objects.in_bulk([change.pk for change in found])
        return [(change, events[change.pk]) for change in found]

    @cached_property
    def approvals(self) -> list[Approval]:
        if not self.call:
            return list(Approval.objects.filter(pk=self.event.pk)) if self.event.kind == Kind.APPROVAL else []
        later = Approval.objects.filter(pk__range=(self.call.pk, max(self.call.result_id or 0, self.call.pk + 200)))
        return list(later.filter(call=self.call).order_by("pk"))

    @cached_property
    def turn(self) -> Turn | None:
        return self.event.turn

    @cached_property
    def step(self) -> Step | None:
        return self.event.step

    @cached_property
    def usage(self) -> Usage | None:
        if self.event.kind == Kind.USAGE:
            return Usage.objects.filter(pk=self.event.pk).first()
        if not (self.step and self.turn):
            return None
        return Usage.objects.filter(
            pk__range=(self.step.pk, self.turn.last_id), step=self.step, purpose=Purpose.REPLY
        ).first()

    @cached_property
    def todos(self) -> TodoSnapshot | None:
        return TodoSnapshot.objects.filter(pk=self.event.pk).first()

    @cached_property
    def related(self) -> list[Row]:
        """What happened in the same step or, for a turn, in it."""
        if not self.turn:
            return []
        whole_turn = self.event.kind in (Kind.TURN, Kind.TURN_END) or not self.step
        first = self.step.pk if self.step and not whole_turn else self.turn.pk
        events = Event.objects.filter(pk__range=(first, min(self.turn.last_id, first + 10 * MOST_RELATED)))
        told = (Kind.PROMPT, Kind.REASONING, Kind.REPLY, Kind.CALL, Kind.APPROVAL, Kind.RETRY, Kind.ERROR, Kind.TODOS)
        events = events.filter(kind__in=told).order_by("pk")
        return rows_of(self.session, list((events if whole_turn else events.filter(step=self.step))[:MOST_RELATED]))

    @cached_property
    def subagents(self) -> list[Session]:
        return list(self.session.children.filter(spawned_by=self.call)) if self.call else []

    @cached_property
    def raw_lines(self) -> list[RawLine]:
        log, events = RawLog(self.session), (self.call_event, self.event, self.result)
        return [line for number in sorted({event.line for event in events if event}) if (line := log.line(number))]


def first_compacted(session: Session, compaction: int) -> Event | None:
    """Where a log does not list what a compaction replaced, it is what came since the one before."""
    earlier = Event.objects.filter(pk__range=(session.all_ids[0], session.row_id(compaction) - 1)).order_by("pk")
    return earlier.filter(kind=Kind.COMPACTION).last() or earlier.filter(kind=Kind.PROMPT).first()


def first_event_of_line(session: Session, line: int) -> Event | None:
    """Lines rise with event numbers, so halving finds it without an index."""
    low, high = session.all_ids
    events = Event.objects.values_list("line", flat=True)
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if (events.filter(pk=middle).first() or 0) >= line else (middle + 1, high)
    return Event.objects.filter(pk=low).first()
