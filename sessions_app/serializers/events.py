"""The JSON for a session's turns, tool calls, approvals, events and log lines."""

from dataclasses import replace
from typing import Any

from typing_extensions import TypedDict

from sessions_app.lib.json_values import parse_or_none
from sessions_app.lib.paths import relative_to
from sessions_app.models import IDLE_TIMEOUT_MS, Approval, Event, Session, Turn, event_number_of
from sessions_app.queries.events import FullCall, text_of
from sessions_app.queries.raw import RawLine
from sessions_app.queries.sessions import call_status, turn_status
from sessions_app.serializers.common import TimeSplit, Tokens, iso_time, time_split_out, tokens_out
from sessions_app.serializers.long_values import MayBeCut, cut_long_values
from sessions_app.transcript import FILE_TOOL_KINDS, Status, ToolKind

MAX_EVENT_TEXT_LENGTH = 20_000


class TurnOut(TypedDict):
    event: int
    last_event: int
    number: int
    status: Status
    preview: str
    error: str | None
    started_at: str | None
    ended_at: str | None
    steps: int
    tool_calls: int
    failed_tool_calls: int
    usage: Tokens
    time_ms: TimeSplit


class CallOut(MayBeCut):
    event: int
    id: str
    name: str
    kind: str
    command: str | None
    paths: list[str]
    arguments: Any
    output: str | None
    status: str
    failed: bool | None
    exit_code: int | None
    started_at: str | None
    duration_ms: int | None
    wait_ms: int
    wait_estimated: bool
    nested: list["CallOut"]


class ApprovalOut(TypedDict):
    event: int
    call_event: int | None
    tool: str
    reason: str
    outcome: str
    asked_at: str | None
    wait_ms: int | None


class EventOut(MayBeCut):
    event: int
    line: int
    seq: int | None
    time: str | None
    type: str
    kind: str
    group: str
    label: str
    text: str
    truncated: bool
    inherited: bool


class LineOut(TypedDict):
    line: int
    raw: str
    record: Any


def turn_out(session: Session, turn: Turn) -> TurnOut:
    return TurnOut(
        event=turn.event_number,
        last_event=event_number_of(turn.last_id),
        number=turn.number,
        status=turn_status(session, turn),
        preview=turn.prompt,
        error=turn.error or None,
        started_at=iso_time(turn.started_at),
        ended_at=None if turn.status in IDLE_TIMEOUT_MS else iso_time(turn.ended_at),
        steps=turn.steps,
        tool_calls=turn.tool_calls or 0,
        failed_tool_calls=turn.failed_tool_calls or 0,
        usage=tokens_out(turn),
        time_ms=time_split_out(turn),
    )


def call_out(session: Session, full: FullCall) -> CallOut:
    call = full.call
    has_paths = call.subject and call.kind in FILE_TOOL_KINDS
    return CallOut(
        event=call.event_number,
        id=call.key,
        name=call.name,
        kind=call.kind,
        command=call.subject if call.kind == ToolKind.SHELL else None,
        paths=[relative_to(path, session.cwd) for path in call.subject.split("\n")] if has_paths else [],
        arguments=full.arguments,
        output=full.output,
        status=call_status(session, call),
        failed=call.failed,
        exit_code=call.exit_code,
        started_at=iso_time(call.started_at),
        duration_ms=call.duration_ms,
        wait_ms=call.wait_ms,
        wait_estimated=call.wait_estimated,
        nested=[call_out(session, inner) for inner in full.nested],
    )


def listed_call_out(session: Session, full: FullCall) -> CallOut:
    """Return a call for a list, where huge values are cut."""
    item = call_out(session, replace(full, nested=[]))
    item["nested"] = [listed_call_out(session, inner) for inner in full.nested]
    result = event_number_of(full.call.result_id) if full.call.result_id else None
    return cut_long_values(item, session, command=item["event"], arguments=item["event"], output=result)


def approval_out(approval: Approval) -> ApprovalOut:
    return ApprovalOut(
        event=approval.event_number,
        call_event=event_number_of(approval.call_id) if approval.call_id else None,
        tool=approval.tool,
        reason=approval.reason,
        outcome=approval.outcome,
        asked_at=iso_time(approval.asked_at),
        wait_ms=approval.wait_ms,
    )


def event_out(session: Session, event: Event) -> EventOut:
    text = text_of(event)
    return EventOut(
        event=event.event_number,
        line=event.line,
        seq=event.seq,
        time=iso_time(event.time),
        type=event.type,
        kind=event.kind,
        group=event.group,
        label=event.label,
        text=text[:MAX_EVENT_TEXT_LENGTH],
        truncated=len(text) > MAX_EVENT_TEXT_LENGTH,
        inherited=event.event_number < session.own_from,
    )


def line_out(line: RawLine) -> LineOut:
    return LineOut(line=line.number, raw=line.data.decode("utf-8", "replace"), record=parse_or_none(line.data))
