"""Convert OpenCode's tool calls and results to the agent-neutral form."""

import re
from typing import Any

from sessions_app.agents.patches import parse_patch
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text, as_time, dig
from sessions_app.recorder import Recorder
from sessions_app.recorder.actions import Action, action_of, paths_of, questions_in
from sessions_app.recorder.diffs import Change, change_from_diff, change_from_texts
from sessions_app.transcript import Json, Outcome, ToolKind

# The kind of each tool, and the argument that holds its subject.
TOOLS = {
    "bash": (ToolKind.SHELL, "command"),
    "read": (ToolKind.READ, "filePath"),
    "edit": (ToolKind.EDIT, "filePath"),
    "multiedit": (ToolKind.EDIT, "filePath"),
    "write": (ToolKind.WRITE, "filePath"),
    "glob": (ToolKind.SEARCH, "pattern"),
    "grep": (ToolKind.SEARCH, "pattern"),
    "list": (ToolKind.SEARCH, "path"),
    "webfetch": (ToolKind.WEB, "url"),
    "websearch": (ToolKind.WEB, "query"),
    "codesearch": (ToolKind.WEB, "query"),
    "task": (ToolKind.DELEGATE, "description"),
    "todowrite": (ToolKind.TODO, ""),
    "todoread": (ToolKind.TODO, ""),
    "skill": (ToolKind.OTHER, "name"),
}
DEFAULT_TIMEOUT_MS = 120_000
REFUSED_BY_USER = "The user rejected permission to use this specific tool call"
REFUSED_BY_RULE = "The user has specified a rule"
# A part's id starts with the low 36 bits of its time in milliseconds.
TIME_IN_ID = re.compile(r"prt_([0-9a-f]{9})")
TIME_IN_ID_PERIOD = 1 << 36
MAX_SHORT_COMMAND = 500  # characters
MAX_WRITING_MS = 3000  # about how long a model takes to write a short command


def describe(name: str, arguments: Any) -> Action:
    """Return the kind and the subject of a call, and the file changes that it asks for."""
    fields = as_object(arguments)
    if name in ("apply_patch", "patch"):
        changes = parse_patch(as_text(fields.get("patchText")))
        return Action(ToolKind.EDIT, paths_of(changes), changes)
    if name in ("question", "plan_enter", "plan_exit"):
        return Action(ToolKind.OTHER, questions_in(fields), asks_user=True)
    kind, field = TOOLS.get(name, (ToolKind.OTHER, ""))
    subject = as_text(fields.get(field))
    if kind is ToolKind.SHELL:
        return Action(kind, subject, timeout_ms=as_int(fields.get("timeout")) or DEFAULT_TIMEOUT_MS)
    return action_of(kind, subject, fields, _parse_edits)


def _parse_edits(path: str, arguments: Json) -> list[Change]:
    edits = as_objects(arguments.get("edits")) or [arguments]
    return [change_from_texts(path, as_text(edit.get("oldString")), as_text(edit.get("newString"))) for edit in edits]


def true_start(call: Json, requested_at: int | None) -> int | None:
    """Return when a call began.

    Some releases move a command's start to its latest output, so that a long test run seems to take no time. The id
    shows when the model began to write the command, which for a short one is close to its start.
    """
    logged = as_time(call.get("time"))
    time_in_id = TIME_IN_ID.match(as_text(call.get("id")))
    is_short_command = call.get("tool") == "bash" and len(as_text(dig(call, "input", "command"))) <= MAX_SHORT_COMMAND
    if not (logged and requested_at and time_in_id and is_short_command):
        return logged
    written_at = requested_at + (int(time_in_id[1], 16) - requested_at) % TIME_IN_ID_PERIOD
    return written_at if written_at < logged - MAX_WRITING_MS else logged


def record_result(out: Recorder, result: Json) -> None:
    """Record a result, with the refusal, the subagent or the todo list that it shows."""
    key = result.get("callID")
    call = out.find_call(key)
    metadata = as_object(result.get("metadata"))
    error = _error_text(result)
    if error.startswith(REFUSED_BY_USER):
        out.ask(key, key, timed=False)
        out.decide(key, Outcome.DENIED)
    is_shell = call and call.kind == ToolKind.SHELL
    # A command that was aborted or timed out counts as completed, and only lacks its exit code.
    was_killed = is_shell and "exit" in metadata and metadata["exit"] is None
    diff = as_text(metadata.get("diff"))
    out.result(
        key,
        result_text(result),
        error=bool(result.get("status") == "error" or was_killed),
        rejected=error.startswith((REFUSED_BY_USER, REFUSED_BY_RULE)),
        exit_code=metadata.get("exit") if is_shell else None,
        changes=[change_from_diff(call.subject, diff)] if call and call.name == "edit" and "\n@@" in diff else (),
        images=store_images(out, as_objects(result.get("attachments"))),
    )
    if call and call.kind == ToolKind.DELEGATE:
        out.set_call_child(call, as_text(metadata.get("sessionId")))
    elif call and call.name == "todowrite" and "todos" in metadata:
        out.todos(metadata["todos"])


def result_text(result: Json) -> str:
    """Return a tool's output. A command that was cut off has its output so far in the metadata."""
    output = as_text(result.get("output")) or as_text(dig(result, "metadata", "output"))
    return "\n".join(filter(None, (output, _error_text(result))))


def stops_turn(result: Json) -> bool:
    """Return whether the user refused a call without telling the model what to do instead."""
    error = _error_text(result)
    return error.startswith(REFUSED_BY_USER) and "with the following feedback" not in error


def store_images(out: Recorder, files: list[Json]) -> list[str]:
    """Store the pictures among a message's parts or a result's attachments, and return their names."""
    urls = (as_text(file.get("url")) for file in files)
    return [out.inline_image(url) for url in urls if url.startswith("data:image/")]


def _error_text(result: Json) -> str:
    return as_text(result.get("error")).removeprefix("Error: ")
