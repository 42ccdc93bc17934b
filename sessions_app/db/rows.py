"""Transcript records as tuples for the writer, which thus needs no model instances."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from typing import Any

from sessions_app.analysis.audit.reading import changes_files, may_hide_check
from sessions_app.analysis.timesplit import split_time
from sessions_app.lib.compression import pack
from sessions_app.lib.json_values import dump
from sessions_app.transcript import (
    Approval,
    Event,
    FileChange,
    MessageKey,
    Part,
    Record,
    Span,
    Step,
    TodoSnapshot,
    ToolCall,
    Turn,
    Usage,
)

Row = tuple[Any, ...]
TIME_PARTS = (Part.MODEL, Part.TOOLS, Part.APPROVAL, Part.RETRY, Part.ESTIMATED_WAIT)


def _names(record: type, *left_out: str) -> tuple[str, ...]:
    return tuple(field.name for field in fields(record) if field.name not in left_out)


_COPIED: dict[type, tuple[str, ...]] = {
    **{record: _names(record) for record in (Step, ToolCall, FileChange, Approval, Usage, MessageKey)},
    Event: _names(Event, "text", "detail"),
    Turn: _names(Turn, "spans", "waits"),
}
_copy = {record: attrgetter(*names) for record, names in _COPIED.items()}
COLUMNS = {
    **{record.__name__: names for record, names in _COPIED.items()},
    "Event": (*_COPIED[Event], "detail", "body"),
    "Turn": (*_COPIED[Turn], "waits", "active_ms", *(f"{part}_ms" for part in TIME_PARTS)),
    "ToolCall": (*_COPIED[ToolCall], "writes_files", "may_hide_check"),
    "TodoSnapshot": ("id", "items"),
}


def as_rows(events: list[Event], records: Iterable[Record]) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = defaultdict(list)
    copy_event = _copy[Event]
    rows["Event"] = [
        (*copy_event(event), dump(event.detail) if event.detail else None, pack(event.text)) for event in events
    ]
    for record in records:
        if isinstance(record, Turn):
            waits = dump(record.waits) if record.waits else None
            rows["Turn"].append((*_copy[Turn](record), waits, *_turn_times(record)))
        elif isinstance(record, ToolCall):
            rows["ToolCall"].append((*_copy[ToolCall](record), changes_files(record), may_hide_check(record)))
        elif isinstance(record, TodoSnapshot):
            rows["TodoSnapshot"].append((record.id, dump(record.items)))
        else:
            rows[type(record).__name__].append(_copy[type(record)](record))
    return rows


def _turn_times(turn: Turn) -> list[int | None]:
    if turn.started_at is None or turn.ended_at is None:
        return [None] * (1 + len(TIME_PARTS))
    waits = (Span(Part.ESTIMATED_WAIT, wait.start, wait.end) for wait in turn.waits)
    spent = split_time([*turn.spans.values(), *waits], turn.started_at, turn.ended_at)
    return [turn.ended_at - turn.started_at, *(spent[part] for part in TIME_PARTS)]
