"""What a rule that is not saved yet would match among the latest calls."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sessions_app.analysis.audit.matching import describing_rule, main_lines, risky_commands, telling_line
from sessions_app.analysis.audit.rules import Rule, Rulebook, Sort
from sessions_app.models import Session, ToolCall
from sessions_app.queries.events import texts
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
    rule = replace(rule, enabled=True, custom=True)
    book, preview = Rulebook([rule]), RulePreview()
    deadline = time.monotonic() + MAX_SECONDS
    for session, call in _latest_calls():
        line = _matched_line(book, rule, call)
        preview.tried += 1
        preview.matched += bool(line)
        is_repeat = any(match.line == line and match.session == session for match in preview.shown)
        if line and not is_repeat and len(preview.shown) < MAX_SHOWN:
            preview.shown.append(RuleMatch(session, call, line))
        if book.slow or time.monotonic() > deadline:
            break
    preview.too_slow = bool(book.slow)
    return preview


def _latest_calls() -> Iterator[tuple[Session, ToolCall]]:
    left = MAX_CALLS
    for session in Session.objects.filter(tool_calls__gt=0).order_by("-updated_at")[:MAX_SESSIONS]:
        for call in ToolCall.own(session).reverse()[:left]:
            left -= 1
            yield session, call
        if not left:
            return


def _matched_line(book: Rulebook, rule: Rule, call: ToolCall) -> str:
    sort = Sort(rule.sort)
    if sort == Sort.COMMAND:
        return next((line for _rule, line in risky_commands(book, call)), "")
    if call.status != CallStatus.OK or not book.for_tool(sort, call.kind, call.name):
        return ""
    if sort != Sort.OUTPUT:
        return (main_lines(call)[0] or call.name) if describing_rule(book, sort, call) else ""
    if call.output_size > MAX_OUTPUT_SIZE:
        return ""
    line = telling_line(book, rule, texts([call.result_id]).get(call.result_id, ""))
    return "" if not line or any(book.excepts(rule, command) for command in main_lines(call)) else line
