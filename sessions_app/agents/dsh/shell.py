"""Parse how a shell command ended, and what DSH says later about a background job."""

import re
from typing import NamedTuple

from sessions_app.agents.processes import ProcessUpdate

# Only the very end of a result counts, because a command's output can look like a marker.
TAIL_LENGTH = 600
LINE_START = r"(?:^|\n)"
NUMBER = r"(-?\d{1,10})"
SHELL_RESET = re.compile(rf"{LINE_START}The persistent \w+ shell was reset;[^\n]*\s*\Z")
EXIT = re.compile(rf"{LINE_START}\[(?:exit code:|Command finished with exit code|shell exited: code) {NUMBER}\]\s*\Z")
STOPPED = re.compile(rf"{LINE_START}\[(?:killed by signal: \w+|timed out after \d+ms|stopped: [^\n]*)\]\s*\Z")
MOVED_TO_JOB = re.compile(
    rf"{LINE_START}\[still running after \d+ms; moved to background job ([^\s\]]+)\]"
    r"(?:\n[^\n]*)?\s*\Z"  # one line of advice for the model
)
STARTED_AS_JOB = re.compile(r"started background \w+ (\S+)\s*")

JOB_STATUS = re.compile(r"\[status: (\w+)(?:, ([^\n]*))?\]")
JOB_EXIT = re.compile(rf"exit code: {NUMBER}")
JOB_NOTICE = re.compile(r"background job (\S+) \(")
FAILED_JOB_STATUSES = ("killed", "failed")
NO_NEW_OUTPUT = "(no new output)"


class ShellEnding(NamedTuple):
    """How a shell command ended."""

    error: bool = False
    exit_code: int | None = None
    job_id: str = ""  # set if the command goes on in the background


def parse_ending(output: str, error: bool) -> ShellEnding:
    """Return how a command ended, from the markers at the end of its output."""
    tail, was_reset = SHELL_RESET.subn("", output[-TAIL_LENGTH:])
    if exited := EXIT.search(tail):
        return ShellEnding(error, int(exited[1]))
    # A persistent shell that was reset without an exit code has timed out or was killed.
    if error or was_reset or STOPPED.search(tail):
        return ShellEnding(error=True)
    if job := MOVED_TO_JOB.search(tail) or STARTED_AS_JOB.fullmatch(output):
        return ShellEnding(job_id=job[1])
    return ShellEnding(exit_code=0)


def job_update(job_id: str, status: str, detail: str, output: str = "") -> ProcessUpdate:
    """Return the update for a job's status. DSH also calls a job `completed` if its exit code is not 0."""
    exited = JOB_EXIT.match(detail)
    killed = status in FAILED_JOB_STATUSES
    running = not killed and status != "completed"
    return ProcessUpdate(job_id, output, int(exited[1]) if exited else None, killed, running)


def polled_updates(tool: str, job_id: str, text: str) -> list[ProcessUpdate]:
    """Return the update in a result of `job_output` or `job_kill`, if it has one."""
    if tool == "job_kill" and text.startswith("requested cancellation"):
        return [ProcessUpdate(job_id, killed=True)]
    output, _, last_line = text.rstrip().rpartition("\n")
    status = JOB_STATUS.search(last_line[-TAIL_LENGTH:])
    if not status:
        return []
    return [job_update(job_id, status[1], status[2] or "", output.removeprefix(NO_NEW_OUTPUT))]


def notified_updates(text: str) -> list[ProcessUpdate]:
    """Return the update in a message that tells the model of a job's end, if the text is one."""
    job = JOB_NOTICE.match(text)
    status = JOB_STATUS.match(text.rpartition(") finished ")[2]) if job else None
    return [job_update(job[1], status[1], status[2] or "")] if job and status else []
