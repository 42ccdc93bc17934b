"""Describe DSH's tools in the terms that all agents share."""

import ntpath
import posixpath
from typing import Any

from sessions_app.lib.json_values import as_int, as_list, as_object, as_objects, as_text, dig
from sessions_app.recorder.actions import Action, action_of, questions_in
from sessions_app.recorder.diffs import Change, change_from_texts
from sessions_app.transcript import FILE_TOOL_KINDS, Json, ToolKind

TERMINAL = "terminal_send"  # types into a terminal that stays open, so it has no exit code
# The kind of each tool, and the argument that says what it works on.
TOOLS = {
    "bash": (ToolKind.SHELL, "command"),
    "pwsh": (ToolKind.SHELL, "command"),
    TERMINAL: (ToolKind.SHELL, "text"),
    "job_output": (ToolKind.OTHER, "job_id"),
    "job_kill": (ToolKind.OTHER, "job_id"),
    "read": (ToolKind.READ, "file_path"),
    "read_image": (ToolKind.READ, "file_path"),
    "edit": (ToolKind.EDIT, "file_path"),
    "write": (ToolKind.WRITE, "file_path"),
    "grep": (ToolKind.SEARCH, "pattern"),
    "glob": (ToolKind.SEARCH, "pattern"),
    "web_search": (ToolKind.WEB, "query"),
    "web_fetch": (ToolKind.WEB, "url"),
    "subagent": (ToolKind.DELEGATE, "description"),
    "subagent_fork": (ToolKind.DELEGATE, "description"),
    "spawn_teammate": (ToolKind.DELEGATE, "description"),
    "skill": (ToolKind.OTHER, "name"),
    "todo_write": (ToolKind.TODO, ""),
}
POLLING_TOOLS = ("job_output", "job_kill")
DEFAULT_TIMEOUT_MS = 120_000
MAX_TIMEOUT_MS = 600_000
PERSISTENT_SHELL_TIMEOUT_MS = 300_000


def describe(name: str, arguments: Any, folder: str = "") -> Action:
    """Return what a call asks to do. `folder` is the working directory, if it has changed since the session began."""
    fields = as_object(arguments)
    if name == "str_replace_editor":
        return _editor_action(fields)
    if name in ("ask_user_question", "exit_plan_mode"):
        return Action(ToolKind.OTHER, questions_in(fields), asks_user=True)
    kind, field = TOOLS.get(name, (ToolKind.OTHER, "description"))
    subject = as_text(fields.get(field))
    if name in ("bash", "pwsh"):
        return Action(kind, subject, timeout_ms=_shell_timeout_ms(fields))
    if name == "job_output":
        return Action(kind, subject, is_poll=True)
    if name == "web_search":
        subject = subject or "\n".join(map(as_text, as_list(fields.get("queries"))))
    return action_of(kind, _path_in(folder, subject) if kind in FILE_TOOL_KINDS else subject, fields)


def _shell_timeout_ms(fields: Json) -> int:
    """Return the time after which DSH stops waiting for a command."""
    if fields.keys() == {"command"}:  # the ordinary shell also requires a description
        return PERSISTENT_SHELL_TIMEOUT_MS
    return min(as_int(fields.get("timeoutMs")) or DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS)


def _editor_action(fields: Json) -> Action:
    """Return the action of `str_replace_editor`, which reads, writes or edits according to its `command`."""
    command = fields.get("command")
    path = as_text(fields.get("path"))
    if command == "create":
        return action_of(ToolKind.WRITE, path, {"content": fields.get("file_text")})
    if command in ("str_replace", "insert"):
        old = fields.get("old_str") if command == "str_replace" else ""
        return action_of(ToolKind.EDIT, path, {"old_string": old, "new_string": fields.get("new_str")})
    return Action(ToolKind.READ if command == "view" else ToolKind.OTHER, path)


def _path_in(folder: str, path: str) -> str:
    """Join a folder and a path by the rules of the folder's system, without normalising them."""
    if not (folder and path):
        return path
    return posixpath.join(folder, path) if folder.startswith("/") else ntpath.join(folder, path)


def changes_made(data: Json, folder: str = "") -> list[Change]:
    """Return the file changes that a result reports."""
    return [
        change_from_texts(
            _path_in(folder, as_text(diff["path"])), as_text(diff.get("oldText")), as_text(diff.get("newText"))
        )
        for diff in as_objects(dig(data, "meta", "diffs"))
        if diff.get("path")
    ]


def wrote_the_same_text(data: Json, output: str) -> bool:
    """Return whether a write left its file unchanged. A new file has no diffs either, but says `Created file`."""
    return dig(data, "meta", "diffs") == [] and "\nUpdated file\n" in output
