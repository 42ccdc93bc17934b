"""What of a user message the person typed. The gateway wraps prompts, and sends messages of its own."""

import re

from sessions_app.agents.pi.entries import Injected, as_typed
from sessions_app.lib.json_values import as_text, dig
from sessions_app.transcript import Json

TIME = re.compile(r"\A\s*\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*\] ?")
WRAPPINGS = {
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
OWN_OPENINGS = {
    "[Inter-session message]": INTER_SESSION,
    "[OpenClaw heartbeat poll]": "heartbeat",
    "A new session was started via": "new-session",
    "[Subagent Context]": "subagent-context",
}


def unwrap(text: str) -> tuple[str, Injected]:
    injected: Injected = []
    for label, wrapping in WRAPPINGS.items():
        if found := wrapping.findall(text):
            injected += [(label, part.strip()) for part in found]
            text = wrapping.sub("", text)
    text, expanded = as_typed(TIME.sub("", text).strip())
    return text, injected + expanded


def subagent_task(text: str) -> tuple[str, Injected] | None:
    task = TASK.search(text) if text.startswith("[Subagent Context]") else None
    return (task[1], [("subagent-context", text[: task.start()].strip())]) if task else None


def origin(message: Json, text: str) -> str:
    """Empty for the person."""
    kind = as_text(dig(message, "provenance", "kind"))
    if kind == INTER_SESSION:
        return kind
    named = next((name for opening, name in OWN_OPENINGS.items() if text.startswith(opening)), "")
    return named or (kind if kind == "internal_system" else "")


def sender(text: str) -> str:
    """The session id that a subagent's report gives for itself."""
    named = SENDER.search(text)
    return named[1] if named else ""
