"""DSH's event types, and the colour group of each."""

from sessions_app.transcript import Group

GROUP_BY_TYPE = {
    "reasoning-chunks": Group.REASONING,
    "text-chunks": Group.TEXT,
    "tool-call-chunks": Group.TOOL,
    "system/message": Group.TEXT,
    "developer/message": Group.TEXT,
    "agent/inbox/spliced": Group.USER,
    "workspace/changes": Group.TOOL,
    "session": Group.SESSION,
    "session/title-llm-request": Group.SESSION,
    "approval/policy": Group.CONFIG,
    "subagent/model-selection-policy": Group.CONFIG,
}
# A type's family is the part before its first slash.
GROUP_BY_FAMILY = {
    family: group
    for group, families in {
        Group.CONFIG: "permission sandbox request agent-preset model plan working-directory",
        Group.TURN: "turn",
        Group.STEP: "step",
        Group.USER: "user steering",
        Group.ASSISTANT: "assistant",
        Group.TOOL: "tool job tool-workflow",
        Group.APPROVAL: "approval",
        Group.TODO: "todo",
        Group.RETRY: "llm",
        Group.COMMAND: "command hook",
        Group.WEB: "web",
    }.items()
    for family in families.split()
}
# Settings, with the field that holds the new value.
SETTINGS = {
    "permission/preset": "preset",
    "sandbox/mode": "mode",
    "approval/policy": "policy",
    "model/selection": "model",
    "plan/mode": "active",
}
# Known types that become only a note. A name that ends in a slash stands for its whole family.
BOOKKEEPING = (
    "agent/inbox/spliced",
    "compaction/start",
    "compaction/prune",
    "deliverables/presented",
    "feedback/",
    "goal/change",
    "hook/invoked",
    "hook/result",
    "image/offload",
    "job/registered",
    "llm/retry-started",
    "schedule/change",
    "session-log-deepseek/",
    "session/title-llm-request",
    "subagent/model-selection-policy",
    "team/",
    "tool-workflow/",
    "web/",
    "workspace/changes",
)


def group_of(type: str) -> Group:
    """Return the colour group of an event type."""
    return GROUP_BY_TYPE.get(type) or GROUP_BY_FAMILY.get(type.partition("/")[0], Group.SESSION)
