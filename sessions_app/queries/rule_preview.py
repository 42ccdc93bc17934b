"""Show which recent tool calls an unsaved rule would match."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sessions_app.analysis.audit.matching import describing_rule, first_matching_line, main_lines, risky_commands
from sessions_app.analysis.audit.rules import Rule, Rulebook, RuleType
from sessions_app.models import Session, ToolCall
from sessions_app.queries.events import texts_by_id
from sessions_app.transcript import CallStatus

MAX_SESSIONS = 100
MAX_CALLS = 3000
MAX_SECONDS = 1.5
MAX_SHOWN = 8
MAX_OUTPUT_SIZE = 1_000_000


class RuleMatch(NamedTuple):
    session: Session
    call: ToolCall
    line: str


@dataclass
class RulePreview:
    tried: int = 0
    matched: int = 0
    shown: list[RuleMatch] = field(default_factory=list)
    too_slow: bool = False


def preview_rule(rule: Rule) -> RulePreview:
    """Try the rule on the latest calls, until the limit of calls or of time is reached."""
    rule = replace(rule, enabled=True, custom=True)
    book = Rulebook([rule])
    preview = RulePreview()
    deadline = time.monotonic() + MAX_SECONDS
    for session, call in _latest_calls():
        line = _matched_line(book, rule, call)
        preview.tried += 1
        if line:
            preview.matched += 1
            is_repeat = any(match.line == line and match.session == session for match in preview.shown)
            if not is_repeat and len(preview.shown) < MAX_SHOWN:
                preview.shown.append(RuleMatch(session, call, line))
        if book.slow or time.monotonic() > deadline:
            break
    preview.too_slow = bool(book.slow)
    return preview


def _latest_calls() -> Iterator[tuple[Session, ToolCall]]:
    """Yield the calls of the most recently active sessions, the newest first."""
    remaining = MAX_CALLS
    for session in Session.objects.filter(tool_calls__gt=0).order_by("-updated_at")[:MAX_SESSIONS]:
        for call in ToolCall.own(session).reverse()[:remaining]:
            remaining -= 1
            yield session, call
        if not remaining:
            return


def _matched_line(book: Rulebook, rule: Rule, call: ToolCall) -> str:
    """Return the line of the call's command or output that the rule matches, or "" if it does not match."""
    rule_type = RuleType(rule.sort)
    if rule_type == RuleType.COMMAND:
        return next((line for _rule, line in risky_commands(book, call)), "")
    if call.status != CallStatus.OK or not book.for_tool(rule_type, call.kind, call.name):
        return ""
    if rule_type != RuleType.OUTPUT:
        if not describing_rule(book, rule_type, call):
            return ""
        return main_lines(call)[0] or call.name
    if call.output_size > MAX_OUTPUT_SIZE:
        return ""
    output = texts_by_id([call.result_id]).get(call.result_id, "")
    line = first_matching_line(book, rule, output)
    if line and any(book.is_excluded(rule, command) for command in main_lines(call)):
        return ""
    return line
