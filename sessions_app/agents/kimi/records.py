"""Kimi Code CLI's record types, and the colour group of each."""

from sessions_app.lib.json_values import as_object, as_text, as_time
from sessions_app.transcript import Group, Json

# A type's family is the part before its dot. The lines of these that have no handler are minor, or repeat other lines.
MINOR_FAMILIES = frozenset(
    {
        "agent", "auto_review", "changeNotifier", "context", "cron", "environment", "file_history", "full_compaction",
        "goal", "interruptionReminder", "llm", "mcp", "micro_compaction", "permission", "plan", "plan_mode", "plugin",
        "prompt", "subagent", "swarm_mode", "task", "token_counting", "tool_select", "tools", "tower_mode", "turn",
    }
)  # fmt: skip
# By a line's type, or else by its family.
GROUPS = {
    "turn": Group.TURN,
    "turn.prompt": Group.USER,
    "turn.steer": Group.USER,
    "prompt": Group.TURN,
    "context.append_message": Group.TEXT,
    "step": Group.STEP,
    "content": Group.ASSISTANT,
    "usage": Group.ASSISTANT,
    "tool": Group.TOOL,
    "subagent": Group.TOOL,
    "task": Group.TOOL,
    "interaction": Group.APPROVAL,
    "permission": Group.APPROVAL,
    "permission.set_mode": Group.CONFIG,
    "profile": Group.CONFIG,
    "config": Group.CONFIG,
    "tools": Group.CONFIG,
    "tools.update_store": Group.TODO,
}


def is_header(record: Json) -> bool:
    """Return whether a record is the first line of a log. That of the older Python program has no `created_at`."""
    return record.get("type") == "metadata" and "protocol_version" in record and "created_at" in record


def unwrap(record: Json) -> Json:
    """Return the event of a line that wraps the model's work, or else the record itself."""
    is_wrapper = record.get("type") == "context.append_loop_event"
    return (as_object(record.get("event")) if is_wrapper else None) or record


def type_of(record: Json) -> str:
    return as_text(unwrap(record).get("type"))


def time_of(record: Json) -> int | None:
    return as_time(record.get("time") or record.get("created_at"))
