"""Calls that failed again and again, failed for good, or never returned."""

from collections import defaultdict
from collections.abc import Iterator

from sessions_app.analysis.audit.findings import rules_for
from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.analysis.audit.matching import main_commands
from sessions_app.analysis.audit.records import Finding
from sessions_app.analysis.audit.rules import Rulebook, Sort
from sessions_app.analysis.audit.signs import NOT_INSTALLED_CODES
from sessions_app.db.sqlite import audit
from sessions_app.db.sqlite.audit import CallRow
from sessions_app.lib.paths import base_name
from sessions_app.models import IDLE_TIMEOUT_MS, Session, number_of
from sessions_app.transcript import CallStatus, Status, ToolKind

EDITING = (ToolKind.EDIT, ToolKind.WRITE)


def open_failures(session: Session, book: Rulebook, check_calls: set[int | None]) -> Iterator[Finding]:
    """`check_calls` ran checks. Whether their failures stand is decided by the evidence, and not here."""
    alike: dict[tuple[object, ...], list[CallRow]] = defaultdict(list)
    unanswered: dict[tuple[object, ...], list[CallRow]] = defaultdict(list)
    for call in audit.unsuccessful_calls(session.own_ids):
        if session.is_undone(number_of(call.id)):
            continue
        if call.status != CallStatus.NO_RESULT:
            alike[call.turn_id, call.name, call.subject, call.preview].append(call)
        elif _should_have_returned(session, call):
            unanswered[call.turn_id, call.name, call.subject].append(call)
    for calls in unanswered.values():
        for rule in rules_for(book, Sort.NO_RESULT, calls[-1]):
            yield _finding(calls[-1], rule.key, len(calls) if len(calls) > 1 else None)
    for calls in alike.values():
        last = calls[-1]
        for rule in rules_for(book, Sort.REPEATED, last) if len(calls) > 1 else ():
            if len(calls) >= (rule.threshold or 2):
                yield _finding(last, rule.key, len(calls))
        if not session.is_live and last.id not in check_calls and _ran(last) and not _was_put_right(session, last):
            yield from (_finding(last, rule.key) for rule in rules_for(book, Sort.UNRESOLVED, last))


def _finding(call: CallRow, rule: str, count: int | None = None) -> Finding:
    return Finding(FindingKind.OPEN_FAILURE, call.id, call.id, rule, call.preview, count)


def _should_have_returned(session: Session, call: CallRow) -> bool:
    """A turn that the user stopped, or that ended in an error, explains by itself why its calls did not return."""
    if call.turn_status in IDLE_TIMEOUT_MS:
        return not session.is_live
    return call.turn_status not in (Status.ABORTED, Status.FAILED)


def _ran(call: CallRow) -> bool:
    # Without an exit code, a command was cancelled or never began.
    never_began = call.kind == ToolKind.SHELL and (call.exit_code is None or call.exit_code in NOT_INSTALLED_CODES)
    return call.status != CallStatus.REJECTED and not never_began


def _was_put_right(session: Session, call: CallRow) -> bool:
    """A later success with the same file or program will do. This is generous, to spare false alarms."""
    later = (call.id + 1, session.own_ids[1])
    if call.kind in EDITING:
        file_name = base_name(call.subject.partition("\n")[0])[:200]
        return audit.has_success(later, (*EDITING, ToolKind.SHELL), file_name)
    if call.kind != ToolKind.SHELL:
        return audit.has_success(later, [call.kind], "")
    main = main_commands(call.subject)
    return not main or audit.has_success(later, [call.kind], main[-1].program[:200])
