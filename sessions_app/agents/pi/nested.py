"""Read the calls that a code mode script made. Pi lists them on the script's result, without their output."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_objects, as_text, dig, text_of
from sessions_app.transcript import Json


class NestedCall(NamedTuple):
    key: str
    parent_key: str
    name: str
    arguments: Any  # Pi leaves out large ones
    result: Json | None  # shaped like a `toolResult` message; None if the call never finished


def nested_calls(outer_result: Json) -> Iterator[NestedCall]:
    """Yield the calls that a script's result lists. The result of any other tool lists none."""
    outer_key = as_text(outer_result.get("toolCallId"))
    calls = as_objects(dig(outer_result, "nestedCalls", "calls"))
    # The script's output is given to a nested call only if that is its only call.
    printed = text_of(outer_result.get("content")) if len(calls) == 1 else ""
    for number, call in enumerate(calls, 1):
        key = as_text(call.get("id")) or f"{outer_key}/{number}"
        parent_key = key.rpartition("/")[0] or outer_key
        result = _make_result(key, call, printed) if call.get("status") in ("ok", "error") else None
        yield NestedCall(key, parent_key, as_text(call.get("name")), call.get("arguments", {}), result)


def _make_result(key: str, call: Json, printed: str) -> Json:
    """Return a nested call's result in the form of a `toolResult` message."""
    failed = call.get("status") == "error"
    output = as_text(call.get("error")) if failed else printed
    return {"toolCallId": key, "content": output, "isError": failed, "durationMs": call.get("durationMs")}
