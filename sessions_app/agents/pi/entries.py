"""Read the type, usage and prompt of a single entry."""

import re
from typing import Any

from sessions_app.agents.base import LineLabel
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
REQUEST_START = "<user_request>"
REQUEST_END = "</user_request>"
AddedTexts = list[tuple[str, str]]  # a label and a text for each thing that the agent added to a prompt


def type_of(entry: Json) -> str:
    """Return the entry's type. A message also gets its role, as in "message/user"."""
    type = as_text(entry.get("type"))
    return f"message/{as_text(dig(entry, 'message', 'role'))}" if type == "message" else type


def label_of(entry: Json) -> LineLabel:
    """Return an entry's type, colour group and time."""
    type = type_of(entry)
    return LineLabel(type, GROUPS.get(type, Group.SESSION), as_time(entry.get("timestamp")))


def parse_tokens(usage: Any) -> Tokens:
    """Return the token counts. All zeros mean that the call reported nothing, so the counts are then unknown."""
    get = as_object(usage).get
    reasoning = get("reasoning", get("reasoningTokens"))
    tokens = Tokens(get("input"), get("cacheRead"), get("cacheWrite"), get("output"), reasoning)
    return tokens if any(tokens) else Tokens()


def parse_billing(record: Json, selected_provider: str) -> Billing:
    """Return what decides a call's price. A cost of 0 is dropped, because Pi logs it for an unknown price."""
    usage = as_object(record.get("usage"))
    provider = record.get("provider") or selected_provider
    cost = dig(usage, "cost", "total")
    return Billing(provider, cache_write_1h=usage.get("cacheWrite1h"), recorded_usd=cost or None)


def split_prompt(text: str) -> tuple[str, AddedTexts]:
    """Return the prompt as the user typed it, and the skills, files and template that Pi expanded into it."""
    words = []
    added = []
    position = 0
    while found := SKILL.match(text, position) or FILE.match(text, position):
        prefix, label = ("/skill:", "skill") if found.re is SKILL else ("@", "file")
        words.append(prefix + found[1])
        added.append((label, found[2].strip()))
        position = found.end()
    rest = text[position:]
    if request := _request_in_template(rest):
        added.append(("prompt-template", rest.strip()))
    return " ".join([*words, request or rest]).strip(), added


def _request_in_template(text: str) -> str:
    """Return the user's request inside a template. The tag must start a line, since instructions may mention it."""
    _, opened, rest = f"\n{text}".rpartition(f"\n{REQUEST_START}")
    request, closed, _ = rest.partition(REQUEST_END)
    return request.strip() if opened and closed else ""
