"""Codex's own account of the work that a tool did, which it writes apart from the output that the model sees."""

from typing import Any, NamedTuple

from sessions_app.agents.codex.outputs import Ending
from sessions_app.agents.codex.shell import command_line
from sessions_app.lib.json_values import as_int, as_list, as_object, as_text, dig, text_of
from sessions_app.recorder.actions import paths_of
from sessions_app.recorder.diffs import Change, replacement, unified
from sessions_app.transcript import Json, Operation, ToolKind


class Work(NamedTuple):
    name: str
    arguments: Any
    kind: ToolKind
    subject: str
    ending: Ending
    child: str = ""


def command(item: Json) -> Work:
    line, ending = command_line(item.get("command")), _ending(item, as_text(item.get("aggregated_output")))
    ending.exit_code = None if ending.rejected else as_int(item.get("exit_code"))
    return Work("exec_command", {"cmd": line}, ToolKind.SHELL, line, ending)


def patch(item: Json) -> Work:
    ending = _ending(item, as_text(item.get("stdout")) + as_text(item.get("stderr")))
    files = as_object(item.get("changes"))
    ending.changes = [_change(path, as_object(change)) for path, change in files.items()]
    kind = ToolKind.WRITE if files and all(dig(change, "type") == "add" for change in files.values()) else ToolKind.EDIT
    return Work("apply_patch", {"paths": list(files)}, kind, paths_of(ending.changes), ending)


def _change(path: str, change: Json) -> Change:
    content = as_text(change.get("content"))
    if change.get("type") == "add":
        return replacement(path, "", content)
    if change.get("type") == "delete":
        return replacement(path, content, "")._replace(operation=Operation.DELETE)
    new_path = as_text(change.get("move_path")) or path
    edit = unified(new_path, as_text(change.get("unified_diff")))
    return edit if new_path == path else edit._replace(operation=Operation.RENAME, old_path=path)


def mcp_call(item: Json) -> Work:
    result = as_object(dig(item, "result", "Ok") or item.get("result"))
    ending = _ending(
        item, text_of(result.get("content")) or as_text(dig(item, "error", "message") or result.get("Err"))
    )
    ending.error |= "Err" in result or result.get("isError") is True
    asked = as_object(item.get("invocation")) or item
    name = f"mcp__{as_text(asked.get('server'))}__{as_text(asked.get('tool'))}"
    return Work(name, asked.get("arguments"), ToolKind.OTHER, "", ending)


def app_call(item: Json) -> Work:
    """A tool of the program that Codex runs in."""
    ending = _ending(item, text_of(item.get("content_items")) or as_text(item.get("error")))
    return Work(as_text(item.get("tool")), item.get("arguments"), ToolKind.OTHER, "", ending)


def web_search(item: Json) -> Work:
    query = as_text(item.get("query"))
    return Work("web_search", item.get("action") or {"query": query}, ToolKind.WEB, query, _ending(item, ""))


def extension(item: Json) -> Work:
    name = as_text(item.get("kind"))
    return web_search(item) if name == "web.search" else Work(name, {}, ToolKind.OTHER, "", _ending(item, ""))


def agent_call(item: Json) -> Work:
    name, task, ending = as_text(item.get("tool")), as_text(item.get("prompt")), _ending(item, "")
    if name != "spawn_agent":
        return Work(name, {"message": task}, ToolKind.OTHER, task, ending)
    child = as_text(next(iter(as_list(item.get("receiver_thread_ids"))), ""))
    return Work(name, {"message": task}, ToolKind.DELEGATE, task, ending, child)


def _ending(item: Json, text: str) -> Ending:
    status = item.get("status")
    declined = status == "declined"
    return Ending(text, error=status == "failed" or item.get("success") is False, rejected=declined, asked=declined)


READERS = {
    "item_completed/CommandExecution": command,
    "item_completed/FileChange": patch,
    "item_completed/McpToolCall": mcp_call,
    "item_completed/CollabAgentToolCall": agent_call,
    "item_completed/DynamicToolCall": app_call,
    "item_completed/Extension": extension,
    "event_msg/dynamic_tool_call_response": app_call,
    "event_msg/web_search_end": web_search,
    "event_msg/exec_command_end": command,
    "event_msg/patch_apply_end": patch,
    "event_msg/mcp_tool_call_end": mcp_call,
}
