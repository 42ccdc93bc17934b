"""OpenClaw's tools in shared terms."""

from typing import Any

from sessions_app.agents.patches import changes_asked
from sessions_app.agents.pi import tools as pi
from sessions_app.agents.processes import limit_ms
from sessions_app.lib.json_values import as_int, as_object, as_text, dig, text_of
from sessions_app.recorder.actions import Action, paths_of
from sessions_app.transcript import Json, ToolKind

TOOLS: pi.Tools = {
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
ALIASES = {"file_path": "path", "old_string": "oldText", "new_string": "newText"}
FAILED = ("error", "failed", "timeout")
REFUSED = ("forbidden", "blocked", "denied", "approval-unavailable")
DEFAULT_TIMEOUT_SECONDS = 1800
UNFINISHED = ("running", "approval-pending")


def real_call(name: str, arguments: Any) -> tuple[str, Any]:
    """Rarer tools are reached through `tool_call`, by name or as source:plugin:name."""
    real = as_text(dig(arguments, "id")).rpartition(":")[2] if name == "tool_call" else ""
    return (real, arguments.get("args", {})) if real else (name, arguments)


def real_result(result: Json) -> Json:
    inner = dig(result, "details", "result") if result.get("toolName") == "tool_call" else None
    return {**result, "details": None, **inner} if isinstance(inner, dict) else result


def describe(name: str, arguments: Any) -> Action:
    given = {ALIASES.get(key, key): value for key, value in as_object(arguments).items()}
    if name == "apply_patch":
        changes = changes_asked(as_text(given.get("input")))
        return Action(ToolKind.EDIT, paths_of(changes), changes)
    if name == "process":
        return Action(ToolKind.OTHER, f"{as_text(given.get('action'))} {as_text(given.get('sessionId'))}".strip())
    if name == "exec" and "code" in given:  # in code mode the same name runs JavaScript
        return Action(ToolKind.OTHER, as_text(given["code"]))
    action = pi.describe(name, given, TOOLS)
    if name == "exec":
        seconds = given.get("timeoutSeconds", given.get("timeout", DEFAULT_TIMEOUT_SECONDS))  # 0 means no limit
        return action._replace(timeout_ms=limit_ms(seconds))
    return action


def ending(result: Json, *, shell: bool) -> pi.Ending:
    """`isError` stays false for a command that exits non-zero, and for tools that answer with a failed status."""
    details, output = as_object(result.get("details")), text_of(result.get("content"))
    status, code = details.get("status"), None
    error = bool(result.get("isError")) or status in FAILED or status in REFUSED
    if error and output[:1] in ("", "{"):
        output = as_text(details.get("error")) or output
    if shell and status not in UNFINISHED:
        code = as_int(details.get("exitCode")) if "exitCode" in details else pi.stated_exit_code(output)
        if "exitCode" not in details and code is None and not error:
            code = 0
    rejected = status in REFUSED or (error and not code and output[:20].lower().startswith("exec denied"))
    running = shell and status == "running"
    return pi.Ending(output or as_text(details.get("aggregated")), error, rejected, code, running)
