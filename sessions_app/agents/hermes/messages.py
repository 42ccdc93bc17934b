"""What a message says, whether it comes from the database or from a file."""

import re
from datetime import datetime
from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_objects, as_text, as_time, dig, parse_arguments, parse_or_none, text_of
from sessions_app.transcript import Json

# Fields that dshviz adds to a line, for what only other rows, sessions or files can show.
RELATION = "_relation"  # of the session to its parent
WHOLE_TURNS = "_whole_turns"  # the release writes and stamps a turn only once it has ended
INHERITED = "_inherited"  # a branch began with this message
COPY = "_copy"  # a compaction wrote this message again
MERGED_COPY = "_merged_copy"  # the summary is new, and the message that holds it is a copy
UNDONE = "_undone"
RECOVERED = "_recovered"  # only the snapshot has it
CHILD = "_child"  # the subagent whose report this is

PARTS = "\0json:"
REPORT = "[ASYNC DELEGATION"
SUMMARY = re.compile(
    r"(?:\[PRIOR CONTEXT[^\n]*\n(?P<before>.*?)(?:\[END OF PRIOR CONTEXT[^\n]*\s*)?)?"
    r"(?:\[CONTEXT COMPACTION[^\]\n]*\](?: Earlier turns were compacted[^\n]*\n)?|\[CONTEXT SUMMARY\]:)"
    r"(?P<summary>.*?)(?:--- END OF CONTEXT SUMMARY[^\n]*(?P<after>.*))?\Z",
    re.DOTALL,
)
SKILL = re.compile(r'\[(?:IMPORTANT|SYSTEM): The user has invoked the (?:"/?([^"\n]*)")?')
SKILL_INSTRUCTION = "alongside the skill invocation: "
BUNDLE_INSTRUCTION = re.compile(r"\nUser instruction: (.*?)(?:\n\n\[Loaded as part of the |\Z)", re.DOTALL)
MODEL_SWITCH = re.compile(r"\[Note: model was just switched from \S+ to (\S+?)\.?[\s\]]")
NUDGE = "nudge"
# How injected text starts, its name, and what parts it from any typed text after it. The first match counts.
INJECTED = (
    ("[IMPORTANT: Background process", "background process", None),
    ("[SYSTEM: Background process", "background process", None),
    ("[Note: model was just switched", "model switch", "]\n\n"),
    ("[Your active task list was preserved", "todos", "\n\n"),
    ("[System note:", "system note", "]\n\n"),
    ("[IMPORTANT:", "system note", "]\n\n"),
    ("[SYSTEM:", "system note", "]\n\n"),
    ("[System:", NUDGE, "]\n\n"),
    ("You've reached the maximum number of tool-calling iterations", NUDGE, None),
    ("You just executed tool calls but returned an empty response", NUDGE, None),
    ("Continue from the compressed conversation context above.", NUDGE, None),
)


class Summary(NamedTuple):
    text: str
    rest: str  # of the message that it was merged into


def content_of(message: Json) -> Any:
    """Text, or a list of parts."""
    content = message.get("content")
    if isinstance(content, str) and content.startswith(PARTS):
        content = parse_or_none(content.removeprefix(PARTS)) or content
    return content.get("content") if isinstance(content, dict) else content


def text_in(message: Json) -> str:
    return text_of(content_of(message))


def images_in(content: Any) -> list[str]:
    addresses = (as_text(dig(part, "image_url", "url") or part.get("image_url")) for part in as_objects(content))
    return [address for address in addresses if address.startswith("data:")]


def calls_in(message: Json) -> list[Json]:
    return as_objects(parse_arguments(message.get("tool_calls")))


def summary_in(message: Json) -> Summary | None:
    found = SUMMARY.match(text_in(message)) if message.get("role") in ("user", "assistant") else None
    return Summary(found["summary"].strip(), (found["before"] or found["after"] or "").strip()) if found else None


def split_prompt(text: str) -> tuple[list[tuple[str, str]], str]:
    """What Hermes put into a user message, as (name, text), and what the person typed."""
    injected: list[tuple[str, str]] = []
    while text:
        if SKILL.match(text):
            return [*injected, ("skill", text)], _skill_instruction(text)
        name, divider = next((rule[1:] for rule in INJECTED if text.startswith(rule[0])), ("", None))
        if not name:
            break
        note, divider, text = text.partition(divider) if divider else (text, "", "")
        injected.append((name, (note + divider).strip()))
    return injected, text.strip()


def _skill_instruction(text: str) -> str:
    if SKILL_INSTRUCTION in text:
        return text.rpartition(SKILL_INSTRUCTION)[2].partition("\n\n[Runtime note:")[0].strip()
    found = BUNDLE_INSTRUCTION.search(text) if " skill bundle," in text.partition("\n")[0] else None
    return found[1].strip() if found else ""


def fingerprint(message: Json, text: str | None = None) -> tuple[str, ...]:
    """Equal for a message and its copies, in which tool output and arguments may be shortened."""
    role = as_text(message.get("role"))
    if role == "tool":
        return role, as_text(message.get("tool_call_id"))
    if calls := calls_in(message):
        return role, "calls", *(as_text(call.get("id")) for call in calls)
    text = text_in(message) if text is None else text
    return role, (split_prompt(text)[1] if role == "user" else "") or text.strip()


def time_of(value: Any) -> int | None:
    """From the database's epoch seconds or a file's local time, whose zone is taken to be this machine's."""
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value).timestamp()
        except (ValueError, OverflowError, OSError):
            return None
    return as_time(value * 1000) if type(value) in (int, float) else None


def directory_in(system_prompt: Any) -> str:
    found = re.search(r"^Current working directory: (.+)", as_text(system_prompt), re.MULTILINE)
    return found[1].strip() if found else ""
