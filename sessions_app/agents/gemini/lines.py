"""What a line is, and what the parts of a message hold."""

import re
from typing import Any, NamedTuple

from sessions_app.agents.gemini.background import NOTIFICATION_START
from sessions_app.lib.json_values import as_list, as_text, as_time, dig
from sessions_app.transcript import Group, Json

GROUPS = {"user": Group.USER, "gemini": Group.ASSISTANT, "error": Group.TURN, "$rewindTo": Group.TURN}
NUDGE = "nudge"
# How the texts begin that the program sends in the person's name.
INJECTED = {
    "<session_context>": "session-context",
    "Here is the user's editor context": "editor-context",
    "Here is a summary of changes in the user's editor context": "editor-context",
    NOTIFICATION_START: "background-command",
    "System: Please continue.": NUDGE,
    "System: Potential loop detected.": NUDGE,
    "[System: You ": NUDGE,
}
WRAPPED = re.compile(r"<(hook|loaded)_context>.*?(?:</\1_context>\s*|\Z)", re.DOTALL)
REFERENCED_FILES = "--- Content from referenced files ---"
SUMMARY = re.compile(r"\s*(?:<scratchpad>.*?)?<state_snapshot>", re.DOTALL)
STEERING = re.compile(r"User steering update:\n<user_input>\n(.*)\n</user_input>", re.DOTALL)
SHELL_COMMAND = re.compile(
    r"I ran the following shell command:\n```sh\n(.*?)\n```\n\nThis produced the following result:\n```\n(.*)\n```",
    re.DOTALL,
)


class UserText(NamedTuple):
    typed: str
    context: list[tuple[str, str]]  # label, text
    files: str = ""  # what the person's `@path` commands read


def type_of(record: Json) -> str:
    if "type" in record:
        return as_text(record["type"])
    return "session" if "sessionId" in record else as_text(next(iter(record), ""))


def time_of(record: Json) -> int | None:
    return as_time(record.get("timestamp") or record.get("startTime") or dig(record, "$set", "lastUpdated"))


def group_of(record: Json) -> Group:
    if record.get("toolCalls") or repeats_results(parts_of(record.get("content"))):
        return Group.TOOL
    return GROUPS.get(type_of(record), Group.SESSION)


def parts_of(content: Any) -> list[Json]:
    """Content is a string, a part, or a list of either."""
    parts = as_list(content) or [content]
    return [part if isinstance(part, dict) else {"text": part} for part in parts]


def texts_of(parts: list[Json]) -> list[str]:
    return [text for part in parts if not part.get("thought") and (text := as_text(part.get("text")))]


def text_in(content: Any) -> str:
    return as_text(content) or "\n".join(texts_of(parts_of(content)))


def pictures_in(parts: list[Json]) -> list[Any]:
    inline = (part["inlineData"] for part in parts if "inlineData" in part)
    return [data.get("data") for data in inline if as_text(dig(data, "mimeType")).startswith("image/")]


def repeats_results(parts: list[Json]) -> bool:
    """Whether a user message only hands the model what the tools returned."""
    old_style = as_text(parts[0].get("text")).startswith("[Function Response:")
    return old_style or any("functionResponse" in part for part in parts)


def from_model(message: Json) -> bool:
    """The program also makes up replies of its own."""
    return bool(message.get("model") or message.get("tokens") or message.get("toolCalls"))


def split_user_text(message: Json) -> UserText:
    """Tell what the person typed from what the program added."""
    text, marker, files = text_in(message.get("content")).partition(REFERENCED_FILES)
    own, context = [], []
    for part in [text] if marker else texts_of(parts_of(message.get("content"))):
        rest = part.strip()
        while wrapped := WRAPPED.match(rest):
            context.append((f"{wrapped[1]}-context", wrapped[0].strip()))
            rest = rest[wrapped.end() :]
        if label := next((label for start, label in INJECTED.items() if rest.startswith(start)), ""):
            context.append((label, rest))
        elif rest:
            own.append(rest)
    typed, shown = "\n".join(own), text_in(message.get("displayContent")).strip()
    # A request that the program sends by itself still carries the `displayContent` of the prompt before it.
    if shown and typed == "Please continue." != shown:
        return UserText("", [(NUDGE, typed)])
    if shown and typed and shown != typed:
        context.append(("expanded-prompt", typed))
        typed = shown
    return UserText(typed, context, files.removesuffix("--- End of content ---").strip())
