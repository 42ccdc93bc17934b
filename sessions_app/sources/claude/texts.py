"""What the text of a `user` record really is: few of them hold the person's words."""

import re
from typing import NamedTuple

from sessions_app.sources.values import as_text, dig
from sessions_app.transcript import Json, Kind

INJECTED = re.compile(r"\s*<(system-reminder|ide_opened_file|ide_selection|local-command-caveat)>(.*?)</\1>", re.S)
OUTPUT_TAGS = ("local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr")
OUTPUTS = tuple(f"<{tag}>" for tag in OUTPUT_TAGS)


class Said(NamedTuple):
    kind: Kind
    text: str
    label: str = ""


def classify(text: str, record: Json) -> Said:
    text, origin = text.strip(), as_text(dig(record, "origin", "kind"))
    # The person can type any tag, so of their text only a whole command is taken for something else.
    typed = origin == "human" or record.get("promptSource") in ("typed", "sdk")
    if text.startswith(("<command-name>", "<command-message>")) and (not typed or text.endswith(">")):
        return Said(Kind.COMMAND, f"{inside('command-name', text)} {inside('command-args', text)}".strip())
    if text.startswith("<bash-input>") and (not typed or text.endswith("</bash-input>")):
        return Said(Kind.COMMAND, f"!{inside('bash-input', text)}")
    if typed and not record.get("isMeta"):
        return Said(Kind.PROMPT, text)
    if text.startswith(OUTPUTS):
        return Said(Kind.COMMAND, "\n".join(filter(None, (inside(tag, text) for tag in OUTPUT_TAGS))), "output")
    if text.startswith("<task-notification>"):
        return _notification(text)
    if text.startswith("[Request interrupted by user"):
        return Said(Kind.TURN_END, text)
    if text.startswith("Stop hook feedback:"):
        return Said(Kind.CONTEXT, text, "stop-hook")
    if record.get("isMeta") or origin:
        return Said(Kind.CONTEXT, text, origin or "meta")
    return Said(Kind.PROMPT, text)


def split_injected(text: str) -> tuple[list[Said], str]:
    """The context that leads a text, and the rest."""
    injected, end = [], 0
    while match := INJECTED.match(text, end):
        injected.append(Said(Kind.CONTEXT, match[2].strip(), match[1]))
        end = match.end()
    return injected, text[end:]


def inside(tag: str, text: str) -> str:
    """From the first opening to the last closing, since what lies between is not escaped."""
    rest = text.partition(f"<{tag}>")[2]
    content, closed, _ = rest.rpartition(f"</{tag}>")
    return (content if closed else rest).strip("\n")


def _notification(text: str) -> Said:
    heading = text.partition("<result>")[0]
    result, summary = inside("result", text), inside("summary", heading)
    if summary.startswith("Background command"):
        return Said(Kind.CONTEXT, summary, "task-notification")
    return Said(Kind.REPORT, result or summary or text, inside("task-id", heading))
