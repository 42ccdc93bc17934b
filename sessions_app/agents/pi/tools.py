"""Convert Pi's tool calls and results to the agent-neutral form."""

import re
from typing import Any, NamedTuple

from sessions_app.agents.processes import timeout_from_seconds
from sessions_app.lib.json_values import as_object, as_objects, as_text, dig, text_of
from sessions_app.recorder.actions import Action, action_of
from sessions_app.recorder.diffs import Change, change_from_diff, change_from_texts
from sessions_app.transcript import Json, ToolKind

# The kind of each tool, and the argument that holds its subject.
ToolTable = dict[str, tuple[ToolKind, str]]
TOOLS: ToolTable = {
    "bash": (ToolKind.SHELL, "command"),
    "powershell": (ToolKind.SHELL, "command"),
    "read": (ToolKind.READ, "path"),
    "edit": (ToolKind.EDIT, "path"),
    "write": (ToolKind.WRITE, "path"),
    "grep": (ToolKind.SEARCH, "pattern"),
    "find": (ToolKind.SEARCH, "pattern"),
    "ls": (ToolKind.SEARCH, "path"),
    "subagent": (ToolKind.DELEGATE, "task"),
    "todo": (ToolKind.TODO, "text"),
    "codemode": (ToolKind.OTHER, "code"),
}
# Pi has no built-in question tool. These are its example extensions, and the names that others commonly use.
QUESTION_TOOLS = ("question", "questionnaire", "ask_user", "ask_user_question")
EXIT_CODE_LINE = re.compile(r"(?:^|\n)\(?Command exited with code (-?\d{1,10})\)?\s*\Z")
# Pi writes the first when an extension blocks a call, and its example permission extension writes the second.
REFUSALS = ("Tool execution was blocked", "Blocked by user")
NUMBERED_DIFF_LINE = re.compile(r"(?P<sign>[-+ ]) *\d+(?: (?P<text>.*))?")


class ToolResult(NamedTuple):
    output: str
    error: bool = False
    rejected: bool = False
    exit_code: int | None = None
    running: bool = False


def describe(name: str, arguments: Any, tools: ToolTable = TOOLS) -> Action:
    """Return the kind and the subject of a call, and the file changes that it asks for."""
    kind, field = tools.get(name, (ToolKind.OTHER, "description"))
    fields = as_object(arguments)
    if name in QUESTION_TOOLS:
        questions = as_objects(fields.get("questions")) or [fields]
        subject = "\n".join(as_text(item.get("question") or item.get("prompt")) for item in questions)
        return Action(kind, subject, asks_user=True)
    if kind is ToolKind.SHELL:
        return Action(kind, as_text(fields.get(field)), timeout_ms=timeout_from_seconds(fields.get("timeout")))
    return action_of(kind, as_text(fields.get(field)), fields, _edits_as_one_change)


def _edits_as_one_change(path: str, fields: Json) -> list[Change]:
    """Return a list of one Change, whose diff joins all the edits that the arguments ask for."""
    edits = as_objects(fields.get("edits")) or [fields]
    hunks = (change_from_texts(path, as_text(edit.get("oldText")), as_text(edit.get("newText"))) for edit in edits)
    return [Change(path, "\n".join(hunk.diff for hunk in hunks))]


def parse_result(result: Json, *, is_shell: bool) -> ToolResult:
    """Return a call's output and how it ended. A shell command without an error has the exit code 0."""
    output = text_of(result.get("content"))
    if not result.get("isError"):
        return ToolResult(output, exit_code=0 if is_shell else None)
    code = exit_code_in_output(output) if is_shell else None
    rejected = code is None and output.startswith(REFUSALS)
    return ToolResult(output, error=True, rejected=rejected, exit_code=code)


def exit_code_in_output(output: str) -> int | None:
    """Return the code in a last line such as "Command exited with code 1", or None."""
    exited = EXIT_CODE_LINE.search(output[-100:])
    return int(exited[1]) if exited else None


def changes_made(path: str, result: Json) -> list[Change]:
    """Return the one file change that a result reports as a patch or a diff, or [] if it reports none."""
    if patch := as_text(dig(result, "details", "patch")):
        return [change_from_diff(path, patch)]
    if diff := as_text(dig(result, "details", "diff")):
        return [Change(path, _without_line_numbers(diff))]
    return []


def _without_line_numbers(diff: str) -> str:
    """Convert Pi's own diff to hunks. It has a number after each sign, and a line of dots where lines are skipped."""
    lines = []
    for line in diff.split("\n"):
        numbered = NUMBERED_DIFF_LINE.fullmatch(line)
        if numbered:
            lines.append(numbered["sign"] + (numbered["text"] or ""))
        else:
            lines.append("@@")
    return "@@\n" + "\n".join(lines).removeprefix("@@\n").removesuffix("\n@@")
