"""DSH's event types, by the colour group of each."""

from sessions_app.transcript import Group

BY_TYPE = {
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
BY_FAMILY = {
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
# Understood, and nothing to tell. A name that ends in a slash stands for its whole family.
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
    return BY_TYPE.get(type) or BY_FAMILY.get(type.partition("/")[0], Group.SESSION)
