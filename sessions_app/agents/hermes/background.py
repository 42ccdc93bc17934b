"""Parse what Hermes reports about commands that run in the background."""

import re

from sessions_app.agents.processes import ProcessUpdate
from sessions_app.lib.json_values import as_int, as_text
from sessions_app.transcript import Json

NOTIFICATION = re.compile(r"\[(?:IMPORTANT|SYSTEM): Background process (\S+) [^\n(]*\(exit code (-?\d{1,10}|None|\?)")


def started_process_id(fields: Json) -> str:
    """Return the id of the process that a `terminal` call left running, or an empty string."""
    return as_text(fields.get("session_id")) if "pid" in fields else ""


def updates_from_poll(subject: str, fields: Json) -> list[ProcessUpdate]:
    """Return the update in a result of the `process` tool. The subject is an action and a process id."""
    process_id = subject.partition(" ")[2]
    output = as_text(fields.get("output") or fields.get("output_preview"))
    exit_code = as_int(fields.get("exit_code"))
    killed = fields.get("status") == "killed" or fields.get("completion_reason") in ("killed", "lost", "failed_start")
    running = exit_code is None and not killed
    return [ProcessUpdate(process_id, output, exit_code, killed, running)] if output or not running else []


def updates_from_notification(text: str) -> list[ProcessUpdate]:
    found = NOTIFICATION.match(text)
    if not found:
        return []
    exit_code = None if found[2] in ("None", "?") else int(found[2])
    output = text.partition("\nOutput:\n")[2].removesuffix("]")
    return [ProcessUpdate(found[1], output, exit_code, killed=exit_code is None)]
