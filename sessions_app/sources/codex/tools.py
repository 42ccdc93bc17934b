"""Codex's tools in shared terms."""

import re
import shlex
from typing import Any

from sessions_app.sources.actions import Action, paths_of
from sessions_app.sources.patches import changes_asked
from sessions_app.sources.recording import preview
from sessions_app.sources.values import as_list, as_object, as_text
from sessions_app.transcript import Json, ToolKind

# The kind of each tool, and the arguments that may say what it works on.
TOOLS = {
    "exec_command": (ToolKind.SHELL, "cmd"),
    "shell": (ToolKind.SHELL, "command"),
    "shell_command": (ToolKind.SHELL, "command"),
    "local_shell": (ToolKind.SHELL, "command"),
    "container.exec": (ToolKind.SHELL, "command"),
    "read_file": (ToolKind.READ, "file_path"),
    "view_image": (ToolKind.READ, "path"),
    "grep_files": (ToolKind.SEARCH, "pattern"),
    "list_dir": (ToolKind.SEARCH, "dir_path"),
    "web_search": (ToolKind.WEB, "query url"),
    "spawn_agent": (ToolKind.DELEGATE, "message task_name"),
    "update_plan": (ToolKind.TODO, ""),
    "write_stdin": (ToolKind.OTHER, "chars"),
    "image_generation": (ToolKind.OTHER, "prompt"),
}
SHELL = re.compile(r"(?:^|[/\\])(?:(?:ba|z|da|fi)?sh|pwsh|powershell|cmd)(?:\.exe)?$", re.IGNORECASE)
# Codex applies these itself, and no shell ever sees them.
PATCH_COMMAND = re.compile(r"apply_?patch\s[^\n]*\s*\*\*\* Begin Patch")


def describe(name: str, arguments: Any) -> Action:
    given = as_object(arguments)
    if name == "apply_patch":
        return _patch(as_text(arguments) or as_text(given.get("input")))
    if name == "exec":
        return Action(ToolKind.OTHER, preview(as_text(arguments)))
    kind, fields = TOOLS.get(name, (ToolKind.OTHER, "query"))
    if kind is not ToolKind.SHELL:
        return Action(kind, next(filter(None, (as_text(given.get(field)) for field in fields.split())), ""))
    command = command_line(given.get(fields))
    if PATCH_COMMAND.match(command):
        words = as_list(given.get(fields))
        return _patch(as_text(words[-1]) if words else command)
    return Action(kind, command)


def command_line(command: Any) -> str:
    """As a shell would be given it."""
    words = [as_text(word) for word in as_list(command)]
    if len(words) > 2 and SHELL.search(words[0]) and words[-2].lower() in ("-c", "-lc", "-command", "/c"):
        return words[-1]
    return shlex.join(words) or as_text(command)


def escalates(arguments: Json) -> bool:
    """Whether a command asks to leave the sandbox, which takes the person's consent."""
    return arguments.get("sandbox_permissions") == "require_escalated" or (
        arguments.get("with_escalated_permissions") is True
    )


def _patch(patch: str) -> Action:
    changes = changes_asked(patch)
    only_adds = changes and patch.count("\n*** Add File: ") == len(changes)
    return Action(ToolKind.WRITE if only_adds else ToolKind.EDIT, paths_of(changes), changes)
