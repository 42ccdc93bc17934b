"""Qwen Code's record types, and the colour group of each."""

from sessions_app.agents.parts import parts_of
from sessions_app.lib.json_values import as_object, as_text, dig
from sessions_app.transcript import Group, Json

# Subtypes of `system` that give no event.
BOOKKEEPING = frozenset(
    {
        "agent_bootstrap",
        "agent_launch_prompt",
        "agent_session_ready",
        "at_command",
        "attribution_snapshot",
        "background_task_completed",
        "branch_checkpoint",
        "file_history_snapshot",
        "goal_state",
        "managed_session_commit_v1",
        "managed_session_event_v1",
        "managed_session_header_v1",
        "omni_recall",
        "session_artifact_event",
        "session_artifact_snapshot",
        "session_source",
        "session_sources_snapshot",
        "user_text_elements",
    }
)
# By a line's whole type, or else by the part before its slash.
GROUPS = {
    "user": Group.USER,
    "user/notification": Group.TEXT,
    "user/cron": Group.TEXT,
    "user/goal_runtime": Group.TEXT,
    "assistant": Group.ASSISTANT,
    "tool_result": Group.TOOL,
    "system/ui_telemetry": Group.STEP,
    "system/slash_command": Group.COMMAND,
    "system/session_model": Group.CONFIG,
    "system/rewind": Group.TURN,
    "system/turn_result": Group.TURN,
}


def is_own_record(record: Json) -> bool:
    """Return whether a record is Qwen Code's. Another agent has the same outer fields, but never these inner ones."""
    has_own_field = "systemPayload" in record or "parts" in as_object(record.get("message"))
    return has_own_field and "uuid" in record and bool(as_text(record.get("sessionId")))


def full_type(record: Json) -> str:
    """Return a record's type with its subtype, such as "system/rewind"."""
    return "/".join(filter(None, (as_text(record.get("type")), as_text(record.get("subtype")))))


def message_parts(record: Json) -> list[Json]:
    return parts_of(dig(record, "message", "parts"))
