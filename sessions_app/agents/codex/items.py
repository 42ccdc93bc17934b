"""Parse Codex's reports of what a tool did. Codex writes them apart from the output that the model sees."""

from typing import Any, NamedTuple

from sessions_app.agents.codex.outputs import CallResult
from sessions_app.agents.codex.shell import command_line
from sessions_app.lib.json_values import as_int, as_list, as_object, as_text, dig, text_of
from sessions_app.recorder.actions import paths_of
from sessions_app.recorder.diffs import Change, change_from_diff, change_from_texts
from sessions_app.transcript import Json, Operation, ToolKind


class ToolReport(NamedTuple):
    """Codex's own report of one finished tool call."""

    name: str
    arguments: Any
    kind: ToolKind
    subject: str
    result: CallResult
    child_key: str = ""  # the subagent that the call started


def parse_command(item: Json) -> ToolReport:
    """Parse the report of a shell command. A declined one has no exit code."""
    line = command_line(item.get("command"))
    result = _result_of(item, as_text(item.get("aggregated_output")))
    result.exit_code = None if result.rejected else as_int(item.get("exit_code"))
    return ToolReport("exec_command", {"cmd": line}, ToolKind.SHELL, line, result)


def parse_patch_report(item: Json) -> ToolReport:
    """Parse the report of a patch, with its file changes. It counts as a write if it only adds files."""
    result = _result_of(item, as_text(item.get("stdout")) + as_text(item.get("stderr")))
    files = as_object(item.get("changes"))
    result.changes = [_parse_change(path, as_object(change)) for path, change in files.items()]
    kind = ToolKind.WRITE if files and all(dig(change, "type") == "add" for change in files.values()) else ToolKind.EDIT
    return ToolReport("apply_patch", {"paths": list(files)}, kind, paths_of(result.changes), result)


def _parse_change(path: str, change: Json) -> Change:
    """Return the change to one file of a patch: an addition, a deletion, an edit or a rename."""
    content = as_text(change.get("content"))
    if change.get("type") == "add":
        return change_from_texts(path, "", content)
    if change.get("type") == "delete":
        return change_from_texts(path, content, "")._replace(operation=Operation.DELETE)
    new_path = as_text(change.get("move_path")) or path
    edit = change_from_diff(new_path, as_text(change.get("unified_diff")))
    return edit if new_path == path else edit._replace(operation=Operation.RENAME, old_path=path)


def parse_mcp_call(item: Json) -> ToolReport:
    response = as_object(dig(item, "result", "Ok") or item.get("result"))
    result = _result_of(
        item, text_of(response.get("content")) or as_text(dig(item, "error", "message") or response.get("Err"))
    )
    result.error |= "Err" in response or response.get("isError") is True
    invocation = as_object(item.get("invocation")) or item
    name = f"mcp__{as_text(invocation.get('server'))}__{as_text(invocation.get('tool'))}"
    return ToolReport(name, invocation.get("arguments"), ToolKind.OTHER, "", result)


def parse_app_call(item: Json) -> ToolReport:
    """Parse the report of a tool that belongs to the program in which Codex runs."""
    result = _result_of(item, text_of(item.get("content_items")) or as_text(item.get("error")))
    return ToolReport(as_text(item.get("tool")), item.get("arguments"), ToolKind.OTHER, "", result)


def parse_web_search(item: Json) -> ToolReport:
    query = as_text(item.get("query"))
    return ToolReport("web_search", item.get("action") or {"query": query}, ToolKind.WEB, query, _result_of(item, ""))


def parse_extension_call(item: Json) -> ToolReport:
    """Parse the report of an extension's tool: a web search, or else a call of which only name and status are kept."""
    name = as_text(item.get("kind"))
    if name == "web.search":
        return parse_web_search(item)
    return ToolReport(name, {}, ToolKind.OTHER, "", _result_of(item, ""))


def parse_agent_call(item: Json) -> ToolReport:
    """Parse the report of a tool that starts or controls a subagent."""
    name = as_text(item.get("tool"))
    task = as_text(item.get("prompt"))
    result = _result_of(item, "")
    if name != "spawn_agent":
        return ToolReport(name, {"message": task}, ToolKind.OTHER, task, result)
    child = as_text(next(iter(as_list(item.get("receiver_thread_ids"))), ""))
    return ToolReport(name, {"message": task}, ToolKind.DELEGATE, task, result, child)


def _result_of(item: Json, text: str) -> CallResult:
    """Return a result with this text, which failed or was refused according to the report's status."""
    status = item.get("status")
    declined = status == "declined"
    return CallResult(text, error=status == "failed" or item.get("success") is False, rejected=declined, asked=declined)


REPORT_PARSERS = {
    "item_completed/CommandExecution": parse_command,
    "item_completed/FileChange": parse_patch_report,
    "item_completed/McpToolCall": parse_mcp_call,
    "item_completed/CollabAgentToolCall": parse_agent_call,
    "item_completed/DynamicToolCall": parse_app_call,
    "item_completed/Extension": parse_extension_call,
    "event_msg/dynamic_tool_call_response": parse_app_call,
    "event_msg/web_search_end": parse_web_search,
    "event_msg/exec_command_end": parse_command,
    "event_msg/patch_apply_end": parse_patch_report,
    "event_msg/mcp_tool_call_end": parse_mcp_call,
}
