"""Gemini CLI's tools in shared terms."""

import re
from typing import Any, NamedTuple

from sessions_app.agents.gemini.lines import parts_of, pictures_in, texts_of
from sessions_app.lib.json_values import as_list, as_object, as_objects, as_text, dig, dump
from sessions_app.recorder.actions import Action, action_of
from sessions_app.recorder.diffs import Change, unified
from sessions_app.transcript import Json, ToolKind

# The kind of each tool, and the arguments that may say what it works on.
TOOLS = {
    "run_shell_command": (ToolKind.SHELL, "command"),
    "read_file": (ToolKind.READ, "file_path absolute_path"),
    "read_many_files": (ToolKind.READ, "paths include"),
    "replace": (ToolKind.EDIT, "file_path"),
    "write_file": (ToolKind.WRITE, "file_path"),
    "glob": (ToolKind.SEARCH, "pattern"),
    "grep_search": (ToolKind.SEARCH, "pattern"),
    "search_file_content": (ToolKind.SEARCH, "pattern"),
    "list_directory": (ToolKind.SEARCH, "dir_path path"),
    "google_web_search": (ToolKind.WEB, "query"),
    "web_fetch": (ToolKind.WEB, "url prompt"),
    "invoke_agent": (ToolKind.DELEGATE, "prompt"),
    "write_todos": (ToolKind.TODO, ""),
}
QUESTION_TOOLS = ("ask_user", "exit_plan_mode")
FINISHED = ("success", "error", "cancelled")
DENIALS = ("User denied execution", "User did not allow tool call")
BY_POLICY = re.compile(r'Tool execution (?:for ".*" )?denied by policy')
UNTRUSTED = re.compile(r"\A<untrusted_context[^>\n]*>\n")
SPILLED = re.compile(r"Output too large\. .* For full output see: .*[/\\]tool-outputs[/\\](.+)")
SHELL_HEAD = re.compile(r"(Command: .*?\nDirectory: [^\n]*\n)?Output: ", re.DOTALL)
SHELL_TAIL = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")  # from the last line up
EXIT_CODE = re.compile(r"-?\d{1,10}")
STOPPED = ("Command was automatically cancelled", "Command was cancelled")


class Output(NamedTuple):
    text: str
    failed: bool
    exit_code: int | None = None


def describe(call: Json) -> Action:
    kind, fields = TOOLS.get(as_text(call.get("name")), (ToolKind.OTHER, "description"))
    given = as_object(call.get("args"))
    if call.get("name") in QUESTION_TOOLS:
        questions = (as_text(item.get("question")) for item in as_objects(given.get("questions")))
        return Action(kind, "\n".join(questions), asks_user=True)
    named = next(filter(None, map(given.get, fields.split())), "")
    return action_of(kind, as_text(named) or "\n".join(map(as_text, as_list(named))), given)


def changes_made(call: Json) -> list[Change]:
    shown = as_object(call.get("resultDisplay"))
    path = as_text(shown.get("filePath")) or as_text(dig(call, "args", "file_path"))
    diff = as_text(shown.get("fileDiff"))
    if not (path and diff):
        return []
    return [unified(path, diff) if "@@" in diff else Change(path, "")]  # without hunks, the text is the same


def result_text(call: Json) -> str:
    parts = parts_of(call.get("result"))
    responses = (dig(part, "functionResponse", "response") for part in parts)
    texts = [*map(_readable, filter(None, responses)), *texts_of(parts)]
    return "\n".join(texts) if texts else as_text(call.get("resultDisplay"))


def result_pictures(call: Json) -> list[Any]:
    parts = parts_of(call.get("result"))
    nested = [inner for part in parts for inner in parts_of(dig(part, "functionResponse", "parts"))]
    return pictures_in(parts + nested)


def read_output(call: Json, text: str) -> Output:
    text, wrapped = UNTRUSTED.subn("", text)
    text = text.removesuffix("\n</untrusted_context>") if wrapped or SPILLED.match(text) else text
    if call.get("status") != "success":
        return Output(text, True)
    if call.get("name") == "run_shell_command":
        return _shell_output(text)
    # A subagent that ran out of time or turns is a success to the tool that started it.
    return Output(text, dig(call, "resultDisplay", "terminateReason") not in (None, "GOAL"))


def _shell_output(text: str) -> Output:
    """Only the very last lines tell how a command ended: its output can mimic them."""
    if text.startswith(STOPPED):
        return Output(text, True)
    told = {}
    for name in SHELL_TAIL:
        before, _, line = text.rpartition("\n")
        if line.startswith(f"{name}: "):
            text, told[name] = before, line[len(name) + 2 :].strip()
    if head := SHELL_HEAD.match(text):
        text = text[head.end() :]
        if head[1]:  # old releases pad each line to the terminal's width
            text = "\n".join(line.rstrip(" ") for line in text.removesuffix("\nError: (none)").split("\n"))
    text = "" if text == "(empty)" else text
    if told.get("Signal", "0") not in ("0", "(none)"):
        return Output(f"{text}\nSignal: {told['Signal']}".lstrip("\n"), True)
    # A command in the background, or one whose output was summarised, has neither a head nor a tail.
    code = told.get("Exit Code", "0" if head or told else "")
    return Output(text, False, int(code) if EXIT_CODE.fullmatch(code) else None)


def _readable(response: Any) -> str:
    value = dig(response, "error") or dig(response, "output")
    return as_text(value) if isinstance(value, str) else dump(response if value is None else value)
