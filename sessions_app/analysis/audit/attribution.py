"""Which of a script's commands printed each summary in its output."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sessions_app.analysis.audit.commands import could_run_check, hides_what_it_runs, is_task
from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.analysis.audit.languages import language_of_tool
from sessions_app.analysis.audit.pipes import Pipe
from sessions_app.analysis.audit.records import Run
from sessions_app.analysis.audit.summaries import Summary
from sessions_app.analysis.shell.parsing import Command

MAX_TEXT = 300
# These print a count for each package or project, so a filter may let only some of the counts through.
COUNTS_IN_PIECES = re.compile(r"go|cargo|dotnet|xcodebuild|swift|gradle|maven|mvn")
OWN_SCRIPT = "script"  # the tool of a summary that a project's own test script printed


def apply_summaries(
    planned: list[Run], summaries: list[Summary], parsed: Sequence[Command], exit_code: int | None
) -> list[Run]:
    """Copy each summary's result to the runs that printed it, and return all runs in script order.

    The planned runs are changed in place. A summary that fits none of them may add a new run.
    """
    runs, unexplained = list(planned), []
    for summary in sorted(summaries, key=lambda summary: not _runs_of_tool(planned, summary)):
        owners = _runs_of_tool(planned, summary) or _silent_run_of_kind(planned, summary)
        if not owners or summary.verdict == Verification.PASSED:
            owners += _silent_runs_of_build_tool(planned, summary)
        for run in owners:
            _copy_summary_to_run(run, summary, parsed)
        if not owners:
            unexplained.append(summary)
    for summary in unexplained:
        source = _source_of(summary, planned, parsed) if summary.verdict != Verification.UNKNOWN else None
        if source:
            runs.append(replace(source, check=summary.check, tool=summary.tool))
            _copy_summary_to_run(runs[-1], summary, parsed)
        if summary.verdict == Verification.FAILED and summary.tool != OWN_SCRIPT:
            _fail_stopped_run(planned, summary, parsed, exit_code)
    return sorted(runs, key=lambda run: run.position)


def _fail_stopped_run(planned: list[Run], error: Summary, parsed: Sequence[Command], exit_code: int | None) -> None:
    """Mark the first run without a summary as failed, because another tool's error, such as a compiler's, stopped it.

    Nothing changes if the exit code proves that this run succeeded.
    """
    silent = next((run for run in planned if not run.summary and not run.broad), None)
    if silent and not (parsed[silent.position].decisive and exit_code == 0):
        silent.verdict, silent.summary = Verification.FAILED, error.line[:MAX_TEXT]


def _runs_of_tool(planned: list[Run], summary: Summary) -> list[Run]:
    return [run for run in planned if run.tool == summary.tool and run.check == summary.check]


def _silent_run_of_kind(planned: list[Run], summary: Summary) -> list[Run]:
    """Return the first run of the summary's kind that has no summary yet and could have printed it, or []."""
    language = language_of_tool(summary.tool)
    silent = [run for run in planned if run.check == summary.check and not run.summary]
    if tasks := [run for run in silent if not run.tool]:
        return tasks[:1]
    # A runner or compiler may print like another, as tsgo does like tsc. Each linter has its own words.
    alike = [run for run in silent if not language or language_of_tool(run.tool) in ("", language)]
    return alike[:1] if summary.check != Check.LINT or len(planned) == 1 else []


def _silent_runs_of_build_tool(planned: list[Run], summary: Summary) -> list[Run]:
    """Return the runs without a summary that share this build summary of Cargo, Gradle or Maven; [] for others.

    These tools end in the same words whatever they were asked to do. Cargo's tests come later, so they are left out.
    """
    program = summary.tool.partition(" ")[0]
    if summary.check != Check.BUILD or program not in ("cargo", "gradle", "mvn"):
        return []
    silent = [run for run in planned if run.command.startswith(program) and not run.summary]
    return [run for run in silent if program != "cargo" or run.check != Check.TESTS]


def _source_of(summary: Summary, planned: list[Run], parsed: Sequence[Command]) -> Run | None:
    """Return a run for the task, Git hook or unknown program that must have printed the summary, or None."""
    tasks = [run for run in planned if is_task(parsed[run.position])]
    if summary.tool == OWN_SCRIPT:
        tasks = [run for run in tasks if run.broad or run.check == Check.TESTS]
    if tasks:
        return next((run for run in tasks if run.broad), tasks[-1])
    if not summary.distinct:
        return None
    for position in reversed(range(len(parsed))):
        command = parsed[position]
        if hides_what_it_runs(command) or (command.program == "git" and could_run_check(command)):
            return Run(summary.check, command=command.line[:MAX_TEXT], position=position)
    return None


def _copy_summary_to_run(run: Run, summary: Summary, parsed: Sequence[Command]) -> None:
    """Set the run's verdict, counts and failing tests from the summary."""
    run.tool = run.tool or summary.tool
    run.verdict, run.summary, run.failing = summary.verdict, summary.line[:MAX_TEXT], summary.failing
    run.passed, run.failed, run.skipped = summary.passed, summary.failed, summary.skipped
    run.checked = summary.verdict != Verification.UNKNOWN
    in_pieces = COUNTS_IN_PIECES.match(summary.tool) or is_task(parsed[run.position])
    run.counts_all = not (in_pieces and Pipe(parsed, run.position).filters)
