"""Parse what OpenClaw reports about commands that run in the background."""

import re

from sessions_app.agents.processes import ProcessUpdate
from sessions_app.lib.json_values import as_int, as_object, as_text, text_of
from sessions_app.transcript import Json

NOTIFICATION = re.compile(
    r"Exec (?P<status>completed|failed) "
    r"\((?P<id>[\w-]{1,8}), "  # only the start of the id
    r"(?:code (?P<code>-?\d{1,10})|[^)\n]{1,40})\)"
    r"(?: :: (?P<output>[^\n]*))?"
)


def updates_from_poll(subject: str, result: Json) -> list[ProcessUpdate]:
    """Return the update in a result of the `process` tool. The subject is an action and a process id."""
    action, _, process_id = subject.partition(" ")
    details = as_object(result.get("details"))
    status = details.get("status")
    if action == "kill" and status == "completed":
        return [ProcessUpdate(process_id, killed=True)]
    if action not in ("poll", "log") or "sessionId" not in details:
        return []
    exit_code = as_int(details.get("exitCode"))
    killed = status == "failed" or bool(details.get("exitSignal"))
    running = exit_code is None and not killed
    return [ProcessUpdate(process_id, text_of(result.get("content")), exit_code, killed, running)]


def updates_from_notification(text: str) -> list[ProcessUpdate]:
    """Return an update for each command whose end the text announces. Each has only the start of the process id."""
    updates = []
    for found in NOTIFICATION.finditer(text):
        exit_code = int(found["code"]) if found["code"] else None
        killed = found["status"] == "failed" or exit_code is None
        updates.append(ProcessUpdate(found["id"], as_text(found["output"]), exit_code, killed))
    return updates
