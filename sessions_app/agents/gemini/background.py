"""What Gemini CLI tells of a command that went on in the background."""

import re

from sessions_app.agents.processes import Update
from sessions_app.lib.json_values import as_int, dig
from sessions_app.transcript import Json

STARTED = re.compile(r"Command (?:is running in background\. |moved to background \()PID: (\d{1,10})")
LISTED = re.compile(r"^- \[PID (\d{1,10})\] (\w+): ", re.MULTILINE)
LISTED_ENDING = re.compile(r"`(?: \(Exit Code: (-?\d{1,10}|null)\))?( \(Signal: \w+\))?\s*\Z")
NOTIFICATION_START = "Background execution update:"
NOTIFICATION = re.compile(
    r"\[Background command completed (?P<how>successfully|with error)"
    r"[^\n]{0,1000}background-(?P<pid>\d{1,10})\.log\]"  # the name of the output file
)


def started_id(output: str) -> str:
    started = STARTED.match(output)
    return started[1] if started else ""


def polled_updates(call: Json, output: str) -> list[Update]:
    if call.get("name") == "read_background_output":
        return [Update(str(as_int(dig(call, "args", "pid"))), output, running=True)]
    return _listed_endings(output) if call.get("name") == "list_background_processes" else []


def _listed_endings(output: str) -> list[Update]:
    """The list of processes is the only place that gives their exit codes."""
    _, *parts = LISTED.split(output)
    updates = []
    for pid, status, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        ending = LISTED_ENDING.search(rest[-100:])
        if status != "RUNNING" and ending:
            exit_code = None if ending[1] in (None, "null") else int(ending[1])
            updates.append(Update(pid, exit_code=exit_code, killed=bool(ending[2])))
    return updates


def notified_updates(text: str) -> list[Update]:
    """A notification says `successfully` whatever the exit code was, so that settles nothing."""
    found = NOTIFICATION.search(text) if text.startswith(NOTIFICATION_START) else None
    if not found:
        return []
    output = text[found.end() :].partition("</background_output>")[0].strip()
    failed = found["how"] == "with error"
    return [Update(found["pid"], output, killed=failed, running=not failed)]
