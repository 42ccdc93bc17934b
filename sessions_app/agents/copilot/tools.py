"""Convert Copilot CLI's tool calls to the agent-neutral form."""

from typing import Any

from sessions_app.agents.patches import parse_patch
from sessions_app.lib.json_values import as_object, as_text
from sessions_app.recorder.actions import Action, paths_of
from sessions_app.recorder.diffs import change_from_texts
from sessions_app.transcript import ToolKind

SHELLS = ("bash", "powershell")
# These tools read, feed or stop a command that runs in the background.
POLLING_TOOLS = {f"read_{shell}" for shell in SHELLS}
PROCESS_TOOLS = {f"{verb}_{shell}" for verb in ("read", "write", "stop") for shell in SHELLS}
# The kind of each tool, and the argument that holds its subject.
TOOLS = {
    **dict.fromkeys(SHELLS, (ToolKind.SHELL, "command")),
    **dict.fromkeys(PROCESS_TOOLS, (ToolKind.OTHER, "shellId")),
    "view": (ToolKind.READ, "path"),
    "edit": (ToolKind.EDIT, "path"),
    "str_replace": (ToolKind.EDIT, "path"),
    "insert": (ToolKind.EDIT, "path"),
    "create": (ToolKind.WRITE, "path"),
    "grep": (ToolKind.SEARCH, "pattern"),
    "rg": (ToolKind.SEARCH, "pattern"),
    "glob": (ToolKind.SEARCH, "pattern"),
    "web_fetch": (ToolKind.WEB, "url"),
    "web_search": (ToolKind.WEB, "query"),
    "task": (ToolKind.DELEGATE, "description"),
    "update_todo": (ToolKind.TODO, ""),
    "sql": (ToolKind.OTHER, "query"),
    "session_store_sql": (ToolKind.OTHER, "query"),
    "skill": (ToolKind.OTHER, "skill"),
    "report_intent": (ToolKind.OTHER, "intent"),
    "read_agent": (ToolKind.OTHER, "agent_id"),
    "ask_user": (ToolKind.OTHER, "question"),
    "exit_plan_mode": (ToolKind.OTHER, "summary"),
    "task_complete": (ToolKind.OTHER, "summary"),
}
ASKING_TOOLS = ("ask_user", "exit_plan_mode")


def describe(name: str, arguments: Any) -> Action:
    """Return the kind and the subject of a call, and the file changes that it asks for."""
    fields = as_object(arguments)
    if name == "apply_patch":
        changes = parse_patch(as_text(arguments) or as_text(fields.get("input")))
        return Action(ToolKind.EDIT, paths_of(changes), changes)
    if name == "str_replace_editor":  # old releases have this one tool for view, create, str_replace and insert
        name = as_text(fields.get("command"))
    kind, field = TOOLS.get(name, (ToolKind.OTHER, ""))
    subject = as_text(fields.get(field))
    if kind in (ToolKind.EDIT, ToolKind.WRITE) and subject:
        new_text = as_text(fields.get("file_text" if kind is ToolKind.WRITE else "new_str"))
        return Action(kind, subject, [change_from_texts(subject, as_text(fields.get("old_str")), new_text)])
    if name == "sql" and "todos" in subject.lower():
        return Action(ToolKind.TODO, subject)
    return Action(kind, subject, asks_user=name in ASKING_TOOLS, is_poll=name in POLLING_TOOLS)
