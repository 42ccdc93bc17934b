"""The Summary's statements as plain text, for the Markdown export and the terminal."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from sessions_app.analysis.audit.kinds import Check, FindingKind, Verification
from sessions_app.formatting import labels, times
from sessions_app.formatting.calls import subject_or_name
from sessions_app.formatting.findings import finding_title, objection_text, run_result
from sessions_app.formatting.git import work_facts
from sessions_app.formatting.markup import first_line
from sessions_app.formatting.money import cost_text
from sessions_app.formatting.prompt_words import opening_words, proof_text, result_text
from sessions_app.formatting.shortening import short_command
from sessions_app.formatting.turn_errors import failure_reason
from sessions_app.lib.paths import base_name
from sessions_app.models import Finding, Session
from sessions_app.queries.events import text_of
from sessions_app.queries.evidence import CheckState
from sessions_app.queries.files import ChangedFile
from sessions_app.queries.problems import MinorFailures
from sessions_app.queries.prompt_rows import FileTotal, PromptRow
from sessions_app.queries.sessions import call_status
from sessions_app.transcript import CallStatus, Status

MAX_FILES_IN_ROW = 4
MAX_SUBJECT_LENGTH = 80


def problem_text(session: Session, finding: Finding) -> str:
    """Return a finding as one sentence with its most useful detail."""
    title = first_line(finding_title(finding))
    if finding.claim:
        return f"{title}: “{finding.claim.text}” {objection_text(finding.claim)}"
    if finding.run:
        return f"{title}: {short_command(finding.run.command, MAX_SUBJECT_LENGTH)} ({run_result(finding.run)})"
    if not finding.call:
        return title
    is_about_command = finding.kind == FindingKind.RISK and finding.event_id == finding.call_id
    if is_about_command:
        return f"{title}: {finding.detail}"
    subject = subject_or_name(finding.call, session.cwd)
    return f"{title}: {subject} ({finding.detail})" if finding.detail else f"{title}: {subject}"


def minor_counts(minor: MinorFailures) -> list[str]:
    """Return how many failures of each kind needed no attention. The rejected calls come last."""
    failed, errors, declined = minor.failed_calls, minor.errors_and_retries, minor.declined_calls
    phrases = (
        (ngettext("%(num)s failed call", "%(num)s failed calls", failed), failed),
        (ngettext("%(num)s error or retry", "%(num)s errors or retries", errors), errors),
        (ngettext("%(num)s rejected call", "%(num)s rejected calls", declined), declined),
    )
    return [phrase % {"num": count} for phrase, count in phrases if count]


def check_text(state: CheckState) -> str:
    """Return the state of one kind of check, such as "Tests: 12 passed, then edited (pytest -q)"."""
    run = state.run
    result = result_text(Check(state.check), Verification(state.state), run.kind, run.passed, run.failed)
    return f"{result} ({short_command(run.command, MAX_SUBJECT_LENGTH)})"


def file_text(file: ChangedFile | FileTotal, path: str = "") -> str:
    """Return a text such as "cart.py +3 -1". The minus is ASCII, which every terminal has."""
    return f"{path or file.path} +{file.added} -{file.removed}"


def answer_text(row: PromptRow) -> str:
    """Return the start of a prompt's answer, or the error that came in its place."""
    if row.error or not row.reply:
        return first_line(failure_reason(row.error))
    words = opening_words(text_of(row.reply))
    return f"{_('Last said:')} {words}" if row.worked_after_reply else words


def row_facts(session: Session, row: PromptRow) -> list[str]:
    """Return how a prompt ended, what its checks showed, its files, and its time and cost."""
    facts = [*_ending(session, row), *(proof_text(check, proof) for check, proof in row.checks.items())]
    if row.is_unchecked:
        facts.append(_("No check seen"))
    files = row.largest_files
    facts += [file_text(file, base_name(file.path)) for file in files[:MAX_FILES_IN_ROW]]
    if len(files) > MAX_FILES_IN_ROW:
        facts.append(more_files(len(files) - MAX_FILES_IN_ROW))
    facts += work_facts(row.git)
    return [fact for fact in (*facts, times.duration(row.working_ms), cost_text(row.cost)) if fact]


def more_files(count: int) -> str:
    return ngettext("%(num)s more file", "%(num)s more files", count) % {"num": count}


def _ending(session: Session, row: PromptRow) -> Iterator[str]:
    if row.undone:
        yield _("Taken back")
    if row.status != Status.COMPLETED:
        yield labels.statuses()[row.status]
    if row.open_call and call_status(session, row.open_call) == CallStatus.NO_RESULT:
        subject = subject_or_name(row.open_call, session.cwd)
        yield f"{_('Never returned:')} {first_line(subject, MAX_SUBJECT_LENGTH)}"
