"""What the risk rules find in one call."""

from collections.abc import Iterator

from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.analysis.audit.matching import Call, first_matching_line, main_lines, risky_commands
from sessions_app.analysis.audit.records import Finding
from sessions_app.analysis.audit.rules import Rule, Rulebook, RuleType
from sessions_app.analysis.audit.runs import Ending, runs_of
from sessions_app.transcript import CallStatus, ToolKind

MAX_DETAIL = 300


def rules_for(book: Rulebook, sort: RuleType, call: Call) -> list[Rule]:
    """Return the rules of one sort for this call's tool, without those whose `unless` pattern matches the call."""
    rules = book.for_tool(sort, call.kind, call.name)
    return [rule for rule in rules if not _is_exempt(book, rule, call)]


def command_findings(book: Rulebook, call: Call, call_id: int) -> Iterator[Finding]:
    """Yield a risk for each command rule that the call matches."""
    for rule, line in risky_commands(book, call):
        yield Finding(FindingKind.RISK, call_id, call_id, rule.key, line[:MAX_DETAIL])


def output_findings(book: Rulebook, call: Call, call_id: int, result_id: int, ending: Ending) -> Iterator[Finding]:
    """Yield a risk for very large output, and for error words in the output of a call that succeeded."""
    size = len(ending.output)
    for rule in book.for_tool(RuleType.LARGE, call.kind, call.name):
        if size >= (rule.threshold or 1) and not _is_exempt(book, rule, call):
            yield Finding(FindingKind.RISK, result_id, call_id, rule.key, count=size)
    if ending.status != CallStatus.OK:
        return
    for rule in book.for_tool(RuleType.OUTPUT, call.kind, call.name):
        line = "" if _is_exempt(book, rule, call) else first_matching_line(book, rule, ending.output)
        # A check's errors are told by its verdict, and tests that pass often print the errors that they provoke.
        if line and (rule.custom or not _runs_a_check(call, ending)):
            yield Finding(FindingKind.RISK, result_id, call_id, rule.key, line[:MAX_DETAIL])


def skipped_rules(book: Rulebook, event_id: int) -> list[Finding]:
    """Return a finding for each rule that was stopped because it was too slow."""
    return [Finding(FindingKind.SKIPPED_RULE, event_id, rule=rule.key) for rule in book.slow]


def _is_exempt(book: Rulebook, rule: Rule, call: Call) -> bool:
    return bool(rule.unless) and any(book.is_excluded(rule, line) for line in main_lines(call))


def _runs_a_check(call: Call, ending: Ending) -> bool:
    return call.kind == ToolKind.SHELL and bool(runs_of(call.subject, ending))
