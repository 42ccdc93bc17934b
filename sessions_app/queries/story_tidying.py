"""Leaves out the Story's rows that would only repeat others: encrypted reasoning, scripts and updates of todos.

It also sorts the calls of subagents that worked at the same time.
"""

from collections import Counter
from collections.abc import Iterator

from sessions_app.models import ToolCall
from sessions_app.queries.story import StoryRow
from sessions_app.transcript import CallStatus, ToolKind


def tidy_rows(rows: list[StoryRow], selected: int | None) -> list[StoryRow]:
    """Return the rows that are worth a line. The row with the number `selected` always stays."""
    for tidy in (_unwrap_scripts, _drop_todo_calls, _merge_encrypted_reasoning):
        rows = tidy(rows, selected)
    return _group_by_subagent(rows)


def _group_by_subagent(rows: list[StoryRow]) -> list[StoryRow]:
    """Move each subagent's calls below the call that started it. Without that row, they follow their first."""
    calls_by_delegation: dict[int, list[StoryRow]] = {}
    for row in rows:
        if row.delegation:
            calls_by_delegation.setdefault(row.delegation.pk, []).append(row)

    def with_calls_below(group: list[StoryRow]) -> Iterator[StoryRow]:
        for row in group:
            yield row
            yield from with_calls_below(calls_by_delegation.pop(row.event.pk, []))

    grouped: list[StoryRow] = []
    for row in rows:
        if not row.delegation:
            grouped += with_calls_below([row])
        elif row.delegation.pk in calls_by_delegation:
            row.names_subagent = True
            grouped += with_calls_below(calls_by_delegation.pop(row.delegation.pk))
    return grouped


def _unwrap_scripts(rows: list[StoryRow], selected: int | None) -> list[StoryRow]:
    """Show a script's only call in place of the script."""
    children: dict[int, list[StoryRow]] = {}
    for row in rows:
        if row.call and row.call.parent_id and not row.by_subagent:
            children.setdefault(row.call.parent_id, []).append(row)
    kept = []
    for row in rows:
        own_rows = children.get(row.event.pk, [])
        row.is_script = bool(own_rows)
        is_wrapper = row.call and is_only_a_wrapper(row.call, [own.call for own in own_rows if own.call])
        if is_wrapper and not (row.number == selected or row.runs or row.subagents):
            own_rows[0].is_nested = row.is_nested
        else:
            kept.append(row)
    return kept


def is_only_a_wrapper(script: ToolCall, made_calls: list[ToolCall]) -> bool:
    """Return whether a script made one call, and has no failure or result besides that call's."""
    if len(made_calls) != 1:
        return False
    (call,) = made_calls
    return bool(call.failed) or script.status == call.status == CallStatus.OK


def _drop_todo_calls(rows: list[StoryRow], selected: int | None) -> list[StoryRow]:
    """Leave out a call that updated the todos, if its step has a row with the new list."""
    steps_with_list = {row.event.step_id for row in rows if row.todos} - {None}
    return [
        row
        for row in rows
        if row.number == selected or not (_has_updated_todos(row) and row.event.step_id in steps_with_list)
    ]


def _has_updated_todos(row: StoryRow) -> bool:
    return row.call is not None and row.call.kind == ToolKind.TODO and row.call.status == CallStatus.OK


def _merge_encrypted_reasoning(rows: list[StoryRow], selected: int | None) -> list[StoryRow]:
    """Keep one row for a turn's encrypted reasoning, with its count. Nobody can read it, and most steps have some."""
    counts = Counter(row.event.turn_id for row in rows if row.is_encrypted and row.number != selected)
    kept = []
    for row in rows:
        if not row.is_encrypted or row.number == selected:
            kept.append(row)
        elif row.event.turn_id in counts:
            row.repeats = counts.pop(row.event.turn_id)
            kept.append(row)
    return kept
