"""Separate what the user typed from what OpenClaw's gateway adds to a message or sends by itself."""

import re

from sessions_app.agents.pi.entries import AddedTexts, split_prompt
from sessions_app.lib.json_values import as_text, dig
from sessions_app.transcript import Json

TIME_PREFIX = re.compile(r"\A\s*\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\] ?")
WRAPPERS_BY_LABEL = {
    "internal-context": re.compile(
        r"<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?(?:<<<END_OPENCLAW_INTERNAL_CONTEXT>>>|\Z)", re.DOTALL
    ),
    "system-event": re.compile(r"^System(?: \(untrusted\))?: \[[^\]\n]{0,60}\d:\d\d[^\n]*\n*", re.MULTILINE),
    "metadata": re.compile(
        r"^[^\n]*(?:\(untrusted[^)\n]{0,40}\)|⟦openclaw:ctx⟧)[^\n]{0,80}\n```json\n.*?\n```\n*",
        re.DOTALL | re.MULTILINE,
    ),
}
TASK = re.compile(r"^\[Subagent Task\]:?(.*?)(?:\nBegin\.[^\n]*)?\Z", re.DOTALL | re.MULTILINE)
SENDER = re.compile(r"^session_id: (?!unknown$)(\S+)$", re.MULTILINE)
INTER_SESSION = "inter_session"
ORIGINS_BY_PREFIX = {
    "[Inter-session message]": INTER_SESSION,
    "[OpenClaw heartbeat poll]": "heartbeat",
    "A new session was started via": "new-session",
    "[Subagent Context]": "subagent-context",
}


def split_user_text(text: str) -> tuple[str, AddedTexts]:
    """Return the text that the user typed, and the labelled texts that were added to it."""
    added: AddedTexts = []
    for label, wrapper in WRAPPERS_BY_LABEL.items():
        if found := wrapper.findall(text):
            added += [(label, part.strip()) for part in found]
            text = wrapper.sub("", text)
    text, expanded = split_prompt(TIME_PREFIX.sub("", text).strip())
    return text, added + expanded


def subagent_task(text: str) -> tuple[str, AddedTexts] | None:
    """Split a subagent's first message into its task and its instructions. Return None for any other message."""
    task = TASK.search(text) if text.startswith("[Subagent Context]") else None
    return (task[1], [("subagent-context", text[: task.start()].strip())]) if task else None


def find_origin(message: Json, text: str) -> str:
    """Return a label for what sent the message, such as "heartbeat". Return an empty string for the user."""
    kind = as_text(dig(message, "provenance", "kind"))
    if kind == INTER_SESSION:
        return kind
    for prefix, origin in ORIGINS_BY_PREFIX.items():
        if text.startswith(prefix):
            return origin
    return kind if kind == "internal_system" else ""


def find_sender(text: str) -> str:
    """Return the subagent's session id from its report, or an empty string."""
    found = SENDER.search(text)
    return found[1] if found else ""
