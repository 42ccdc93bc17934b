"""Follow commands that keep running in the background. Claude Code calls them tasks."""

import re
from dataclasses import dataclass

from sessions_app.agents.claude.texts import tag_content, task_id_in
from sessions_app.lib.json_values import as_text
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.recorder.tools import MAX_BACKGROUND_CALLS
from sessions_app.transcript import Json, ToolCall, ToolKind

MAX_OUTPUT_FILES = 8
MAX_OVERLAP = 2000  # characters of a task's output that are kept to recognise it when it is read again
STOPPING_TOOLS = ("TaskStop", "KillShell", "KillBash")
FAILED_STATES = ("failed", "killed", "stopped")
ENDED_STATES = ("completed", *FAILED_STATES)

# The wording differs for a command that was started in the background, moved there by the user, or timed out.
STARTED = re.compile(r"Command [^\n]{0,150}?background[^\n]{0,40}?\bID: (\w+)")
NOTIFIED_EXIT = re.compile(r"exit code (-?\d{1,10})\)?\.?$")
POLLED_EXIT = re.compile(r"<exit_code>(-?\d{1,10})</exit_code>")
POLLED_OUTPUT = re.compile(r"<(output|stdout|stderr)>")
REDIRECT = r">>?"
TEE = r"\b(?:tee(?: -a)?|Tee-Object(?: -FilePath)?|Out-File(?: -FilePath)?) "
LOG_NAME = r"""[^\s"';|&<>()]{1,300}\.(?:log|txt|out|output|err)\b"""
WRITTEN_FILE = re.compile(rf"""(?:{REDIRECT}|{TEE}) ?["']?({LOG_NAME})""")
QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
SEPARATOR = re.compile(r"&&|[;|\n]")
LINE_NUMBER = re.compile(r"^ {0,8}\d{1,9}[→\t]", re.M)
READING_PROGRAMS = frozenset(
    {"cat", "tail", "head", "grep", "egrep", "rg", "sed", "awk", "cut", "tr", "sort", "uniq", "wc", "type"}
    | {"get-content", "gc", "select-string", "sls", "select-object", "select", "findstr", "out-string"}
    | {"cd", "set-location", "sleep", "start-sleep", "echo", "write-host", "write-output", "true"}  # they run nothing
)


@dataclass(slots=True)
class Task:
    """A background command."""

    call_key: str
    files: list[str]  # the files that its output goes to
    last_output: str = ""


def started_task_id(output: str, details: Json) -> str:
    """Return the id of the background task that a shell command became, or "".

    The text is also searched, because subagents' results often have no details.
    """
    started = STARTED.match(output)
    return as_text(details.get("backgroundTaskId") or details.get("taskId")) or (started[1] if started else "")


class BackgroundTasks:
    """Passes later news about a task to the call that started it."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.tasks: dict[str, Task] = {}

    def start(self, task_id: str, call: ToolCall) -> None:
        """Remember a new task, and the files that it writes its output to."""
        files = [f"{task_id}.output", *WRITTEN_FILE.findall(call.subject)[:MAX_OUTPUT_FILES]]
        put_bounded(self.tasks, task_id, Task(call.key, files), MAX_BACKGROUND_CALLS)

    def on_notification(self, text: str) -> None:
        """Report a task's end, if this notification announces one."""
        task = self.tasks.get(task_id_in(text))
        status = tag_content("status", text)
        if task and status in ENDED_STATES:
            exited = NOTIFIED_EXIT.search(tag_content("summary", text))
            self._report(task, "", status, int(exited[1]) if exited else None)

    def on_result(self, call: ToolCall, output: str, *, error: bool) -> None:
        """Report what a call's result says about a task: the call may poll it, stop it or read its output file."""
        if not self.tasks:
            return
        if call.kind in (ToolKind.READ, ToolKind.SHELL):
            self._report_file_read(call, output, error=error)
        elif not error and call.subject in self.tasks:
            if call.is_poll:
                self._report_poll(self.tasks[call.subject], output)
            elif call.name in STOPPING_TOOLS:
                self._report(self.tasks[call.subject], "", "killed")

    def _report_file_read(self, call: ToolCall, output: str, *, error: bool) -> None:
        """Report a call's output as a task's, if the call only reads that task's output file."""
        subject = call.subject
        if call.kind == ToolKind.SHELL:
            overwritten = set(WRITTEN_FILE.findall(subject))  # they now hold another command's output
            for task in self.tasks.values():
                task.files = [name for name in task.files if name not in overwritten]
        named = [task for task in self.tasks.values() if any(name in subject for name in task.files)]
        if error or len(named) != 1:
            return
        if call.kind == ToolKind.READ:
            self._report(named[0], LINE_NUMBER.sub("", output.partition("<system-reminder>")[0]))
        elif _only_reads(subject):
            self._report(named[0], output)

    def _report_poll(self, task: Task, text: str) -> None:
        """Report the output, status and exit code in the result of a polling tool."""
        first_output = POLLED_OUTPUT.search(text)
        heading = text[: first_output.start()] if first_output else text
        tags = ("output",) if first_output and first_output[1] == "output" else ("stdout", "stderr")
        output = "\n".join(filter(None, (tag_content(tag, text) for tag in tags)))
        exited = POLLED_EXIT.search(heading)
        self._report(task, output, tag_content("status", heading), int(exited[1]) if exited else None)

    def _report(self, task: Task, output: str, status: str = "running", exit_code: int | None = None) -> None:
        """Pass a task's status and the new part of its output to the recorder."""
        output = output.strip()
        unseen = _unseen_part(output, task.last_output)
        if unseen:
            task.last_output = output[-MAX_OVERLAP:]
        running = status not in ENDED_STATES
        failed = status in FAILED_STATES
        self.out.late_result(task.call_key, unseen, exit_code=exit_code, error=failed, running=running)


def _unseen_part(output: str, seen: str) -> str:
    """Return the part of the output that follows what was already seen.

    Most ways to look at a task show its output from the start again, and a test summary must not count twice.
    """
    if output in seen:
        return ""
    return output.partition(seen)[2].lstrip("\r\n") if seen and seen in output else output


def _only_reads(script: str) -> bool:
    """Return whether a script runs nothing but programs that read or filter text."""
    commands = (command.split(maxsplit=1) for command in SEPARATOR.split(QUOTED.sub("_", script)))
    return all(words[0].lower() in READING_PROGRAMS for words in commands if words)
