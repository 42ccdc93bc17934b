"""Claude Code's record types, and the colour group of each."""

from sessions_app.lib.json_values import as_objects, as_text, dig
from sessions_app.transcript import Group, Json

# Types that give no event. Several of them repeat prompts, results or usage that the conversation also holds.
BOOKKEEPING = frozenset(
    {
        "agent-color",
        "agent-name",
        "agent-setting",
        "api-request-blob",
        "api-request-route",
        "api-request-shape",
        "atis-latch",
        "attribution-snapshot",
        "bridge-session",
        "content-replacement",
        "cost-state",
        "declined-call",
        "file-history-delta",
        "file-history-snapshot",
        "fork-context-ref",
        "last-prompt",
        "marble-origami-commit",
        "marble-origami-snapshot",
        "pr-link",
        "relocated",
        "saved_hook_context",
        "speculation-accept",
        "tag",
        "task-summary",
        "tools-used",
        "worktree-state",
    }
)
# Subtypes of `system` that need no more than a note. Release 1 reports on its hooks without a subtype.
SYSTEM_NOTES = frozenset(
    {
        "",
        "agents_killed",
        "api_metrics",
        "away_summary",
        "bridge_status",
        "informational",
        "memory_saved",
        "microcompact_boundary",
        "model_fallback",
        "model_refusal_fallback",
        "permission_retry",
        "scheduled_task_fire",
    }
)
GROUPS = {
    "api-request": Group.STEP,
    "assistant": Group.ASSISTANT,
    "assistant/redacted_thinking": Group.REASONING,
    "assistant/server_tool_use": Group.TOOL,
    "assistant/thinking": Group.REASONING,
    "assistant/tool_use": Group.TOOL,
    "attachment": Group.TEXT,
    "attachment/queued_command": Group.USER,
    "call-started": Group.TOOL,
    "declined-call": Group.APPROVAL,
    "mode": Group.CONFIG,
    "permission-mode": Group.CONFIG,
    "progress": Group.TOOL,
    "system/api_error": Group.RETRY,
    "system/local_command": Group.COMMAND,
    "system/turn_duration": Group.TURN,
    "user": Group.USER,
    "user/tool_result": Group.TOOL,
}


def blocks_of(content: object) -> list[Json]:
    """Return a message's content as a list of blocks, even if it is a plain string."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else as_objects(content)


def results_of(record: Json) -> list[Json]:
    """Return the `tool_result` blocks of a record."""
    return [block for block in as_objects(dig(record, "message", "content")) if block.get("type") == "tool_result"]


def full_type(record: Json, type: str) -> str:
    """Return a record's type with its subtype, such as "assistant/tool_use"."""
    if type == "user" or type == "assistant":
        blocks = as_objects(dig(record, "message", "content"))
        subtype = blocks[0].get("type") if blocks else None
    else:
        subtype = dig(record, "attachment", "type") if type == "attachment" else record.get("subtype")
    return f"{type}/{as_text(subtype)}" if subtype and subtype != "text" else type


def group_of(name: str) -> Group:
    """Return the colour group of a type that `full_type` gave."""
    return GROUPS.get(name) or GROUPS.get(name.partition("/")[0], Group.SESSION)
