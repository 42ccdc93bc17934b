"""Pi's tools in shared terms."""

import re
from typing import Any, NamedTuple

from sessions_app.agents.processes import limit_ms
from sessions_app.lib.json_values import as_object, as_objects, as_text, dig, text_of
from sessions_app.recorder.actions import Action, action_of
from sessions_app.recorder.diffs import Change, replacement, unified
from sessions_app.transcript import Json, ToolKind

# The kind of each tool, and the argument that says what it works on.
Tools = dict[str, tuple[ToolKind, str]]
TOOLS: Tools = {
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
# Pi has none built in. These are its example extensions, and the names that others commonly use.
QUESTION_TOOLS = ("question", "questionnaire", "ask_user", "ask_user_question")
EXIT = re.compile(r"(?:^|\n)\(?Command exited with code (-?\d{1,10})\)?\s*\Z")
# What Pi says when an extension stops a call, and what its example permission gate says.
REFUSALS = ("Tool execution was blocked", "Blocked by user")
NUMBERED = re.compile(r"([-+ ]) *\d+(?: (.*))?")


class Ending(NamedTuple):
    output: str
    error: bool = False
    rejected: bool = False
    exit_code: int | None = None
    running: bool = False


def describe(name: str, arguments: Any, tools: Tools = TOOLS) -> Action:
    kind, field = tools.get(name, (ToolKind.OTHER, "description"))
    given = as_object(arguments)
    if name in QUESTION_TOOLS:
        questions = as_objects(given.get("questions")) or [given]
        subject = "\n".join(as_text(item.get("question") or item.get("prompt")) for item in questions)
        return Action(kind, subject, asks_user=True)
    if kind is ToolKind.SHELL:
        return Action(kind, as_text(given.get(field)), timeout_ms=limit_ms(given.get("timeout")))
    return action_of(kind, as_text(given.get(field)), given, _edits)


def _edits(path: str, given: Json) -> list[Change]:
    edits = as_objects(given.get("edits")) or [given]
    hunks = (replacement(path, as_text(edit.get("oldText")), as_text(edit.get("newText"))) for edit in edits)
    return [Change(path, "\n".join(hunk.diff for hunk in hunks))]


def ending(result: Json, *, shell: bool) -> Ending:
    output = text_of(result.get("content"))
    if not result.get("isError"):
        return Ending(output, exit_code=0 if shell else None)
    code = stated_exit_code(output) if shell else None
    return Ending(output, True, code is None and output.startswith(REFUSALS), code)


def stated_exit_code(output: str) -> int | None:
    exited = EXIT.search(output[-100:])
    return int(exited[1]) if exited else None


def changes_made(path: str, result: Json) -> list[Change]:
    if patch := as_text(dig(result, "details", "patch")):
        return [unified(path, patch)]
    if diff := as_text(dig(result, "details", "diff")):
        # Each line has its number after the sign, and a line of dots stands for what is left out.
        lines = [line[1] + (line[2] or "") if line else "@@" for line in map(NUMBERED.fullmatch, diff.split("\n"))]
        return [Change(path, "@@\n" + "\n".join(lines).removeprefix("@@\n").removesuffix("\n@@"))]
    return []
