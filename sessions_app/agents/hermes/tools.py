"""Convert Hermes's tool calls and results to the agent-neutral form."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sessions_app.agents.patches import parse_patch
from sessions_app.agents.processes import timeout_from_seconds
from sessions_app.lib.json_values import as_int, as_list, as_object, as_objects, as_text, parse_or_none
from sessions_app.recorder.actions import Action, action_of, paths_of
from sessions_app.recorder.diffs import Change, change_from_diff
from sessions_app.transcript import Json, Operation, Outcome, ToolKind

# The kind of each tool, and the argument that holds its subject.
TOOLS = {
    "terminal": (ToolKind.SHELL, "command"),
    "read_file": (ToolKind.READ, "path"),
    "patch": (ToolKind.EDIT, "path"),
    "write_file": (ToolKind.WRITE, "path"),
    "search_files": (ToolKind.SEARCH, "pattern"),
    "web_search": (ToolKind.WEB, "query"),
    "web_extract": (ToolKind.WEB, "urls"),
    "browser_navigate": (ToolKind.WEB, "url"),
    "delegate_task": (ToolKind.DELEGATE, "goal"),
    "todo": (ToolKind.TODO, ""),
    "execute_code": (ToolKind.OTHER, "code"),
    "skill_view": (ToolKind.OTHER, "name"),
    "clarify": (ToolKind.OTHER, "question"),
}
POLLING_ACTIONS = ("poll", "wait", "log")
DEFAULT_TIMEOUT_SECONDS = 180
DIFF_HEADER = re.compile(r"--- (?:a/(.+)|/dev/null)\n\+\+\+ (?:b/(.+)|/dev/null)\n")
# A patch's result has such a line for a file that it moved, or deleted without reading.
FILE_NOTE = re.compile(r"^# (?:Deleted: (?P<deleted>.+)|Moved: (?P<old>.+?) -> (?P<new>.+))\n?", re.MULTILINE)
WRAPPER = re.compile(
    r"<persisted-output>\s*(.*)</persisted-output>"
    r"|<untrusted_tool_result [^\n]*\n.*?\n\n(.*)</untrusted_tool_result>",
    re.DOTALL,
)
SKIPPED_PREFIXES = ("[Tool execution cancelled", "[Tool execution skipped")
CTRL_C_EXIT_CODE = 130


class ToolResult(NamedTuple):
    fields: Json  # empty where the result is plain text
    text: str
    hint: str  # what Hermes added for the model


def describe(name: str, arguments: Any) -> Action:
    """Return the kind and the subject of a call, and the file changes that it asks for."""
    kind, field = TOOLS.get(name, (ToolKind.OTHER, "action"))
    fields = as_object(arguments)
    subject = as_text(fields.get(field)) or "\n".join(map(as_text, as_list(fields.get(field))))
    if name == "clarify":
        return Action(kind, subject, asks_user=True)
    if name == "process":
        return Action(
            kind, f"{subject} {as_text(fields.get('session_id'))}".strip(), is_poll=subject in POLLING_ACTIONS
        )
    if kind is ToolKind.SHELL:
        return Action(kind, subject, timeout_ms=timeout_from_seconds(fields.get("timeout"), DEFAULT_TIMEOUT_SECONDS))
    if kind is ToolKind.DELEGATE and not subject:
        goals = (as_text(task.get("goal")) for task in as_objects(fields.get("tasks")))
        subject = "\n".join(" ".join(goal.split()) for goal in goals)
    elif kind is ToolKind.EDIT:
        requested = parse_patch(as_text(fields.get("patch")))
        if requested:
            return Action(kind, paths_of(requested))
    return action_of(kind, subject, fields)


def parse_result(text: str) -> ToolResult:
    """Parse a result, which is plain text or a JSON object. Hermes may wrap it in a tag and append a hint."""
    hint = ""
    if wrapped := WRAPPER.match(text):
        hint = text[wrapped.end() :]
        text = (wrapped[1] or wrapped[2] or "").rstrip()
    if not text.startswith("{"):
        return ToolResult({}, text, hint.strip())
    fields = parse_or_none(text)
    if fields is None:  # a hint may follow the JSON
        try:
            end = json.JSONDecoder(strict=False).raw_decode(text)[1]
        except (ValueError, RecursionError):
            return ToolResult({}, text, hint.strip())
        fields = parse_or_none(text[:end])
        hint = text[end:] + hint
    return ToolResult(as_object(fields), _format_fields(as_object(fields)), hint.strip())


def _format_fields(fields: Json) -> str:
    """Return a JSON result as text for people to read."""
    for name in ("output", "output_preview", "content", "diff"):
        if isinstance(fields.get(name), str):
            return "\n".join(filter(None, (fields[name], *_flatten_json(fields.get("error")))))
    if error := as_text(fields.get("error")):
        return error
    if todos := as_objects(fields.get("todos")):
        return "\n".join(f"[{as_text(todo.get('status'))}] {as_text(todo.get('content'))}" for todo in todos)
    if matches := [match for match in as_objects(fields.get("matches")) if "path" in match]:
        return "\n".join(f"{match['path']}:{match.get('line')}:{as_text(match.get('content'))}" for match in matches)
    results = as_objects(fields.get("results"))
    if results and all("task_index" in result for result in results):
        return "\n\n".join(as_text(task.get("summary") or task.get("error") or task.get("status")) for task in results)
    return "\n".join(_flatten_json(fields))


def _flatten_json(value: Any, name: str = "") -> Iterator[str]:
    """Yield a "name: value" line for each value inside any JSON. Empty values and images are left out."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _flatten_json(item, key)
    elif isinstance(value, list):
        for item in value:
            yield from _flatten_json(item, name)
    elif value not in (None, "") and not str(value).startswith("data:image/"):
        yield f"{name}: {value}" if name else str(value)


