"""What the text of a `user` record really is: few of them hold the person's words."""

import re
from typing import NamedTuple

from sessions_app.lib.json_values import as_text, dig
from sessions_app.recorder import preview
from sessions_app.transcript import Json, Kind

INJECTED_TAGS = "system-reminder|ide_opened_file|ide_selection|ide_diagnostics|local-command-caveat"
INJECTED = re.compile(rf"\s*<({INJECTED_TAGS})>(.*?)</\1>", re.S)
OUTPUT_TAGS = ("local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr")
OUTPUTS = tuple(f"<{tag}>" for tag in OUTPUT_TAGS)
NOTIFICATIONS = ("<task-notification>", "<bash-notification>", "<agent-notification>")
PEER_PREFACE = r"Another Claude session sent a message[^\n]*\n\s*"
PEER_MESSAGE = re.compile(rf"(?:{PEER_PREFACE})?<(teammate-message|agent-message|cross-session-message)\b")
ATTRIBUTE = re.compile(r'\s([\w-]+)="([^"]*)"')
PEER_ATTRIBUTES = re.compile(rf"(?:{ATTRIBUTE.pattern})*>")
# Claude Code starts a new session with these words when the person accepts a plan and clears the context.
PLAN_PREFACE = "Implement the following plan:\n"


class Said(NamedTuple):
    kind: Kind
    text: str
    label: str = ""
    summary: str = ""  # of a teammate's message


def classify(text: str, record: Json) -> Said:
    text, origin = text.strip(), as_text(dig(record, "origin", "kind"))
    # The person can type any tag, so of their text only a whole command is taken for something else.
    typed = origin == "human" or record.get("promptSource") in ("typed", "sdk")
    if text.startswith(("<command-name>", "<command-message>")) and (not typed or text.endswith(">")):
        return _slash_command(text, record)
    if text.startswith("<bash-input>") and (not typed or text.endswith("</bash-input>")):
        return Said(Kind.COMMAND, f"!{inside('bash-input', text)}")
    if not typed and (text == "/compact" or text.startswith("/compact ")):
        return Said(Kind.NOTE, text)  # the command is written again in its usual form after the compaction
    if text.startswith(PLAN_PREFACE) and (not typed or record.get("planContent")):
        return Said(Kind.PROMPT, as_text(record.get("planContent")) or text.removeprefix(PLAN_PREFACE))
    if typed and not record.get("isMeta"):
        return Said(Kind.PROMPT, text)
    if text.startswith(OUTPUTS):
        return Said(Kind.COMMAND, "\n".join(filter(None, (inside(tag, text) for tag in OUTPUT_TAGS))), "output")
    if text.startswith(NOTIFICATIONS):
        return _notification(text)
    if peer := PEER_MESSAGE.match(text):
        return _peer_messages(text, peer[1])
    if text.startswith("<user-memory-input>"):
        return Said(Kind.COMMAND, f"# {inside('user-memory-input', text)}")
    if text.startswith("Operation stopped by hook:"):
        return Said(Kind.ERROR, text)
    if text.startswith("[Request interrupted by user"):
        return Said(Kind.TURN_END, text)
    if text.startswith(("Stop hook feedback:", "SubagentStop hook feedback:")):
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


def task_id_in(notification: str) -> str:
    heading = notification.partition("<result>")[0]
    return inside("task-id", heading) or inside("shell-id", heading) or inside("agent-id", heading)


def _slash_command(text: str, record: Json) -> Said:
    """A command for the model starts with its message, and one that the program runs itself with its name."""
    name, arguments = inside("command-name", text), inside("command-args", text).strip()
    if not name or record.get("isMeta"):  # the model itself loaded a skill
        return Said(Kind.CONTEXT, text, "meta")
    is_request = arguments and text.startswith("<command-message>")
    return Said(Kind.PROMPT if is_request else Kind.COMMAND, f"/{name.removeprefix('/')} {arguments}".strip())


def _notification(text: str) -> Said:
    heading = text.partition("<result>")[0]
    result, summary = inside("result", text), inside("summary", heading)
    if summary.startswith("Background command"):
        return Said(Kind.CONTEXT, summary, "task-notification")
    return Said(Kind.REPORT, result or inside("event", text) or summary or text, task_id_in(text))


def _peer_messages(text: str, tag: str) -> Said:
    """One record can hold several messages. What surrounds them is advice for the model."""
    attributes: list[dict[str, str]] = []
    bodies = []
    for message in text.split(f"<{tag}")[1:]:
        heading = PEER_ATTRIBUTES.match(message)
        if heading:
            attributes.append(dict(ATTRIBUTE.findall(heading[0])))
            bodies.append(message[heading.end() :].partition(f"</{tag}>")[0].strip())
    if not any(bodies):
        return Said(Kind.REPORT, text)
    senders = dict.fromkeys(given.get("teammate_id") or given.get("from", "") for given in attributes)
    summary = attributes[0].get("summary") or preview(bodies[0])
    return Said(Kind.REPORT, "\n\n".join(bodies), ", ".join(senders), summary)
