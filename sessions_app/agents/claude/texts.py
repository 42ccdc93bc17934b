"""Classify the text of a `user` record. Most of them hold commands, notifications or context, and not a prompt."""

import re
from typing import NamedTuple

from sessions_app.lib.json_values import as_text, dig
from sessions_app.recorder import preview
from sessions_app.transcript import Json, Kind

INJECTED_TAGS = "system-reminder|ide_opened_file|ide_selection|ide_diagnostics|local-command-caveat"
INJECTED = re.compile(rf"\s*<({INJECTED_TAGS})>(.*?)</\1>", re.S)
OUTPUT_TAGS = ("local-command-stdout", "local-command-stderr", "bash-stdout", "bash-stderr")
OUTPUT_STARTS = tuple(f"<{tag}>" for tag in OUTPUT_TAGS)
NOTIFICATIONS = ("<task-notification>", "<bash-notification>", "<agent-notification>")
PEER_PREFACE = r"Another Claude session sent a message[^\n]*\n\s*"
PEER_MESSAGE = re.compile(rf"(?:{PEER_PREFACE})?<(teammate-message|agent-message|cross-session-message)\b")
ATTRIBUTE = re.compile(r'\s([\w-]+)="([^"]*)"')
PEER_ATTRIBUTES = re.compile(rf"(?:{ATTRIBUTE.pattern})*>")
# Claude Code starts a new session with these words when the user accepts a plan and clears the context.
PLAN_PREFACE = "Implement the following plan:\n"


class UserText(NamedTuple):
    """A text from a `user` record, with the kind of event that it becomes."""

    kind: Kind
    text: str
    label: str = ""
    summary: str = ""  # of a teammate's message


def classify(text: str, record: Json) -> UserText:
    """Return what kind of text this is, without the tags around it."""
    text = text.strip()
    origin = as_text(dig(record, "origin", "kind"))
    # The user can type any tag, so typed text counts as a command only if the tags enclose all of it.
    typed = origin == "human" or record.get("promptSource") in ("typed", "sdk")
    if text.startswith(("<command-name>", "<command-message>")) and (not typed or text.endswith(">")):
        return _parse_slash_command(text, record)
    if text.startswith("<bash-input>") and (not typed or text.endswith("</bash-input>")):
        return UserText(Kind.COMMAND, f"!{tag_content('bash-input', text)}")
    if not typed and (text == "/compact" or text.startswith("/compact ")):
        return UserText(Kind.NOTE, text)  # the command is written again in its usual form after the compaction
    if text.startswith(PLAN_PREFACE) and (not typed or record.get("planContent")):
        return UserText(Kind.PROMPT, as_text(record.get("planContent")) or text.removeprefix(PLAN_PREFACE))
    if typed and not record.get("isMeta"):
        return UserText(Kind.PROMPT, text)
    if text.startswith(OUTPUT_STARTS):
        return UserText(
            Kind.COMMAND, "\n".join(filter(None, (tag_content(tag, text) for tag in OUTPUT_TAGS))), "output"
        )
    if text.startswith(NOTIFICATIONS):
        return _parse_notification(text)
    if peer := PEER_MESSAGE.match(text):
        return _parse_peer_messages(text, peer[1])
    if text.startswith("<user-memory-input>"):
        return UserText(Kind.COMMAND, f"# {tag_content('user-memory-input', text)}")
    if text.startswith("Operation stopped by hook:"):
        return UserText(Kind.ERROR, text)
    if text.startswith("[Request interrupted by user"):
        return UserText(Kind.TURN_END, text)
    if text.startswith(("Stop hook feedback:", "SubagentStop hook feedback:")):
        return UserText(Kind.CONTEXT, text, "stop-hook")
    if record.get("isMeta") or origin:
        return UserText(Kind.CONTEXT, text, origin or "meta")
    return UserText(Kind.PROMPT, text)


def split_injected(text: str) -> tuple[list[UserText], str]:
    """Split a text into the context blocks that Claude Code put at its start, and the rest."""
    injected = []
    end = 0
    while match := INJECTED.match(text, end):
        injected.append(UserText(Kind.CONTEXT, match[2].strip(), match[1]))
        end = match.end()
    return injected, text[end:]


def tag_content(tag: str, text: str) -> str:
    """Return the text from a tag's first opening to its last closing. The content may hold the same tag unescaped."""
    rest = text.partition(f"<{tag}>")[2]
    content, closed, _ = rest.rpartition(f"</{tag}>")
    return (content if closed else rest).strip("\n")


def task_id_in(notification: str) -> str:
    """Return the id of the task or subagent that a notification is about."""
    heading = notification.partition("<result>")[0]
    return tag_content("task-id", heading) or tag_content("shell-id", heading) or tag_content("agent-id", heading)


def _parse_slash_command(text: str, record: Json) -> UserText:
    """Return a slash command as a prompt if it gives the model a task, and otherwise as a command.

    A command for the model starts with its message tag. One that Claude Code runs itself starts with its name tag.
    """
    name = tag_content("command-name", text)
    arguments = tag_content("command-args", text).strip()
    if not name or record.get("isMeta"):  # the model itself loaded a skill
        return UserText(Kind.CONTEXT, text, "meta")
    is_request = arguments and text.startswith("<command-message>")
    return UserText(Kind.PROMPT if is_request else Kind.COMMAND, f"/{name.removeprefix('/')} {arguments}".strip())


def _parse_notification(text: str) -> UserText:
    """Return a notification as context if it is about a command, and otherwise as a subagent's report."""
    heading = text.partition("<result>")[0]
    result = tag_content("result", text)
    summary = tag_content("summary", heading)
    if summary.startswith("Background command"):
        return UserText(Kind.CONTEXT, summary, "task-notification")
    return UserText(Kind.REPORT, result or tag_content("event", text) or summary or text, task_id_in(text))


def _parse_peer_messages(text: str, tag: str) -> UserText:
    """Return the messages from other agents in a text as one report, without the advice around them."""
    attributes: list[dict[str, str]] = []
    bodies = []
    for message in text.split(f"<{tag}")[1:]:
        heading = PEER_ATTRIBUTES.match(message)
        if heading:
            attributes.append(dict(ATTRIBUTE.findall(heading[0])))
            bodies.append(message[heading.end() :].partition(f"</{tag}>")[0].strip())
    if not any(bodies):
        return UserText(Kind.REPORT, text)
    senders = dict.fromkeys(given.get("teammate_id") or given.get("from", "") for given in attributes)
    summary = attributes[0].get("summary") or preview(bodies[0])
    return UserText(Kind.REPORT, "\n\n".join(bodies), ", ".join(senders), summary)
