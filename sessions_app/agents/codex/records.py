"""Codex's record types, and the colour group of each."""

from sessions_app.lib.json_values import as_object, as_text
from sessions_app.transcript import Group, Json

GROUP_BY_NAME = {
    name: group
    for group, names in {
        Group.CONFIG: "turn_context thread_settings_applied configuration_update additional_tools",
        Group.TURN: "task_started task_complete turn_aborted thread_rolled_back error",
        Group.STEP: "state",
        Group.USER: "user user_message UserMessage",
        Group.ASSISTANT: "assistant agent_message AgentMessage token_count token_usage_record",
        Group.REASONING: "reasoning agent_reasoning agent_reasoning_raw_content Reasoning",
        Group.TEXT: "developer system",
        Group.TOOL: """function_call function_call_output custom_tool_call custom_tool_call_output local_shell_call
            tool_search_call tool_search_output image_generation_call patch_apply_end exec_command_end
            mcp_tool_call_end CommandExecution FileChange McpToolCall SubAgentActivity CollabAgentToolCall
            DynamicToolCall Extension sub_agent_activity dynamic_tool_call_request dynamic_tool_call_response
            view_image_tool_call""",
        Group.WEB: "web_search_call web_search_end WebSearch",
    }.items()
    for name in names.split()
}
# Known types that give no event, because other lines have the same information.
BOOKKEEPING = frozenset(
    prefix + name
    for prefix, names in {
        "": "world_state inter_agent_communication_metadata security_risk_score dynamic_tools_updated realtime_item",
        "response_item/": """additional_tools compaction compaction_summary context_compaction configuration_update
            ghost_snapshot""",
        "event_msg/": """agent_reasoning_raw_content context_compacted image_generation_end view_image_tool_call
            dynamic_tool_call_request thread_goal_updated entered_review_mode exited_review_mode guardian_assessment
            undo_completed""",
        "item_completed/": """ContextCompaction ImageGeneration ImageView Plan HookPrompt EnteredReviewMode
            ExitedReviewMode Sleep""",
    }.items()
    for name in names.split()
)
# These types mark the start and the end of each tool that controls subagents.
AGENT_TOOL_EVENT_PREFIX = "event_msg/collab_"


def is_bookkeeping(type: str) -> bool:
    """Return whether a type is known and needs no event."""
    return type in BOOKKEEPING or type.startswith(AGENT_TOOL_EVENT_PREFIX)


def unwrap(record: Json) -> tuple[str, Json]:
    """Return a line's type and payload. A line of the bare generation gets the type that later generations use."""
    type = as_text(record.get("type"))
    if "payload" not in record:
        if type:
            return f"response_item/{type}", record
        return "session_meta" if "id" in record else as_text(record.get("record_type")), record
    payload = as_object(record["payload"])
    if type not in ("response_item", "event_msg"):
        return type, payload
    inner = as_text(payload.get("type"))
    if inner == "item_completed":
        return f"{inner}/{as_text(as_object(payload.get('item')).get('type'))}", payload
    return f"{type}/{inner}", payload


def group_of(type: str, payload: Json) -> Group:
    """Return a line's colour group. A message's group depends on its role."""
    name = as_text(payload.get("role")) if type == "response_item/message" else type.rpartition("/")[2]
    return GROUP_BY_NAME.get(name, Group.TOOL if type.startswith(AGENT_TOOL_EVENT_PREFIX) else Group.SESSION)
