"""What Hermes tells of a command that it started in the background."""

import re

from sessions_app.agents.processes import Update
from sessions_app.lib.json_values import as_int, as_text
from sessions_app.transcript import Json

NOTIFICATION = re.compile(r"\[(?:IMPORTANT|SYSTEM): Background process (\S+) [^\n(]*\(exit code (-?\d{1,10}|None|\?)")


def started_id(fields: Json) -> str:
    """Of the process that a `terminal` result leaves running."""
    return as_text(fields.get("session_id")) if "pid" in fields else ""


def polled_updates(subject: str, fields: Json) -> list[Update]:
    """From a result of the `process` tool, whose subject is an action and the id of a process."""
    process_id = subject.partition(" ")[2]
    output = as_text(fields.get("output") or fields.get("output_preview"))
    exit_code = as_int(fields.get("exit_code"))
    killed = fields.get("status") == "killed" or fields.get("completion_reason") in ("killed", "lost", "failed_start")
    running = exit_code is None and not killed
    return [Update(process_id, output, exit_code, killed, running)] if output or not running else []


def notified_updates(text: str) -> list[Update]:
    found = NOTIFICATION.match(text)
    if not found:
        return []
    exit_code = None if found[2] in ("None", "?") else int(found[2])
    output = text.partition("\nOutput:\n")[2].removesuffix("]")
    return [Update(found[1], output, exit_code, killed=exit_code is None)]
