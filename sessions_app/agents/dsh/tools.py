"""DSH's tools in shared terms."""

import ntpath
import posixpath
from typing import Any

from sessions_app.lib.json_values import as_int, as_list, as_object, as_objects, as_text, dig
from sessions_app.recorder.actions import Action, action_of
from sessions_app.recorder.diffs import Change, replacement
from sessions_app.transcript import ON_FILES, Json, ToolKind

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
DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS, PERSISTENT_SHELL_TIMEOUT_MS = 120_000, 600_000, 300_000


def describe(name: str, arguments: Any, folder: str = "") -> Action:
    """`folder` is the working directory, where it is no longer the session's first."""
    given = as_object(arguments)
    if name == "str_replace_editor":
        return _editor_action(given)
    if name in ("ask_user_question", "exit_plan_mode"):
        questions = (as_text(item.get("question")) for item in as_objects(given.get("questions")))
        return Action(ToolKind.OTHER, "\n".join(questions), asks_user=True)
    kind, field = TOOLS.get(name, (ToolKind.OTHER, "description"))
    subject = as_text(given.get(field))
    if name in ("bash", "pwsh"):
        return Action(kind, subject, timeout_ms=_shell_timeout_ms(given))
    if name == "web_search":
        subject = subject or "\n".join(map(as_text, as_list(given.get("queries"))))
    return action_of(kind, _path_in(folder, subject) if kind in ON_FILES else subject, given)


def _shell_timeout_ms(given: Json) -> int:
    if given.keys() == {"command"}:  # the ordinary shell also requires a description
        return PERSISTENT_SHELL_TIMEOUT_MS
    return min(as_int(given.get("timeoutMs")) or DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS)


def _editor_action(given: Json) -> Action:
    command, path = given.get("command"), as_text(given.get("path"))
    if command == "create":
        return action_of(ToolKind.WRITE, path, {"content": given.get("file_text")})
    if command in ("str_replace", "insert"):
        old = given.get("old_str") if command == "str_replace" else ""
        return action_of(ToolKind.EDIT, path, {"old_string": old, "new_string": given.get("new_str")})
    return Action(ToolKind.READ if command == "view" else ToolKind.OTHER, path)


def _path_in(folder: str, path: str) -> str:
    if not (folder and path):
        return path
    return posixpath.join(folder, path) if folder.startswith("/") else ntpath.join(folder, path)


def changes_made(data: Json, folder: str = "") -> list[Change]:
    return [
        replacement(_path_in(folder, as_text(diff["path"])), as_text(diff.get("oldText")), as_text(diff.get("newText")))
        for diff in as_objects(dig(data, "meta", "diffs"))
        if diff.get("path")
    ]


def wrote_the_same_text(data: Json, output: str) -> bool:
    """A new file has no diffs either, but its result says `Created file`."""
    return dig(data, "meta", "diffs") == [] and "\nUpdated file\n" in output
