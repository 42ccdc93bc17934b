"""What can be told from one entry alone."""

import re
from typing import Any

from sessions_app.agents.base import Label
from sessions_app.lib.json_values import as_object, as_text, as_time, dig
from sessions_app.recorder import Billing, Tokens
from sessions_app.transcript import Group, Json

GROUPS = {
    "message/user": Group.USER,
    "message/assistant": Group.ASSISTANT,
    "message/toolResult": Group.TOOL,
    "message/bashExecution": Group.COMMAND,
    "message/system": Group.TEXT,
    "message/custom": Group.TEXT,
    "message/hookMessage": Group.TEXT,
    "custom_message": Group.TEXT,
    "branch_summary": Group.TEXT,
    "model_change": Group.CONFIG,
    "thinking_level_change": Group.CONFIG,
    "usage": Group.ASSISTANT,
}
SKILL = re.compile(r'<skill name="([^"\n]+)" location="[^"\n]*">\n(.*?)\n</skill>(?:\n\n|\Z)', re.DOTALL)
FILE = re.compile(r'<file name="([^"\n]+)">(.*?)</file>(?:\n|\Z)', re.DOTALL)
REQUEST_START, REQUEST_END = "<user_request>", "</user_request>"
Injected = list[tuple[str, str]]  # a label and a text for each thing that the agent added to a prompt


def type_of(entry: Json) -> str:
    type = as_text(entry.get("type"))
    return f"message/{as_text(dig(entry, 'message', 'role'))}" if type == "message" else type


def label_of(entry: Json) -> Label:
    type = type_of(entry)
    return Label(type, GROUPS.get(type, Group.SESSION), as_time(entry.get("timestamp")))


def tokens_of(usage: Any) -> Tokens:
    """A call that reported nothing is logged as all zeros."""
    get = as_object(usage).get
    reasoning = get("reasoning", get("reasoningTokens"))
    tokens = Tokens(get("input"), get("cacheRead"), get("cacheWrite"), get("output"), reasoning)
    return tokens if any(tokens) else Tokens()


def billing_of(record: Json, selected_provider: str) -> Billing:
    """Pi logs a cost of 0 for a model whose price it does not know."""
    usage = as_object(record.get("usage"))
    provider, cost = record.get("provider") or selected_provider, dig(usage, "cost", "total")
    return Billing(provider, cache_write_1h=usage.get("cacheWrite1h"), recorded_usd=cost or None)


def as_typed(text: str) -> tuple[str, Injected]:
    """Skills and attached files are stored expanded, before the rest of the prompt."""
    words, injected, at = [], [], 0
    while found := SKILL.match(text, at) or FILE.match(text, at):
        sign, label = ("/skill:", "skill") if found.re is SKILL else ("@", "file")
        words.append(sign + found[1])
        injected.append((label, found[2].strip()))
        at = found.end()
    rest = text[at:]
    if request := _request_in_template(rest):
        injected.append(("prompt-template", rest.strip()))
    return " ".join([*words, request or rest]).strip(), injected


def _request_in_template(text: str) -> str:
    """A template's instructions may mention the tag, so only one that begins a line counts."""
    _, opened, rest = f"\n{text}".rpartition(f"\n{REQUEST_START}")
    request, closed, _ = rest.partition(REQUEST_END)
    return request.strip() if opened and closed else ""
