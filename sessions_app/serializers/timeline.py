"""The JSON for a session's timeline."""

from typing_extensions import TypedDict

from sessions_app.models import Session, event_number_of
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.sessions import call_status, turn_status
from sessions_app.queries.spans import time_split
from sessions_app.queries.story import StoryRow
from sessions_app.queries.structure import list_timeline_rows
from sessions_app.serializers.common import Items, TimeSplit, iso_time, time_split_out
from sessions_app.transcript import Kind


class SpanOut(TypedDict):
    """Todos, compactions and errors are moments, and have no end."""

    event: int
    kind: str
    parent_event: int | None
    label: str
    status: str | None
    started_at: str | None
    first_token_at: str | None
    replied_at: str | None
    ended_at: str | None
    subagent_ids: list[str]


class TimelineOut(Items[SpanOut]):
    time_ms: TimeSplit


def timeline_out(scope: SessionRange, cursor: str | None, limit: int) -> TimelineOut:
    """Return one page of spans, and the time split of the whole range."""
    page = list_timeline_rows(scope, cursor, limit)
    return TimelineOut(
        items=[_span_out(scope.session, row) for row in page.items],
        next_cursor=page.next_cursor,
        time_ms=time_split_out(time_split(scope)),
    )


def _span_out(session: Session, row: StoryRow) -> SpanOut:
    start, end = _start_and_end(row)
    parent_id = _parent_id(row)
    return SpanOut(
        event=row.number,
        kind=row.event.kind,
        parent_event=event_number_of(parent_id) if parent_id else None,
        label=_label(row),
        status=_status(session, row),
        started_at=iso_time(start),
        first_token_at=iso_time(row.step.first_token_at if row.step else None),
        replied_at=iso_time(row.step.replied_at if row.step else None),
        ended_at=iso_time(end),
        subagent_ids=[child.key for child in row.subagents],
    )


def _start_and_end(row: StoryRow) -> tuple[int | None, int | None]:
    event = row.event
    if timed := row.turn or row.step or row.call:
        return timed.started_at, timed.ended_at
    if row.approval:
        return row.approval.asked_at, row.approval.decided_at
    if event.kind == Kind.RETRY and event.time and event.detail and event.detail["ms"] is not None:
        return event.time, event.time + event.detail["ms"]
    return event.time, None


def _parent_id(row: StoryRow) -> int | None:
    """Return the id of the call, step or turn that this row lies in."""
    if row.turn:
        return None
    if row.step:
        return row.step.turn_id
    outer_call_id = row.call.parent_id if row.call else row.event.call_id
    return outer_call_id or row.event.step_id or row.event.turn_id


def _label(row: StoryRow) -> str:
    if row.turn:
        return row.turn.prompt
    return row.step.model if row.step else row.event.label


def _status(session: Session, row: StoryRow) -> str | None:
    if row.turn:
        return turn_status(session, row.turn)
    if row.call:
        return call_status(session, row.call)
    return row.approval.outcome if row.approval else None
