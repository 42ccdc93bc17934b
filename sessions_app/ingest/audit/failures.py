"""Find the tool calls that failed repeatedly, were never fixed, or never returned."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from sessions_app.analysis.audit.findings import rules_for
from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.analysis.audit.matching import main_commands
from sessions_app.analysis.audit.records import Finding
from sessions_app.analysis.audit.rules import Rule, Rulebook, RuleType
from sessions_app.analysis.audit.signs import NOT_INSTALLED_CODES
from sessions_app.db.sql import audit
from sessions_app.db.sql.audit import UnsuccessfulCall
from sessions_app.lib.paths import base_name
from sessions_app.models import IDLE_TIMEOUT_MS, Session, event_number_of
from sessions_app.transcript import CallStatus, Status, ToolKind

EDITING_KINDS = (ToolKind.EDIT, ToolKind.WRITE)
DEFAULT_REPEAT_THRESHOLD = 2
MAX_NAME_LENGTH = 200
CallGroup = list[UnsuccessfulCall]


def find_call_failures(session: Session, rulebook: Rulebook, check_call_ids: set[int | None]) -> Iterator[Finding]:
    """Yield findings for calls that never returned, that failed repeatedly, or whose failure was never fixed.

    `check_call_ids` are the calls that ran checks. The evidence decides whether those were fixed, so this does not.
    """
    without_result, failed = _group_unsuccessful_calls(session)
    for calls in without_result:
        count = len(calls) if len(calls) > 1 else None
        for rule in _no_result_rules(session, rulebook, calls[-1]):
            yield _make_finding(calls[-1], rule.key, count)
    for calls in failed:
        last = calls[-1]
        if len(calls) > 1:
            for rule in rules_for(rulebook, RuleType.REPEATED, last):
                if len(calls) >= (rule.threshold or DEFAULT_REPEAT_THRESHOLD):
                    yield _make_finding(last, rule.key, len(calls), is_fixed=_has_later_success(session, last))
        if session.is_live or last.id in check_call_ids:
            continue
        if _was_executed(last) and not _has_later_success(session, last):
            for rule in rules_for(rulebook, RuleType.UNRESOLVED, last):
                yield _make_finding(last, rule.key)


def _no_result_rules(session: Session, rulebook: Rulebook, call: UnsuccessfulCall) -> list[Rule]:
    """Some logs leave out the results of reads and searches. So those count only if the run was cut off in one."""
    rules = rules_for(rulebook, RuleType.NO_RESULT, call)
    if rules or call.turn_status == Status.COMPLETED or not audit.is_in_last_step(call.id, session.own_ids[1]):
        return rules
    return rules_for(rulebook, RuleType.NO_RESULT, replace(call, kind=ToolKind.OTHER))


def _group_unsuccessful_calls(session: Session) -> tuple[list[CallGroup], list[CallGroup]]:
    """Return the calls that never returned, and the calls that failed. Equal calls in one turn form one group."""
    without_result: dict[tuple[object, ...], CallGroup] = defaultdict(list)
    failed: dict[tuple[object, ...], CallGroup] = defaultdict(list)
    for call in audit.load_unsuccessful_calls(session.own_ids):
        if session.is_undone(event_number_of(call.id)):
            continue
        if call.status != CallStatus.NO_RESULT:
            failed[call.turn_id, call.name, call.subject, call.preview].append(call)
        elif _should_have_returned(session, call):
            without_result[call.turn_id, call.name, call.subject].append(call)
    return list(without_result.values()), list(failed.values())


def _make_finding(call: UnsuccessfulCall, rule: str, count: int | None = None, *, is_fixed: bool = False) -> Finding:
    kind = FindingKind.FIXED_FAILURE if is_fixed else FindingKind.OPEN_FAILURE
    return Finding(kind, call.id, call.id, rule, call.preview, count)


def _should_have_returned(session: Session, call: UnsuccessfulCall) -> bool:
    """Return whether a missing result is a problem. It is not if the turn is still running, was stopped or failed."""
    is_turn_open = call.turn_status in IDLE_TIMEOUT_MS
    if is_turn_open:
        return not session.is_live
    return call.turn_status not in (Status.ABORTED, Status.FAILED)


def _was_executed(call: UnsuccessfulCall) -> bool:
    """Return whether the call really ran. It did not if it was rejected or cancelled, or its program is missing."""
    # A command without an exit code was cancelled or never started.
    never_started = call.kind == ToolKind.SHELL and (call.exit_code is None or call.exit_code in NOT_INSTALLED_CODES)
    return call.status != CallStatus.REJECTED and not never_started


def _has_later_success(session: Session, call: UnsuccessfulCall) -> bool:
    """Return whether a later call on the same file or program succeeded. The match is loose, to avoid false alarms."""
    later_ids = (call.id + 1, session.own_ids[1])
    if call.kind in EDITING_KINDS:
        file_name = base_name(call.subject.partition("\n")[0])[:MAX_NAME_LENGTH]
        return audit.has_successful_call(later_ids, (*EDITING_KINDS, ToolKind.SHELL), file_name)
    if call.kind != ToolKind.SHELL:
        return audit.has_successful_call(later_ids, [call.kind], "")
    commands = main_commands(call.subject)
    return not commands or audit.has_successful_call(later_ids, [call.kind], commands[-1].program[:MAX_NAME_LENGTH])
