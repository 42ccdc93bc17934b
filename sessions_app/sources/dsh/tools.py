"""DSH's tools in shared terms."""

import re
from typing import Any

from sessions_app.sources.actions import Action, action_of
from sessions_app.sources.diffs import Change, replacement
from sessions_app.sources.values import as_object, as_objects, as_text, dig
from sessions_app.transcript import Json, ToolKind

# The kind of each tool, and the argument that says what it works on.
TOOLS = {
    "bash": (ToolKind.SHELL, "command"),
    "pwsh": (ToolKind.SHELL, "command"),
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
    "todo_write": (ToolKind.TODO, ""),
}
EXIT = re.compile(r"(?:^|\n)\[(?:exit code:|Command finished with exit code) (-?\d{1,10})\]\s*\Z")
STOPPED = re.compile(r"(?:^|\n)\[(?:killed by signal: \w+|timed out after \d+ms|stopped: [^\n]*)\]\s*\Z")
IN_BACKGROUND = re.compile(r"(?:^|\n)\[still running after \d+ms[^\n]*(?:\n[^\n]*)?\s*\Z|\Astarted background ")


def describe(name: str, arguments: Any) -> Action:
    kind, field = TOOLS.get(name, (ToolKind.OTHER, "description"))
    given = as_object(arguments)
    return action_of(kind, as_text(given.get(field)), given)


def changes_made(data: Json) -> list[Change]:
    return [
        replacement(as_text(diff.get("path")), as_text(diff.get("oldText")), as_text(diff.get("newText")))
        for diff in as_objects(dig(data, "meta", "diffs"))
        if diff.get("path")
    ]


def shell_ending(output: str, error: bool) -> tuple[int | None, bool]:
    """The exit code and whether the command failed otherwise. Only the very end counts: output can mimic it."""
    end = output[-400:]
    if exited := EXIT.search(end):
        return int(exited[1]), error
    if error or STOPPED.search(end):
        return None, True
    return None if IN_BACKGROUND.search(end) else 0, False
