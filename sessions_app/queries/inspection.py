"""Everything that the inspector shows about one selected event."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from sessions_app.db.sql.event_places import events_from_line
from sessions_app.lib.json_values import parse_or_none
from sessions_app.models import Approval, Event, FileChange, Session, Step, TodoSnapshot, ToolCall, Turn, Usage
from sessions_app.queries.bounds import end_of_call, end_of_file_changes, end_of_session, end_of_step
from sessions_app.queries.events import text_of
from sessions_app.queries.raw import RawLine, RawLog
from sessions_app.queries.story import StoryRow, load_story_rows, usage_by_step
from sessions_app.transcript import Kind

# These events have no content of their own.
STRUCTURE_KINDS = (Kind.TURN, Kind.TURN_END, Kind.STEP, Kind.STEP_END, Kind.USAGE)

MAX_LATER_OUTPUTS = 8
MAX_RELATED_ROWS = 40
RELATED_KINDS = (Kind.PROMPT, Kind.REASONING, Kind.REPLY, Kind.CALL, Kind.APPROVAL, Kind.RETRY, Kind.ERROR, Kind.TODOS)


class LaterOutput(NamedTuple):
    """What a command printed after its call had returned."""

    events: list[Event]  # the last ones, because the end of an output has its verdict
    earlier_count: int


@dataclass
class Inspection:
    """An event and the rows that belong to it. Each property is loaded when it is first used."""

    session: Session
    event: Event
    call: ToolCall | None = field(init=False)  # the call that the event starts or belongs to

    def __post_init__(self) -> None:
        call_id = self.event.pk if self.event.kind == Kind.CALL else self.event.call_id
        self.call = ToolCall.objects.filter(pk=call_id).first() if call_id else None

    @cached_property
    def text(self) -> str:
        return text_of(self.event)

    @cached_property
    def call_event(self) -> Event | None:
        """The event that started the call. Its text is the call's arguments."""
        return Event.objects.filter(pk=self.call.pk).first() if self.call else None

    @cached_property
    def arguments(self) -> Any:
        return parse_or_none(text_of(self.call_event)) if self.call_event else None

    @cached_property
    def result(self) -> Event | None:
        """The event itself if it is a result, or else the result of its call."""
        if self.event.kind == Kind.RESULT:
            return self.event
        return self.call.result if self.call and self.call.result_id else None

    @cached_property
    def later_output(self) -> LaterOutput:
        """The polls and reads that brought more output of a command that kept running."""
        if not (self.call and self.result and (self.result.detail or {}).get("running")):
            return LaterOutput([], 0)
        later = Event.objects.filter(pk__range=(self.result.pk, end_of_session(self.result.pk)))
        outputs = later.filter(detail__output_of=self.call.event_number)
        last_events = list(outputs.order_by("-pk")[:MAX_LATER_OUTPUTS])
        return LaterOutput(last_events[::-1], outputs.count() - len(last_events))

    @cached_property
    def changes(self) -> list[tuple[FileChange, Event]]:
        """The call's file changes, each with the event that holds its diff."""
        if not (self.call and self.call.result_id):
            return []
        id_range = self.call.result_id, end_of_file_changes(self.call.result_id)
        changes = list(FileChange.objects.filter(pk__range=id_range, call=self.call).order_by("pk"))
        events = Event.objects.in_bulk([change.pk for change in changes])
        return [(change, events[change.pk]) for change in changes]

    @cached_property
    def approvals(self) -> list[Approval]:
        """The call's approvals, or the event's own approval if that has no call."""
        if self.call:
            id_range = self.call.pk, end_of_call(self.call)
            return list(Approval.objects.filter(pk__range=id_range, call=self.call).order_by("pk"))
        return list(Approval.objects.filter(pk=self.event.pk)) if self.event.kind == Kind.APPROVAL else []

    @cached_property
    def turn(self) -> Turn | None:
        return self.event.turn

    @cached_property
    def step(self) -> Step | None:
        return self.event.step

    @cached_property
    def usage(self) -> Usage | None:
        """The tokens that the event itself records, or else those of its step's reply."""
        if self.event.kind == Kind.USAGE:
            return Usage.objects.filter(pk=self.event.pk).first()
        return usage_by_step(self.session, [self.step.pk]).get(self.step.pk) if self.step else None

    @cached_property
    def todos(self) -> TodoSnapshot | None:
        return TodoSnapshot.objects.filter(pk=self.event.pk).first()

    @cached_property
    def related(self) -> list[StoryRow]:
        """The first rows of the event's step. An event that starts or ends a turn, or has no step, gets its turn's."""
        if not self.turn:
            return []
        if self.step and self.event.kind not in (Kind.TURN, Kind.TURN_END):
            events = Event.objects.filter(pk__range=(self.step.pk, end_of_step(self.step.pk)), step=self.step)
        else:
            events = Event.objects.filter(pk__range=(self.turn.pk, self.turn.last_id))
        first_events = events.filter(kind__in=RELATED_KINDS).order_by("pk")[:MAX_RELATED_ROWS]
        return load_story_rows(self.session, list(first_events))

    @cached_property
    def subagents(self) -> list[Session]:
        """The subagents that the call started."""
        return list(self.session.children.filter(spawned_by=self.call)) if self.call else []

    @cached_property
    def raw_lines(self) -> list[RawLine]:
        """The log lines of the event, its call and its result."""
        if not self.session.is_viewers_own:
            return []
        log = RawLog(self.session)
        numbers = {event.line for event in (self.call_event, self.event, self.result) if event}
        lines = (log.line(number) for number in sorted(numbers))
        return [line for line in lines if line]


def first_compacted_event(session: Session, compaction_number: int) -> Event | None:
    """Return the first event that a compaction replaced: the previous compaction, or else the first prompt.

    This is for logs that do not list the replaced events.
    """
    id_range = session.all_ids[0], session.row_id(compaction_number) - 1
    earlier = Event.objects.filter(pk__range=id_range).order_by("pk")
    return earlier.filter(kind=Kind.COMPACTION).last() or earlier.filter(kind=Kind.PROMPT).first()


def first_event_of_line(session: Session, line: int) -> Event | None:
    """Return the first event on or after this log line."""
    events = events_from_line(session.pk, line)
    return Event.objects.get(pk=events[0][0]) if events else None
