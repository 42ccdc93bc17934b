"""Convert Gemini CLI's tool calls and results to the agent-neutral form."""

import re
from typing import NamedTuple

from sessions_app.agents.parts import parts_of, response_texts
from sessions_app.lib.json_values import as_list, as_object, as_text, dig
from sessions_app.recorder.actions import Action, action_of, questions_in
from sessions_app.recorder.diffs import Change, change_from_diff
from sessions_app.transcript import Json, ToolKind

# The kind of each tool, and the arguments that may hold its subject.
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
FINISHED_STATUSES = ("success", "error", "cancelled")
USER_DENIALS = ("User denied execution", "User did not allow tool call")
POLICY_DENIAL = re.compile(r'Tool execution (?:for ".*" )?denied by policy')
UNTRUSTED_TAG = re.compile(r"\A<untrusted_context[^>\n]*>\n")
SAVED_TO_FILE = re.compile(r"Output too large\. .* For full output see: .*[/\\]tool-outputs[/\\](.+)")
SHELL_HEADER = re.compile(r"(Command: .*?\nDirectory: [^\n]*\n)?Output: ", re.DOTALL)
SHELL_FOOTER_FIELDS = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")  # from the last line up
EXIT_CODE = re.compile(r"-?\d{1,10}")
CANCELLED_PREFIXES = ("Command was automatically cancelled", "Command was cancelled")


class ToolOutput(NamedTuple):
    text: str
    failed: bool
    exit_code: int | None = None


def describe(call: Json) -> Action:
    """Return the kind and the subject of a call, and the file changes that it asks for."""
    kind, fields = TOOLS.get(as_text(call.get("name")), (ToolKind.OTHER, "description"))
    arguments = as_object(call.get("args"))
    if call.get("name") in QUESTION_TOOLS:
        return Action(kind, questions_in(arguments), asks_user=True)
    value = next((arguments[field] for field in fields.split() if arguments.get(field)), "")
    subject = as_text(value) or "\n".join(map(as_text, as_list(value)))
    return action_of(kind, subject, arguments)._replace(is_poll=call.get("name") == "read_background_output")


def changes_made(call: Json) -> list[Change]:
    """Return the one file change that a call's result shows, or [] if it has no diff."""
    display = as_object(call.get("resultDisplay"))
    path = as_text(display.get("filePath")) or as_text(dig(call, "args", "file_path"))
    diff = as_text(display.get("fileDiff"))
    if not (path and diff):
        return []
    return [change_from_diff(path, diff) if "@@" in diff else Change(path, "")]  # no hunks means that nothing changed


def result_text(call: Json) -> str:
    """Return the text that the model got from a call, or else the text that the screen showed."""
    texts = response_texts(parts_of(call.get("result")))
    return "\n".join(texts) if texts else as_text(call.get("resultDisplay"))


def parse_output(call: Json, text: str) -> ToolOutput:
    """Return the output without Gemini CLI's wrapping, and how the call ended."""
    text, tag_count = UNTRUSTED_TAG.subn("", text)
    if tag_count or SAVED_TO_FILE.match(text):
        text = text.removesuffix("\n</untrusted_context>")
    if call.get("status") != "success":
        return ToolOutput(text, failed=True)
    if call.get("name") == "run_shell_command":
        return _parse_shell_output(text)
    # The status is "success" even if the subagent ran out of time or turns, so its own reason is checked.
    return ToolOutput(text, failed=dig(call, "resultDisplay", "terminateReason") not in (None, "GOAL"))


def _parse_shell_output(text: str) -> ToolOutput:
    """Split off the header and the footer. Only the last lines count as a footer, since output can look like one."""
    if text.startswith(CANCELLED_PREFIXES):
        return ToolOutput(text, failed=True)
    footer = {}
    for name in SHELL_FOOTER_FIELDS:
        before, _, line = text.rpartition("\n")
        if line.startswith(f"{name}: "):
            footer[name] = line.removeprefix(f"{name}: ").strip()
            text = before
    if header := SHELL_HEADER.match(text):
        text = text[header.end() :]
        if header[1]:  # old releases pad each line to the terminal's width
            text = "\n".join(line.rstrip(" ") for line in text.removesuffix("\nError: (none)").split("\n"))
    text = "" if text == "(empty)" else text
    if footer.get("Signal", "0") not in ("0", "(none)"):
        return ToolOutput(f"{text}\nSignal: {footer['Signal']}".lstrip("\n"), failed=True)
    # A command in the background, or one whose output was summarised, has no header and no footer.
    code = footer.get("Exit Code", "0" if header or footer else "")
    return ToolOutput(text, False, int(code) if EXIT_CODE.fullmatch(code) else None)
