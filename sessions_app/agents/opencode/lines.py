"""Turn a session and its messages into lines. The database, the files and an export all give the same lines.

OpenCode updates a message while it runs. A line holds only values that are final, so that a running session only adds
lines. That is why a model call has a line for its start and one for its end, and a tool has a call and a result.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_object, as_text, as_time, dig
from sessions_app.transcript import Json

HEADER = "opencode-session"
HEADER_FIELDS = ("id", "parentID", "directory", "version")
START_FIELDS = ("id", "parentID", "modelID", "providerID", "agent", "variant", "summary")
END_FIELDS = ("id", "finish", "error", "tokens", "cost")
RESULT_FIELDS = ("status", "output", "error", "metadata", "attachments")
REPEATED_PARTS = ("step-start", "step-finish")  # they only repeat what their message says


class Message(NamedTuple):
    info: Json
    parts: list[Json]


def session_facts(session: Json) -> Json:
    """Return the values that change during a session: its title, and the first message that an undo took back."""
    return {"title": as_text(session.get("title")), "reverted": as_text(dig(session, "revert", "messageID"))}


def session_lines(session: Json, messages: list[Message]) -> Iterator[Json]:
    yield {"type": HEADER, "time": _created(session), **_only(session, HEADER_FIELDS)}
    ordered = sorted(messages, key=lambda message: (_created(message.info) or 0, as_text(message.info.get("id"))))
    last_reply = next((message for message in reversed(ordered) if message.info.get("role") == "assistant"), None)
    previous_id = ""
    for message in ordered:
        if message.info.get("role") == "assistant":
            yield from _assistant_lines(message, is_last=message is last_reply)
        elif message.parts:  # a message is saved before its parts
            yield _user_line(message, previous_id)
        else:
            continue
        previous_id = as_text(message.info.get("id"))


def _user_line(message: Message, previous_id: str) -> Json:
    """Return a user's message with the id of the one before it, which shows where an undo deleted messages."""
    # The summary holds the diffs of the whole turn, and is rewritten after every step.
    info = {name: value for name, value in message.info.items() if name not in ("summary", "role")}
    return {**info, "type": "user", "time": _created(message.info), "previousID": previous_id, "parts": message.parts}


def _assistant_lines(message: Message, *, is_last: bool) -> Iterator[Json]:
    info = message.info
    created = _created(info)
    completed = as_time(dig(info, "time", "completed"))
    is_running = is_last and not completed and not info.get("error")
    yield {"type": "assistant", "time": created, **_only(info, START_FIELDS)}
    results = []
    for part in message.parts:
        type = part.get("type")
        if is_running and _is_streaming(part):
            break
        if type == "tool":
            yield _call_line(part, created)
            if dig(part, "state", "status") in ("completed", "error"):
                results.append(_result_line(part, created))
        elif type not in REPEATED_PARTS:
            started = as_time(dig(part, "time", "start") or dig(part, "time", "created"))
            yield {**part, "time": as_time(dig(part, "time", "end")) or started or created, "started": started}
    yield from sorted(results, key=lambda result: result["time"] or 0)
    if not is_running:
        yield {"type": "assistant-end", "time": completed or created, **_only(info, END_FIELDS)}


def _is_streaming(part: Json) -> bool:
    """Return whether the model may still be writing this part."""
    if part.get("type") in ("text", "reasoning"):
        return not dig(part, "time", "end")
    return bool(dig(part, "state", "status") == "pending")


def _call_line(part: Json, default_time: int | None) -> Json:
    time = as_time(dig(part, "state", "time", "start")) or default_time
    return {"type": "tool", "time": time, **_only(part, ("id", "callID", "tool")), "input": dig(part, "state", "input")}


def _result_line(part: Json, default_time: int | None) -> Json:
    state = as_object(part.get("state"))
    time = as_time(dig(state, "time", "end")) or default_time
    return {"type": "tool-result", "time": time, **_only(part, ("id", "callID")), **_only(state, RESULT_FIELDS)}


def _created(info: Json) -> int | None:
    return as_time(dig(info, "time", "created"))


def _only(fields: Json, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: fields[name] for name in names if fields.get(name) is not None}
