"""Convert Kimi Code CLI's tool calls and results to the agent-neutral form."""

import re
from typing import Any

from sessions_app.lib.json_values import as_object, as_text
from sessions_app.recorder.actions import Action, action_of, questions_in
from sessions_app.recorder.diffs import change_from_texts
from sessions_app.transcript import FILE_TOOL_KINDS, ToolKind

# The kind of each tool, and the argument that holds its subject.
TOOLS = {
    "Bash": (ToolKind.SHELL, "command"),
    "Read": (ToolKind.READ, "path"),
    "ReadMediaFile": (ToolKind.READ, "path"),
    "Edit": (ToolKind.EDIT, "path"),
    "Write": (ToolKind.WRITE, "path"),
    "Grep": (ToolKind.SEARCH, "pattern"),
    "Glob": (ToolKind.SEARCH, "pattern"),
    "FetchURL": (ToolKind.WEB, "url"),
    "WebSearch": (ToolKind.WEB, "query"),
    "Agent": (ToolKind.DELEGATE, "description"),
    "AgentSwarm": (ToolKind.DELEGATE, "description"),
    "TodoList": (ToolKind.TODO, ""),
    "Skill": (ToolKind.OTHER, "skill"),
    "TaskOutput": (ToolKind.OTHER, "task_id"),
    "TaskStop": (ToolKind.OTHER, "task_id"),
}
ASKING_TOOLS = ("AskUserQuestion", "ExitPlanMode")
EXIT_CODE = re.compile(r"^Command failed with exit code: (-?\d{1,10})\.$", re.MULTILINE)
TASK_ID = re.compile(r"^task_id: (\S+)\npid: ", re.MULTILINE)
TRUNCATION_NOTES = re.compile(r"^(?:Tool output exceeded \d+ characters|\[Per-line truncation occurred)", re.MULTILINE)
OUTPUT_PATH = re.compile(r"^output_path: .*[/\\](agents[/\\].+)", re.MULTILINE)


def describe(name: str, arguments: Any, display: Any = None) -> Action:
    """Return the kind and the subject of a call, and the file changes that it asks for."""
    fields = as_object(arguments)
    kind, field = TOOLS.get(name, (ToolKind.OTHER, "description"))
    subject = as_text(fields.get(field))
    if name in ASKING_TOOLS:
        return Action(kind, questions_in(fields), asks_user=True)
    if kind in FILE_TOOL_KINDS:
        subject = as_text(as_object(display).get("path")) or subject  # the argument may be relative
    if kind is ToolKind.WRITE and fields.get("mode") == "append" and subject:
        return Action(ToolKind.EDIT, subject, [change_from_texts(subject, "", as_text(fields.get("content")))])
    return action_of(kind, subject, fields)


def failed_exit_code(output: str) -> int | None:
    """Return the exit code of a command that failed. One that was stopped or never ran has none."""
    codes = EXIT_CODE.findall(output)
    was_stopped = output.rstrip().rpartition("\n")[2].startswith(("Interrupted by user", "Command killed"))
    return int(codes[-1]) if codes and not was_stopped else None


def started_task_id(output: str) -> str:
    """Return the id of the task that a command goes on as, or an empty string."""
    started = TASK_ID.search(output) if "\nautomatic_notification: true" in output else None
    return started[1] if started else ""


def full_output_name(output: str) -> str:
    """Return the path in the session's folder of the file that holds a long output, or an empty string."""
    note = TRUNCATION_NOTES.search(output) if "\noutput_path: " in output else None
    path = OUTPUT_PATH.search(output, note.end()) if note else None
    return path[1].replace("\\", "/") if path else ""
