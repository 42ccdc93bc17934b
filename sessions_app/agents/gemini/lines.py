"""Read the type, time and content of one line."""

from typing import Any

from sessions_app.agents.parts import parts_of, texts_of
from sessions_app.lib.json_values import as_text, as_time, dig
from sessions_app.transcript import Group, Json

GROUPS = {"user": Group.USER, "gemini": Group.ASSISTANT, "error": Group.TURN, "$rewindTo": Group.TURN}


def type_of(record: Json) -> str:
    """Return a message's type, "session" for the header, or the name of an operation such as "$set"."""
    if "type" in record:
        return as_text(record["type"])
    return "session" if "sessionId" in record else as_text(next(iter(record), ""))


def time_of(record: Json) -> int | None:
    return as_time(record.get("timestamp") or record.get("startTime") or dig(record, "$set", "lastUpdated"))


def group_of(record: Json) -> Group:
    """Return a line's colour group. A message with tool calls or results belongs to the tools."""
    if record.get("toolCalls") or has_tool_results(parts_of(record.get("content"))):
        return Group.TOOL
    return GROUPS.get(type_of(record), Group.SESSION)


def text_in(content: Any) -> str:
    """Return a message's content as one text, without the model's thoughts."""
    return as_text(content) or "\n".join(texts_of(parts_of(content)))


def has_tool_results(parts: list[Json]) -> bool:
    """Whether a user message passes tool results to the model. The calls already hold those results."""
    old_style = as_text(parts[0].get("text")).startswith("[Function Response:")
    return old_style or any("functionResponse" in part for part in parts)


def is_from_model(message: Json) -> bool:
    """Whether the model wrote a reply. Gemini CLI also writes replies itself."""
    return bool(message.get("model") or message.get("tokens") or message.get("toolCalls"))
