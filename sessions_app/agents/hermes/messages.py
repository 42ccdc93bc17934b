"""Read the content of a message, from the database or from a file."""

import re
from datetime import datetime
from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_objects, as_text, as_time, dig, parse_arguments, parse_or_none, text_of
from sessions_app.transcript import Json

# dshviz adds these fields to a line, because the reader cannot see other rows, sessions or files.
RELATION = "_relation"  # how the session is related to its parent
WHOLE_TURNS = "_whole_turns"  # this release writes a turn only when it ends, so its times are useless
INHERITED = "_inherited"  # a branch copied this message from its parent
COPY = "_copy"  # a compaction wrote this message again
MERGED_COPY = "_merged_copy"  # the summary is new, and the message that holds it is a copy
UNDONE = "_undone"
RECOVERED = "_recovered"  # only the snapshot has this message
CHILD = "_child"  # the id of the subagent that sent this report

JSON_CONTENT_PREFIX = "\0json:"
REPORT_PREFIX = "[ASYNC DELEGATION"
SUMMARY = re.compile(
    # The summary may be merged into another message, whose own text comes before or after it.
    r"(?:\[PRIOR CONTEXT[^\n]*\n(?P<before>.*?)(?:\[END OF PRIOR CONTEXT[^\n]*\s*)?)?"
    r"(?:\[CONTEXT COMPACTION[^\]\n]*\](?: Earlier turns were compacted[^\n]*\n)?|\[CONTEXT SUMMARY\]:)"
    r"(?P<summary>.*?)(?:--- END OF CONTEXT SUMMARY[^\n]*(?P<after>.*))?\Z",
    re.DOTALL,
)
SKILL = re.compile(r'\[(?:IMPORTANT|SYSTEM): The user has invoked the (?:"/?([^"\n]*)")?')
SKILL_INSTRUCTION = "alongside the skill invocation: "
BUNDLE_INSTRUCTION = re.compile(r"\nUser instruction: (.*?)(?:\n\n\[Loaded as part of the |\Z)", re.DOTALL)
MODEL_SWITCH = re.compile(r"\[Note: model was just switched from \S+ to (\S+?)\.?[\s\]]")
NUDGE = "nudge"  # the label of a message that tells the model to continue
# Each row has the start of a text that Hermes adds, its label, and the separator before any typed text.
# With no separator, the whole message is from Hermes. The first matching row is used.
INJECTED_PREFIXES = (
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
    rest: str  # the other text of the message that holds the summary


def content_of(message: Json) -> Any:
    """Return the message's content, which is a text or a list of parts."""
    content = message.get("content")
    if isinstance(content, str) and content.startswith(JSON_CONTENT_PREFIX):
        content = parse_or_none(content.removeprefix(JSON_CONTENT_PREFIX)) or content
    return content.get("content") if isinstance(content, dict) else content


def text_in(message: Json) -> str:
    return text_of(content_of(message))


def images_in(content: Any) -> list[str]:
    """Return the data URL of each embedded image."""
    urls = (as_text(dig(part, "image_url", "url") or part.get("image_url")) for part in as_objects(content))
    return [url for url in urls if url.startswith("data:")]


def calls_in(message: Json) -> list[Json]:
    return as_objects(parse_arguments(message.get("tool_calls")))


def summary_in(message: Json) -> Summary | None:
    """Return the compaction summary that a message holds, if it has one."""
    found = SUMMARY.match(text_in(message)) if message.get("role") in ("user", "assistant") else None
    if not found:
        return None
    rest = found["before"] or found["after"] or ""
    return Summary(found["summary"].strip(), rest.strip())


def split_prompt(text: str) -> tuple[list[tuple[str, str]], str]:
    """Return the (label, text) pairs that Hermes added to a user message, and the text that the user typed."""
    added: list[tuple[str, str]] = []
    while text:
        if SKILL.match(text):
            return [*added, ("skill", text)], _typed_after_skill(text)
        rule = next((rule for rule in INJECTED_PREFIXES if text.startswith(rule[0])), None)
        if not rule:
            break
        _, label, separator = rule
        if not separator:
            return [*added, (label, text.strip())], ""
        note, found_separator, text = text.partition(separator)
        added.append((label, (note + found_separator).strip()))
    return added, text.strip()


def _typed_after_skill(text: str) -> str:
    """Return what the user typed after a skill's slash command."""
    if SKILL_INSTRUCTION in text:
        return text.rpartition(SKILL_INSTRUCTION)[2].partition("\n\n[Runtime note:")[0].strip()
    found = BUNDLE_INSTRUCTION.search(text) if " skill bundle," in text.partition("\n")[0] else None
    return found[1].strip() if found else ""


def fingerprint(message: Json, text: str | None = None) -> tuple[str, ...]:
    """Return a value that is equal for a message and its copies. `text` replaces the message's own text.

    Calls and results are identified by their ids, because a copy may have shortened arguments and output.
    """
    role = as_text(message.get("role"))
    if role == "tool":
        return role, as_text(message.get("tool_call_id"))
    if calls := calls_in(message):
        return role, "calls", *(as_text(call.get("id")) for call in calls)
    text = text_in(message) if text is None else text
    typed = split_prompt(text)[1] if role == "user" else ""
    return role, typed or text.strip()


def parse_time(value: Any) -> int | None:
    """Return Unix milliseconds from the database's seconds, or from a file's time in this machine's time zone."""
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value).timestamp()
        except (ValueError, OverflowError, OSError):
            return None
    return as_time(value * 1000) if type(value) in (int, float) else None


def cwd_in_system_prompt(system_prompt: Any) -> str:
    found = re.search(r"^Current working directory: (.+)", as_text(system_prompt), re.MULTILINE)
    return found[1].strip() if found else ""


def branch_in_system_prompt(system_prompt: str) -> str:
    found = re.search(r"^- Root: .+\n- Branch: ([^\s(]\S*)", system_prompt, re.MULTILINE)
    return found[1] if found else ""
