"""Turn transcript records into tuples of column values, so that the writer needs no model instances."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import fields
from operator import attrgetter
from typing import Any

from sessions_app.analysis.audit.reading import changes_files, may_hide_check
from sessions_app.analysis.timesplit import split_time
from sessions_app.lib.compression import pack_text
from sessions_app.lib.json_values import dump
from sessions_app.transcript import (
    Approval,
    Event,
    FileChange,
    MessageKey,
    Record,
    Span,
    Step,
    TimePart,
    TodoSnapshot,
    ToolCall,
    Turn,
    Usage,
)

RowValues = tuple[Any, ...]
TIME_PARTS = (TimePart.MODEL, TimePart.TOOLS, TimePart.APPROVAL, TimePart.RETRY, TimePart.ESTIMATED_WAIT)


def field_names(record: type, without: Collection[str] = ()) -> tuple[str, ...]:
    """Return the names of a dataclass's fields, in order."""
    return tuple(field.name for field in fields(record) if field.name not in without)


# These fields are stored as they are. The other columns are computed in `as_rows`.
_PLAIN_FIELDS: dict[type, tuple[str, ...]] = {
    **{record: field_names(record) for record in (Step, ToolCall, FileChange, Approval, Usage, MessageKey)},
    Event: field_names(Event, without=["text", "detail"]),
    Turn: field_names(Turn, without=["spans", "waits"]),
}
_get_plain_values = {record: attrgetter(*names) for record, names in _PLAIN_FIELDS.items()}
COLUMNS = {
    **{record.__name__: names for record, names in _PLAIN_FIELDS.items()},
    "Event": (*_PLAIN_FIELDS[Event], "detail", "body"),
    "Turn": (*_PLAIN_FIELDS[Turn], "waits", "active_ms", *(f"{part}_ms" for part in TIME_PARTS)),
    "ToolCall": (*_PLAIN_FIELDS[ToolCall], "writes_files", "may_hide_check"),
    "TodoSnapshot": ("id", "items"),
}


def as_rows(events: list[Event], records: Iterable[Record]) -> dict[str, list[RowValues]]:
    """Return the rows by the name of their model, with values in the order of COLUMNS."""
    rows: dict[str, list[RowValues]] = defaultdict(list)
    get_event_values = _get_plain_values[Event]
    rows["Event"] = [
        (*get_event_values(event), dump(event.detail) if event.detail else None, pack_text(event.text))
        for event in events
    ]
    for record in records:
        if isinstance(record, Turn):
            waits = dump(record.waits) if record.waits else None
            rows["Turn"].append((*_get_plain_values[Turn](record), waits, *_turn_times(record)))
        elif isinstance(record, ToolCall):
            rows["ToolCall"].append(
                (*_get_plain_values[ToolCall](record), changes_files(record), may_hide_check(record))
            )
        elif isinstance(record, TodoSnapshot):
            rows["TodoSnapshot"].append((record.id, dump(record.items)))
        else:
            rows[type(record).__name__].append(_get_plain_values[type(record)](record))
    return rows


def _turn_times(turn: Turn) -> list[int | None]:
    """Return a turn's length, and then the time spent on each of TIME_PARTS, in milliseconds."""
    if turn.started_at is None or turn.ended_at is None:
        return [None] * (1 + len(TIME_PARTS))
    waits = (Span(TimePart.ESTIMATED_WAIT, wait.start, wait.end) for wait in turn.waits)
    spent = split_time([*turn.spans.values(), *waits], turn.started_at, turn.ended_at)
    return [turn.ended_at - turn.started_at, *(spent[part] for part in TIME_PARTS)]
