"""Convert OpenClaw's tool calls and results to the agent-neutral form."""

from typing import Any

from sessions_app.agents.patches import parse_patch
from sessions_app.agents.pi import tools as pi
from sessions_app.agents.processes import timeout_from_seconds
from sessions_app.lib.json_values import as_int, as_object, as_text, dig, text_of
from sessions_app.recorder.actions import Action, paths_of
from sessions_app.transcript import Json, ToolKind

TOOLS: pi.ToolTable = {
    **pi.TOOLS,
    "exec": (ToolKind.SHELL, "command"),
    "memory_search": (ToolKind.SEARCH, "query"),
    "web_search": (ToolKind.WEB, "query"),
    "web_fetch": (ToolKind.WEB, "url"),
    "browser": (ToolKind.WEB, "url"),
    "sessions_spawn": (ToolKind.DELEGATE, "task"),
    "update_plan": (ToolKind.TODO, ""),
    "progress_card": (ToolKind.TODO, ""),
}
# Some models use another agent's names for the arguments, and OpenClaw accepts them.
ARGUMENT_ALIASES = {"file_path": "path", "old_string": "oldText", "new_string": "newText"}
FAILED_STATUSES = ("error", "failed", "timeout")
REFUSED_STATUSES = ("forbidden", "blocked", "denied", "approval-unavailable")
DEFAULT_TIMEOUT_SECONDS = 1800
UNFINISHED_STATUSES = ("running", "approval-pending")


def unwrap_call(name: str, arguments: Any) -> tuple[str, Any]:
    """Return the real name and arguments. Rare tools are called through `tool_call`, as name or source:plugin:name."""
    inner_name = as_text(dig(arguments, "id")).rpartition(":")[2] if name == "tool_call" else ""
    return (inner_name, arguments.get("args", {})) if inner_name else (name, arguments)


def unwrap_result(result: Json) -> Json:
    """Return the result of the real tool if it was called through `tool_call`."""
    inner = dig(result, "details", "result") if result.get("toolName") == "tool_call" else None
    return {**result, "details": None, **inner} if isinstance(inner, dict) else result


def describe(name: str, arguments: Any) -> Action:
    """Return the kind and the subject of a call, and the file changes that it asks for."""
    fields = {ARGUMENT_ALIASES.get(key, key): value for key, value in as_object(arguments).items()}
    if name == "apply_patch":
        changes = parse_patch(as_text(fields.get("input")))
        return Action(ToolKind.EDIT, paths_of(changes), changes)
    if name == "process":
        verb = as_text(fields.get("action"))
        subject = f"{verb} {as_text(fields.get('sessionId'))}".strip()
        return Action(ToolKind.OTHER, subject, is_poll=verb in ("poll", "log"))
    if name == "exec" and "code" in fields:  # in code mode the same name runs JavaScript
        return Action(ToolKind.OTHER, as_text(fields["code"]))
    action = pi.describe(name, fields, TOOLS)
    if name == "exec":
        seconds = fields.get("timeoutSeconds", fields.get("timeout", DEFAULT_TIMEOUT_SECONDS))  # 0 means no limit
        return action._replace(timeout_ms=timeout_from_seconds(seconds))
    return action


def parse_result(result: Json, *, is_shell: bool) -> pi.ToolResult:
    """Return a call's output and how it ended."""
    details = as_object(result.get("details"))
    output = text_of(result.get("content"))
    status = details.get("status")
    # `isError` stays false for a non-zero exit code and for a failed status, so it is not enough.
    error = bool(result.get("isError")) or status in FAILED_STATUSES or status in REFUSED_STATUSES
    if error and (not output or output.startswith("{")):
        output = as_text(details.get("error")) or output
    exit_code = _exit_code(details, output, error) if is_shell and status not in UNFINISHED_STATUSES else None
    is_denied_command = error and not exit_code and output[:20].lower().startswith("exec denied")
    return pi.ToolResult(
        output or as_text(details.get("aggregated")),
        error=error,
        rejected=status in REFUSED_STATUSES or is_denied_command,
        exit_code=exit_code,
        running=is_shell and status == "running",
    )


def _exit_code(details: Json, output: str, error: bool) -> int | None:
    """Return the exit code of a finished command. If the result states none and has no error, it is 0."""
    if "exitCode" in details:
        return as_int(details["exitCode"])
    exit_code = pi.exit_code_in_output(output)
    return 0 if exit_code is None and not error else exit_code
