"""Describe Codex's tools in the terms that all agents share."""

from typing import Any

from sessions_app.agents.codex.shell import command_line, patch_in
from sessions_app.agents.patches import join_path, parse_patch
from sessions_app.lib.json_values import as_int, as_object, as_text
from sessions_app.recorder import preview
from sessions_app.recorder.actions import Action, paths_of, questions_in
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
    "web_search": (ToolKind.WEB, "query url pattern"),
    "spawn_agent": (ToolKind.DELEGATE, "message task_name"),
    "send_input": (ToolKind.OTHER, "message"),
    "send_message": (ToolKind.OTHER, "message target"),
    "update_plan": (ToolKind.TODO, ""),
    "image_generation": (ToolKind.OTHER, "prompt"),
}
SHELL_TIMEOUT_MS = 10_000
MAX_YIELD_MS = 30_000  # `exec_command` answers by then, and leaves its command running


def describe(name: str, arguments: Any, folder: str = "") -> Action:
    """Return what a call asks to do. `folder` is the turn's working folder, if it differs from the session's."""
    fields = as_object(arguments)
    if name == "apply_patch":
        return _patch_action(as_text(arguments) or as_text(fields.get("input")), folder)
    if name == "exec":
        return Action(ToolKind.OTHER, preview(as_text(arguments)))
    if name == "request_user_input":
        return Action(ToolKind.OTHER, questions_in(fields), asks_user=True)
    if name == "request_permissions":
        return Action(ToolKind.OTHER, as_text(fields.get("reason")), asks_user=True)
    if name == "wait" and "cell_id" in fields:
        return Action(ToolKind.OTHER, "", is_poll=True)
    if name == "write_stdin":
        typed = as_text(fields.get("chars"))
        return Action(ToolKind.OTHER, typed, is_poll=not typed)
    kind, subject_fields = TOOLS.get(name, (ToolKind.OTHER, "query"))
    if kind is ToolKind.SHELL:
        return _shell_action(command_line(fields.get(subject_fields)), fields, folder, _timeout_ms(name, fields))
    return Action(kind, next(filter(None, (as_text(fields.get(field)) for field in subject_fields.split())), ""))


def needs_approval(arguments: Json) -> bool:
    """Return whether a command asks to leave the sandbox, which the user must approve."""
    return arguments.get("sandbox_permissions") == "require_escalated" or (
        arguments.get("with_escalated_permissions") is True
    )


def _shell_action(command: str, fields: Json, folder: str, timeout_ms: int) -> Action:
    """Return a shell command's action. A command that only applies a patch counts as an edit."""
    patch = patch_in(command)
    if not patch:
        return Action(ToolKind.SHELL, command, timeout_ms=timeout_ms)
    workdir = join_path(folder, as_text(fields.get("workdir") or fields.get("working_directory")))
    edit = _patch_action(patch.text, join_path(workdir, patch.folder))
    return edit if patch.alone else Action(ToolKind.SHELL, command, edit.changes, timeout_ms=timeout_ms)


def _timeout_ms(name: str, fields: Json) -> int:
    """Return the longest time that a shell tool takes to answer."""
    if name == "exec_command":
        return max(as_int(fields.get("yield_time_ms")) or 0, MAX_YIELD_MS)
    return as_int(fields.get("timeout_ms") or fields.get("timeout")) or SHELL_TIMEOUT_MS


def _patch_action(patch: str, folder: str) -> Action:
    """Return a patch's action: a write if it only adds files, and otherwise an edit."""
    changes = parse_patch(patch, folder)
    only_adds = changes and patch.count("\n*** Add File: ") == len(changes)
    return Action(ToolKind.WRITE if only_adds else ToolKind.EDIT, paths_of(changes), changes)
