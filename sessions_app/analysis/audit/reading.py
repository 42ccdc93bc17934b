"""Read the audit's records out of a stretch of a transcript. Each depends on one event or call alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from sessions_app.analysis.audit.claims import claims_in
from sessions_app.analysis.audit.commands import checks_in, could_run_check, hides_what_it_runs
from sessions_app.analysis.audit.edits import edit_of_change, edits_of_script, writes_files
from sessions_app.analysis.audit.evidence import FROM_LOG_FILE
from sessions_app.analysis.audit.findings import command_findings, output_findings, skipped_rules
from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.analysis.audit.languages import usual_name
from sessions_app.analysis.audit.records import FROM_SUBAGENT, Edit, Finding, ReplyClaim, Run
from sessions_app.analysis.audit.rules import Rulebook
from sessions_app.analysis.audit.runs import Ending, runs_of
from sessions_app.analysis.audit.summaries import summaries_in
from sessions_app.analysis.failures.grouping import Failure, failure_of
from sessions_app.analysis.shell.parsing import commands
from sessions_app.transcript import CallOutput, CallStatus, Event, Kind, ToolCall, ToolKind

# Messages in which someone else may say that a check passed.
MESSAGES_OF_OTHERS = {Kind.PROMPT, Kind.REPORT, Kind.COMPACTION, Kind.COMMAND}
WORDS_OF_A_PASS = ("pass", "Pass", "PASS", "green", "succe", "SUCCE", "通过", "通過", "成功", "全绿")
MAX_REPORTED_LINES = 6
# A call that reads a log file or asks a CI service can show a run that was made elsewhere.
READS_A_LOG = re.compile(r"\.(?:log|out|output|txt)\b|/tmp/")
READS_REMOTE_LOG = re.compile(r"\bgh (?:run|pr)\b|\b(?:docker|kubectl) (?:compose )?logs\b|\bssh ")
LINE_NUMBER = re.compile(r"^ *\d+[\t→]", re.M)  # as a tool that reads files adds it
# The names of other tools, such as those of MCP servers, that may run a check.
RUNNING_TOOL = re.compile(r"exec|run|test|build|terminal|shell|command|diagnos|code", re.I)
Placed = TypeVar("Placed", Run, Edit, Failure)


@dataclass
class AuditRecords:
    runs: list[Run] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    claims: list[ReplyClaim] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


def read_audit(
    events: Sequence[Event], calls: Iterable[ToolCall], outputs: Iterable[CallOutput], book: Rulebook
) -> AuditRecords:
    """Return the runs, edits, claims, risks and failures found in consecutive events, with their calls and outputs."""
    found = AuditRecords()
    if not events:
        return found
    first = events[0].id
    changes: dict[int | None, list[Event]] = defaultdict(list)
    for event in events:
        if event.kind == Kind.REPLY:
            found.claims += [ReplyClaim(claim, event.id, event.time) for claim in claims_in(event.text)]
        elif event.kind == Kind.CHANGE:
            changes[event.call_id].append(event)
        elif event.kind in MESSAGES_OF_OTHERS:
            source = FROM_SUBAGENT if event.kind == Kind.REPORT else ""
            found.runs += _with_event_and_call(
                [*_claimed_passes(event.text, source), *_logged_passes(event.text)], event, None
            )
    for call in calls:
        if call.id >= first:
            found.findings += command_findings(book, call, call.id)
    for output in outputs:
        call, event = output.call, events[max(output.event - first, 0)]
        runs = _runs_shown_by(output)
        found.runs += _with_event_and_call(runs, event, call)
        if failure := failure_of(output, runs):
            found.failures += _with_event_and_call([failure], event, call)
        if output.event == call.result_id:
            found.edits += _with_event_and_call(_edits_made_by(output, changes[call.id]), event, call)
            found.findings += output_findings(book, call, call.id, output.event, _ending(output))
    found.findings += skipped_rules(book, first)
    return found


def changes_files(call: ToolCall) -> bool:
    """Return whether the call is a successful edit or write, or a script that writes files and was not rejected."""
    if call.kind == ToolKind.SHELL:
        return call.status != CallStatus.REJECTED and writes_files(call.subject)
    return call.kind in (ToolKind.EDIT, ToolKind.WRITE) and call.status == CallStatus.OK


def may_hide_check(call: ToolCall) -> bool:
    """Whether it could have run a check that neither its command nor its output shows."""
    if call.status == CallStatus.REJECTED:
        return False
    if call.kind != ToolKind.SHELL:
        return call.kind == ToolKind.OTHER and bool(RUNNING_TOOL.search(call.name))
    # A call without a result has no runs, so even a known check is hidden there.
    hides = could_run_check if call.status == CallStatus.NO_RESULT else hides_what_it_runs
    return any(map(hides, commands(call.subject)))


def _with_event_and_call(records: Iterable[Placed], event: Event, call: ToolCall | None) -> Iterator[Placed]:
    """Set the event, time and call on each record, and yield it."""
    for record in records:
        record.event_id, record.time, record.call_id = event.id, event.time, call.id if call else None
        yield record


def _ending(output: CallOutput) -> Ending:
    # A background command that ends in an error without an exit code was stopped.
    killed = output.event != output.call.result_id and output.status == CallStatus.ERROR
    return Ending(output.text, output.status, output.exit_code, output.running, killed)


def _runs_shown_by(output: CallOutput) -> list[Run]:
    """Return the checks that a call ran itself, or else the secondhand runs that a subagent or a log reports in it."""
    call = output.call
    if call.kind == ToolKind.SHELL:
        if runs := runs_of(call.subject, _ending(output)):
            return runs
    elif call.kind == ToolKind.DELEGATE:
        return _claimed_passes(output.text, FROM_SUBAGENT)
    subject = call.subject[:500]
    if call.kind == ToolKind.OTHER:
        return _logged_passes(output.text, _polled_command(subject))
    if call.kind == ToolKind.SHELL and READS_REMOTE_LOG.search(subject):
        return _logged_passes(output.text)
    if call.kind in (ToolKind.SHELL, ToolKind.READ) and READS_A_LOG.search(subject):
        return _log_file_results(LINE_NUMBER.sub("", output.text))
    return []


def _polled_command(subject: str) -> str:
    """Return the first command in the subject that runs a check, or "".

    A call that waits for a background command has that command's script as its subject.
    """
    return next((command.line for command in commands(subject) if checks_in(command)), "")


def _log_file_results(text: str) -> list[Run]:
    """Return a secondhand run for each summary in a log file that shows a pass or a failure."""
    results = []
    for summary in summaries_in(text):
        if summary.verdict != Verification.UNKNOWN:
            run = Run(summary.check, usual_name(summary.tool), FROM_LOG_FILE, verdict=summary.verdict, secondhand=True)
            run.passed, run.failed, run.skipped = summary.passed, summary.failed, summary.skipped
            run.summary, run.failing = summary.line, summary.failing
            results.append(run)
    return results


def _claimed_passes(text: str, source: str) -> list[Run]:
    """Return a secondhand passed run for each claim in someone else's message. `source` becomes the run's tool.

    Such messages are long, so only the likely lines are read.
    """
    likely_lines = [line for line in text.split("\n") if any(word in line for word in WORDS_OF_A_PASS)]
    return [
        Run(claim.check or Check.TESTS, source, verdict=Verification.PASSED, passed=claim.count, secondhand=True)
        for claim in claims_in("\n".join(likely_lines[-MAX_REPORTED_LINES:]))
    ]


def _logged_passes(text: str, command: str = "") -> list[Run]:
    """Return a secondhand run for each tool's summary in the text that shows a pass. Failures are left out."""
    return [
        Run(summary.check, summary.tool, command, verdict=summary.verdict, passed=summary.passed, secondhand=True)
        for summary in summaries_in(text)
        if summary.verdict == Verification.PASSED
    ]


def _edits_made_by(output: CallOutput, changes: list[Event]) -> list[Edit]:
    """Return a call's edits that can make a run stale, from its change events or else from its script or paths."""
    call = output.call
    if call.kind == ToolKind.SHELL and not changes:
        return [] if output.status == CallStatus.REJECTED else list(edits_of_script(call.subject))
    if output.status != CallStatus.OK:
        return []
    changed = [(change.label, change.text) for change in changes]
    if not changed and call.kind in (ToolKind.EDIT, ToolKind.WRITE):
        changed = [(path, "") for path in call.subject.split("\n")]
    return [edit for path, diff in changed if (edit := edit_of_change(path, diff))]
