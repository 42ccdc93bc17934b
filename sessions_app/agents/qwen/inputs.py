"""Parse the lines of type `user`: what a person typed, and what Qwen Code says about background work."""

import html
from itertools import takewhile
from typing import NamedTuple

from sessions_app.agents.parts import texts_of
from sessions_app.agents.processes import ProcessUpdate
from sessions_app.agents.qwen.records import message_parts
from sessions_app.lib.json_values import as_int, as_text, dig
from sessions_app.transcript import Json

MID_TURN = "mid_turn_user_message"
TYPED_SUBTYPES = ("", MID_TURN, "realtime_message")
# Qwen Code appends parts to a prompt: the files that it names with @, and the output of hooks.
ADDITION_STARTS = ("--- Content from referenced files ---", "<qwen:user-prompt-submit-context>")
NOTIFICATION_TAG = "<task-notification>"


class Notification(NamedTuple):
    """News of a subagent, or of a command if it has an `update`."""

    task_id: str
    text: str
    update: ProcessUpdate | None


def is_typed(record: Json) -> bool:
    """Return whether a person wrote the message. A subagent's task counts as typed."""
    is_automatic = record.get("provenance") == "system" or record.get("externalInputKind") == "notification"
    return as_text(record.get("subtype")) in TYPED_SUBTYPES and not is_automatic


def split_prompt(record: Json) -> tuple[str, str]:
    """Return the text that the user typed, and the text that Qwen Code added to it."""
    texts = texts_of(message_parts(record))
    typed = list(takewhile(lambda text: not text.lstrip().startswith(ADDITION_STARTS), texts))
    shown = as_text(dig(record, "systemPayload", "displayText"))
    return shown or "\n".join(typed), "".join(texts[len(typed) :]).strip()


def parse_notifications(text: str) -> list[Notification]:
    """Return the notifications in a message. Several can arrive together."""
    return [_parse_notification(block) for block in text.split(NOTIFICATION_TAG)[1:]]


def _parse_notification(block: str) -> Notification:
    task_id = _field(block, "task-id")
    summary = _field(block, "summary")
    if _field(block, "kind") != "shell":
        return Notification(task_id, _field(block, "result") or summary, None)
    output = _field(block, "output-tail")
    exit_code = as_int(_field(block, "exit-code"))
    update = ProcessUpdate(task_id, output, exit_code, killed=_field(block, "status") != "completed")
    return Notification(task_id, f"{summary}\n{output}".strip(), update)


def _field(block: str, tag: str) -> str:
    """Return the text of an XML element, or an empty string."""
    element, closed, _ = block.partition(f"<{tag}")[2].partition(f"</{tag}>")
    return html.unescape(element.partition(">")[2]).strip() if closed else ""
