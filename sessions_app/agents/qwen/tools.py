"""Convert Qwen Code's tool calls and results to the agent-neutral form."""

import re
from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_int, as_list, as_object, as_text, parse_arguments
from sessions_app.recorder.actions import Action, action_of, questions_in
from sessions_app.recorder.diffs import Change, change_from_diff
from sessions_app.transcript import Json, ToolKind

QUESTION_TOOL = "ask_user_question"
# The kind of each tool, and the arguments that may hold its subject.
TOOLS = {
    "run_shell_command": (ToolKind.SHELL, "command"),
    "read_file": (ToolKind.READ, "file_path absolute_path"),
    "read_many_files": (ToolKind.READ, "paths"),
    "zoom_image": (ToolKind.READ, "file_path"),
    "edit": (ToolKind.EDIT, "file_path"),
    "replace": (ToolKind.EDIT, "file_path"),
    "notebook_edit": (ToolKind.EDIT, "notebook_path"),
    "write_file": (ToolKind.WRITE, "file_path"),
    "glob": (ToolKind.SEARCH, "pattern"),
    "grep_search": (ToolKind.SEARCH, "pattern"),
    "search_file_content": (ToolKind.SEARCH, "pattern"),
    "list_directory": (ToolKind.SEARCH, "path"),
    "web_fetch": (ToolKind.WEB, "url"),
    "web_search": (ToolKind.WEB, "query"),
    "agent": (ToolKind.DELEGATE, "description prompt"),
    "task": (ToolKind.DELEGATE, "description prompt"),
    "todo_write": (ToolKind.TODO, ""),
}
OTHER_SUBJECTS = "description skill query command task_id"
SHELL_HEADER = re.compile(r"Command: .*?\nDirectory: [^\n]*\nOutput: ", re.DOTALL)
# Notes for the model can follow these lines.
SHELL_FOOTER = re.compile(r"\nExit Code: (-?\d{1,10}|\(none\))\nSignal: (.*)")


class ShellOutput(NamedTuple):
    text: str
    exit_code: int | None


def unwrap(call: Json) -> tuple[str, Any]:
    """Return a call's name and arguments. A tool that the model had to search for is called through `tool_call`."""
    name = as_text(call.get("name"))
    arguments = call.get("args")
    inner = as_object(arguments)
    if name == "tool_call" and as_text(inner.get("name")):
        return as_text(inner["name"]), parse_arguments(inner.get("arguments"))
    return name, arguments


def describe(name: str, arguments: Json) -> Action:
    """Return the kind and the subject of a call, and the file changes that it asks for."""
    if name in (QUESTION_TOOL, "exit_plan_mode"):
        return Action(ToolKind.OTHER, questions_in(arguments) or as_text(arguments.get("plan")), asks_user=True)
    kind, fields = TOOLS.get(name, (ToolKind.OTHER, OTHER_SUBJECTS))
    value = next((arguments[field] for field in fields.split() if arguments.get(field)), "")
    subject = as_text(value) or "\n".join(map(as_text, as_list(value)))
    if kind is ToolKind.SHELL:
        return Action(kind, subject, timeout_ms=as_int(arguments.get("timeout")))
    return action_of(kind, subject, arguments)


def changes_made(display: Json, requested_path: str) -> list[Change]:
    """Return the change that a result shows, or [] if it has no diff. The diff of a large file is left out."""
    path = as_text(display.get("filePath")) or requested_path
    diff = as_text(display.get("fileDiff"))
    return [change_from_diff(path, diff)] if path and "\n@@" in diff else []


def parse_shell_output(text: str, display: Json) -> ShellOutput:
    """Return a command's output without the lines around it, and its exit code."""
    if display.get("type") == "shell_result":
        output = "\n".join(filter(None, (as_text(display.get("output")), as_text(display.get("error")))))
        return ShellOutput(_with_signal(output, display.get("signal")), as_int(display.get("exitCode")))
    # Subagents and older releases have only the model's text. The last footer counts, as output can look like one.
    footer = SHELL_FOOTER.match(text, max(text.rfind("\nExit Code: "), 0))
    if not footer:
        return ShellOutput(text, None)
    header = SHELL_HEADER.match(text, 0, footer.start())
    output = text[header.end() if header else 0 : footer.start()].removesuffix("\nError: (none)")
    return ShellOutput(_with_signal("" if output == "(empty)" else output, footer[2]), as_int(footer[1]))


def _with_signal(output: str, signal: Any) -> str:
    name = as_int(signal) or as_text(signal)
    return output if name in ("", "0", "(none)") else f"{output}\nSignal: {name}".lstrip("\n")
