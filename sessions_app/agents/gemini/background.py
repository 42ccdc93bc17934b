"""Parse what Gemini CLI reports about commands that run in the background."""

import re

from sessions_app.agents.processes import ProcessUpdate
from sessions_app.lib.json_values import as_int, dig
from sessions_app.transcript import Json

STARTED = re.compile(r"Command (?:is running in background\. |moved to background \()PID: (\d{1,10})")
PROCESS_LIST_ITEM = re.compile(r"^- \[PID (\d{1,10})\] (\w+): ", re.MULTILINE)
PROCESS_LIST_ITEM_END = re.compile(r"`(?: \(Exit Code: (-?\d{1,10}|null)\))?( \(Signal: \w+\))?\s*\Z")
NOTIFICATION_START = "Background execution update:"
NOTIFICATION = re.compile(
    r"\[Background command completed (?P<how>successfully|with error)"
    r"[^\n]{0,1000}background-(?P<pid>\d{1,10})\.log\]"  # the name of the output file
)


def started_process_id(output: str) -> str:
    """Return the id of the process that a shell call left running, or an empty string."""
    started = STARTED.match(output)
    return started[1] if started else ""


def updates_from_poll(call: Json, output: str) -> list[ProcessUpdate]:
    """Return the updates in the result of a tool that reads or lists background processes, or [] for other tools."""
    if call.get("name") == "read_background_output":
        return [ProcessUpdate(str(as_int(dig(call, "args", "pid"))), output, running=True)]
    return _updates_from_process_list(output) if call.get("name") == "list_background_processes" else []


def _updates_from_process_list(output: str) -> list[ProcessUpdate]:
    """Return an update for each process that has ended. Only this list gives their exit codes."""
    _, *parts = PROCESS_LIST_ITEM.split(output)
    updates = []
    for pid, status, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        ending = PROCESS_LIST_ITEM_END.search(rest[-100:])
        if status != "RUNNING" and ending:
            exit_code = None if ending[1] in (None, "null") else int(ending[1])
            updates.append(ProcessUpdate(pid, exit_code=exit_code, killed=bool(ending[2])))
    return updates


def updates_from_notification(text: str) -> list[ProcessUpdate]:
    """Return the update in a notification. It says "successfully" for any exit code, so that proves no success."""
    found = NOTIFICATION.search(text) if text.startswith(NOTIFICATION_START) else None
    if not found:
        return []
    output = text[found.end() :].partition("</background_output>")[0].strip()
    failed = found["how"] == "with error"
    return [ProcessUpdate(found["pid"], output, killed=failed, running=not failed)]
