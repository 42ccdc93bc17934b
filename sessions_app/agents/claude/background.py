"""Commands that go on in the background, and the later records that tell how they went."""

import re
from dataclasses import dataclass

from sessions_app.agents.claude.texts import inside, task_id_in
from sessions_app.lib.json_values import as_text
from sessions_app.recorder import Recorder, hold
from sessions_app.transcript import Json, ToolCall, ToolKind

MAX_TASKS = 32
MAX_OVERLAP = 2000  # characters of a task's output that are kept to recognise it when it is read again
POLLING_TOOLS = ("TaskOutput", "BashOutput")
STOPPING_TOOLS = ("TaskStop", "KillShell", "KillBash")
FAILED_STATES = ("failed", "killed", "stopped")
ENDED_STATES = ("completed", *FAILED_STATES)

# The wording differs for a command that was started in the background, moved there by the person, or timed out.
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
    call_key: str
    files: list[str]  # where its output goes
    last_output: str = ""


def task_started(output: str, details: Json) -> str:
    """The id of the task that a shell command became, if it did. Subagents' results often have only the text."""
    started = STARTED.match(output)
    return as_text(details.get("backgroundTaskId") or details.get("taskId")) or (started[1] if started else "")


class Background:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.tasks: dict[str, Task] = {}

    def start(self, task_id: str, call: ToolCall) -> None:
        files = [f"{task_id}.output", *WRITTEN_FILE.findall(call.subject)[:8]]
        hold(self.tasks, task_id, Task(call.key, files), MAX_TASKS)

    def notified(self, text: str) -> None:
        task, status = self.tasks.get(task_id_in(text)), inside("status", text)
        if task and status in ENDED_STATES:
            exited = NOTIFIED_EXIT.search(inside("summary", text))
            self._report(task, "", status, int(exited[1]) if exited else None)

    def follow(self, call: ToolCall, output: str, *, error: bool) -> None:
        """Pass on whatever the result just recorded tells about a task."""
        if not self.tasks:
            return
        if call.kind in (ToolKind.READ, ToolKind.SHELL):
            self._follow_files(call, output, error=error)
        elif not error and call.subject in self.tasks:
            if call.name in POLLING_TOOLS:
                self._polled(self.tasks[call.subject], output)
            elif call.name in STOPPING_TOOLS:
                self._report(self.tasks[call.subject], "", "killed")

    def _follow_files(self, call: ToolCall, output: str, *, error: bool) -> None:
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

    def _polled(self, task: Task, text: str) -> None:
        first_output = POLLED_OUTPUT.search(text)
        heading = text[: first_output.start()] if first_output else text
        tags = ("output",) if first_output and first_output[1] == "output" else ("stdout", "stderr")
        output = "\n".join(filter(None, (inside(tag, text) for tag in tags)))
        exited = POLLED_EXIT.search(heading)
        self._report(task, output, inside("status", heading), int(exited[1]) if exited else None)

    def _report(self, task: Task, output: str, status: str = "running", exit_code: int | None = None) -> None:
        output = output.strip()
        unseen = _unseen_part(output, task.last_output)
        if unseen:
            task.last_output = output[-MAX_OVERLAP:]
        running, failed = status not in ENDED_STATES, status in FAILED_STATES
        self.out.late_result(task.call_key, unseen, exit_code=exit_code, error=failed, running=running)


def _unseen_part(output: str, seen: str) -> str:
    """Most ways to look at a task show its output from the start again, and a summary must not count twice."""
    if output in seen:
        return ""
    return output.partition(seen)[2].lstrip("\r\n") if seen and seen in output else output


def _only_reads(script: str) -> bool:
    commands = (command.split(maxsplit=1) for command in SEPARATOR.split(QUOTED.sub("_", script)))
    return all(words[0].lower() in READING_PROGRAMS for words in commands if words)