def is_failed(result: ToolResult) -> bool:
    if not result.fields:
        return result.text.startswith(("Error executing tool", *SKIPPED_PREFIXES))
    return bool(result.fields.get("error")) or result.fields.get("success") is False


def is_refused(result: ToolResult) -> bool:
    return result.fields.get("status") == "blocked" or as_text(result.fields.get("error")).startswith("BLOCKED")


def is_interrupted(result: ToolResult) -> bool:
    return result.fields.get("exit_code") == CTRL_C_EXIT_CODE or (
        not result.fields and result.text.startswith(SKIPPED_PREFIXES)
    )


def exit_code(result: ToolResult) -> int | None:
    """Return the real exit code. Hermes logs -1 for a command that never ran, and 0 for one still in the background."""
    code = as_int(result.fields.get("exit_code"))
    never_ran = code == -1 and (is_failed(result) or is_refused(result))
    is_in_background = code == 0 and "pid" in result.fields
    return None if never_ran or is_in_background else code


def find_approval(result: ToolResult) -> tuple[Outcome, str] | None:
    """Return the outcome and the reason if the user was asked to approve. The user is not asked when a rule blocks."""
    if sentence := as_text(result.fields.get("approval")):
        reason = re.search(r"\((.+)\)", sentence)
        return Outcome.ALLOWED, reason[1] if reason else sentence
    if result.fields.get("status") in ("pending_approval", "approval_required"):
        return Outcome.PENDING, as_text(result.fields.get("description"))
    verdict = as_text(result.fields.get("error")).partition(".")[0].lower() if is_refused(result) else ""
    if "user denied" in verdict or "denied by user" in verdict:
        return Outcome.DENIED, ""
    return (Outcome.CANCELLED, "") if "timed out" in verdict else None


def changes_made(result: ToolResult) -> list[Change]:
    diff = as_text(result.fields.get("diff"))
    changes = []
    _, *parts = DIFF_HEADER.split(FILE_NOTE.sub("", diff))
    for old, new, hunks in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if new or old:
            changes.append(
                change_from_diff(new or old, hunks)._replace(operation=Operation.EDIT if new else Operation.DELETE)
            )
    for note in FILE_NOTE.finditer(diff):
        if note["deleted"]:
            changes.append(Change(note["deleted"], "", Operation.DELETE))
        else:
            changes.append(Change(note["new"], "", Operation.RENAME, note["old"]))
    return changes
