"""The checks that a shell call ran, and how each ended."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sessions_app.analysis.audit import signs
from sessions_app.analysis.audit.commands import checks_in, could_run_check, hides_what_it_runs
from sessions_app.analysis.audit.coverage import files_named_in, implies, targets_of
from sessions_app.analysis.audit.kinds import Check, Verification, worst
from sessions_app.analysis.audit.languages import language_of_tool, usual_name
from sessions_app.analysis.audit.records import Run
from sessions_app.analysis.audit.summaries import Summary, summaries_in
from sessions_app.analysis.shell.parsing import Command, commands
from sessions_app.lib.escapes import printable
from sessions_app.transcript import CallStatus

MAX_TEXT = 300
MAX_RUNS = 20
MAX_OUTPUT_END = 20_000
NO_TESTS_EXIT_CODE = 5  # of pytest and unittest
# When a script fails, these commands are not the cause.
NEVER_FAIL = {"echo", "printf", "exit", "true", "false", "popd", "write-host", "write-output", "pop-location"}
# These print a count for each package or project, so a filter may let only some of the counts through.
COUNTS_IN_PIECES = re.compile(r"go|cargo|dotnet|xcodebuild|swift|gradle|maven|mvn")
# These list the files that need formatting, and exit with 0 all the same.
LISTS_FAULTS = {"gofmt", "gofumpt", "goimports"}


@dataclass
class Ending:
    """How a call ended."""

    output: str
    status: str
    exit_code: int | None
    running: bool = False
    killed: bool = False


def runs_of(script: str, ending: Ending) -> list[Run]:
    parsed = commands(script)
    if ending.status == CallStatus.REJECTED or not any(map(could_run_check, parsed)):
        return []
    runs = _planned_runs(parsed)
    summaries = [summary._replace(tool=usual_name(summary.tool)) for summary in summaries_in(ending.output)]
    if not runs and not any(summary.distinct for summary in summaries):
        return []
    ending = replace(ending, output=printable(ending.output[-MAX_OUTPUT_END:]))
    runs = _apply_summaries(runs, summaries, parsed, ending)
    if ending.running:
        _distrust_unfinished(runs)
    else:
        runs = _apply_exit_code(runs, parsed, ending)
        _apply_other_signs(runs, parsed, ending)
    passes = [run for run in runs if run.verdict == Verification.PASSED]
    for run in runs:
        if run.verdict == Verification.FAILED and run.check != Check.TESTS:
            run.failing += files_named_in(ending.output)
        elif _is_undecided(run) and any(
            other.position != run.position and implies(other, run.check) for other in passes
        ):
            run.verdict = Verification.PASSED
    return _merged([run for run in runs if not _is_explained(run, runs)])


def _planned_runs(parsed: Sequence[Command]) -> list[Run]:
    """The runs that the commands themselves show, with no verdict yet."""
    runs = []
    for position, command in enumerate(parsed):
        folder = command.folder.replace("\\", "/").lower()[-MAX_TEXT:]
        for found in checks_in(command):
            paths, names = targets_of(found.tool, found.arguments)
            line, names = command.line[:MAX_TEXT], (*found.groups, *names)
            runs.append(Run(found.check, found.tool, line, folder, paths, names, found.broad, position=position))
    return runs[:MAX_RUNS]


def _apply_summaries(
    planned: list[Run], summaries: list[Summary], parsed: Sequence[Command], ending: Ending
) -> list[Run]:
    """Give each summary to the runs that printed it. One that no command explains shows a run of its own."""
    runs, unexplained = list(planned), []
    for summary in sorted(summaries, key=lambda summary: not _runs_of_tool(planned, summary)):
        owners = _runs_of_tool(planned, summary) or _silent_run_of_kind(planned, summary)
        owners = owners or _silent_run_of_build_tool(planned, summary)
        for run in owners:
            _take_summary(run, summary, parsed)
        if not owners:
            unexplained.append(summary)
    for summary in unexplained:
        if summary.verdict != Verification.UNKNOWN and (source := _source_of(summary, planned, parsed)):
            runs.append(replace(source, check=summary.check, tool=summary.tool))
            _take_summary(runs[-1], summary, parsed)
        silent = next((run for run in planned if not run.summary and not run.broad), None)
        exited_well = silent and parsed[silent.position].decisive and ending.exit_code == 0
        if silent and summary.verdict == Verification.FAILED and not exited_well:
            # A compiler's error stops the tests or the build that it is a part of.
            silent.verdict, silent.summary = Verification.FAILED, summary.line[:MAX_TEXT]
    return sorted(runs, key=lambda run: run.position)


def _runs_of_tool(planned: list[Run], summary: Summary) -> list[Run]:
    return [run for run in planned if run.tool == summary.tool and run.check == summary.check]


def _silent_run_of_kind(planned: list[Run], summary: Summary) -> list[Run]:
    language = language_of_tool(summary.tool)
    silent = [run for run in planned if run.check == summary.check and not run.summary]
    if tasks := [run for run in silent if not run.tool]:
        return tasks[:1]
    # A runner or compiler may print like another, as tsgo does like tsc. Each linter has its own words.
    alike = [run for run in silent if not language or language_of_tool(run.tool) in ("", language)]
    return alike[:1] if summary.check != Check.LINT or len(planned) == 1 else []


def _silent_run_of_build_tool(planned: list[Run], summary: Summary) -> list[Run]:
    """Cargo, Gradle and Maven end in the same words whatever they were asked to do. Cargo's tests come after them."""
    program = summary.tool.partition(" ")[0]
    if summary.check != Check.BUILD or program not in ("cargo", "gradle", "mvn"):
        return []
    silent = [run for run in planned if run.command.startswith(program) and not run.summary]
    return [run for run in silent if program != "cargo" or run.check != Check.TESTS]


def _source_of(summary: Summary, planned: list[Run], parsed: Sequence[Command]) -> Run | None:
    """The task, commit hook or unknown program that must have run a tool which no command names."""
    tasks = [run for run in planned if _is_task(run, parsed)]
    if tasks:
        return next((run for run in tasks if run.broad), tasks[-1])
    for position in reversed(range(len(parsed))) if summary.distinct else ():
        command = parsed[position]
        if hides_what_it_runs(command) or (command.program == "git" and could_run_check(command)):
            return Run(summary.check, command=command.line[:MAX_TEXT], position=position)
    return None


def _is_task(run: Run, parsed: Sequence[Command]) -> bool:
    return any(not found.tool for found in checks_in(parsed[run.position]))


def _take_summary(run: Run, summary: Summary, parsed: Sequence[Command]) -> None:
    run.tool = run.tool or summary.tool
    run.verdict, run.summary, run.failing = summary.verdict, summary.line[:MAX_TEXT], summary.failing
    run.passed, run.failed, run.skipped = summary.passed, summary.failed, summary.skipped
    run.checked = summary.verdict != Verification.UNKNOWN
    in_pieces = COUNTS_IN_PIECES.match(summary.tool) or _is_task(run, parsed)
    run.counts_all = not (in_pieces and signs.filters_after(parsed, run.position))


def _distrust_unfinished(runs: list[Run]) -> None:
    """While a command goes on, only a final count shows a pass."""
    for run in runs:
        if run.verdict == Verification.PASSED and (not run.passed or COUNTS_IN_PIECES.match(run.tool)):
            run.verdict = Verification.UNKNOWN


def _is_undecided(run: Run) -> bool:
    return run.verdict == Verification.UNKNOWN and run.checked


def _apply_exit_code(runs: list[Run], parsed: Sequence[Command], ending: Ending) -> list[Run]:
    decisive = [run for run in runs if parsed[run.position].decisive and run.tool not in LISTS_FAULTS]
    if ending.status == CallStatus.OK:
        for run in filter(_is_undecided, decisive if ending.exit_code == 0 else ()):
            run.verdict = Verification.PASSED
        return runs
    if ending.killed or signs.was_interrupted(ending.output, ending.exit_code):
        _distrust_unfinished(runs)
        return runs
    culprit = next((run for run in decisive if run.verdict == Verification.FAILED), None)
    culprit = culprit or _blame_exit_code(decisive, parsed, ending)
    reached = max((run.position for run in runs if run.summary), default=0)
    for run in filter(_is_undecided, decisive):
        # In `a && b`, b prints nothing unless a has passed.
        if run.position < reached:
            run.verdict = Verification.PASSED
    if not culprit:
        return runs
    # What follows the failed command in a chain of && never started.
    return [run for run in runs if run.summary or run.position <= culprit.position or not _is_chained(run, parsed)]


def _is_chained(run: Run, parsed: Sequence[Command]) -> bool:
    return parsed[run.position].conditional


def _blame_exit_code(decisive: list[Run], parsed: Sequence[Command], ending: Ending) -> Run | None:
    """Mark as failed the run that must have ended the script, where no summary shows a failure."""
    if not decisive:
        return None
    reached = max((run.position for run in decisive if run.summary), default=0)
    suspects = [run for run in decisive if run.position >= reached]
    culprit = next((run for run in suspects if run.verdict != Verification.PASSED), suspects[-1])
    later = [command for command in parsed[culprit.position + 1 :] if not command.filters]
    others = [command for command in later if command.program.lower() not in NEVER_FAIL and not checks_in(command)]
    if others and not signs.task_failure(ending.output):
        return None
    if not culprit.summary and signs.did_not_start(ending.output, ending.exit_code):
        culprit.checked = False
    elif culprit.checked or ending.exit_code != NO_TESTS_EXIT_CODE:
        culprit.verdict = Verification.FAILED
    return culprit


def _apply_other_signs(runs: list[Run], parsed: Sequence[Command], ending: Ending) -> None:
    """For the runs whose exit code the script hides."""
    output, task_failure = ending.output, signs.task_failure(ending.output)
    explained = any(run.verdict == Verification.FAILED for run in runs)
    hidden = [run for run in runs if not parsed[run.position].decisive or run.tool in LISTS_FAULTS]
    tasks = [run for run in hidden if _is_task(run, parsed)]
    if task_failure and tasks and not explained and not signs.did_not_start(output, None):
        culprit = next(filter(_is_undecided, tasks), tasks[-1])
        culprit.verdict, culprit.summary = Verification.FAILED, task_failure[:MAX_TEXT]
    is_alone = sum(could_run_check(command) or command.program == "git" for command in parsed) == 1
    finished = ending.status == CallStatus.OK and ending.exit_code == 0
    for run in filter(_is_undecided, hidden):
        if run.tool in LISTS_FAULTS and re.search(r"^\S+\.go$", output, re.M):
            run.verdict = Verification.FAILED if len(parsed) == 1 else Verification.UNKNOWN
        elif verdict := signs.printed_verdict(parsed, run.position, output):
            run.verdict = verdict
        elif signs.did_not_start(output, None):
            run.checked = False
        elif is_alone and (error := signs.plain_error(output)):
            run.verdict, run.summary = Verification.FAILED, error[:MAX_TEXT]
        elif finished and run.check != Check.TESTS and not explained:
            is_quiet = signs.ended_quietly(parsed, run.position, output, shares_output=len(runs) > 1)
            run.verdict = Verification.PASSED if is_quiet else Verification.UNKNOWN


def _is_explained(task: Run, runs: list[Run]) -> bool:
    """Whether the output has shown what a task such as `check` ran, so that the guess from its name can go."""
    if not task.broad or task.summary:
        return False
    shown = [run for run in runs if run.position == task.position and run.summary]
    return bool(shown) and (task.verdict != Verification.FAILED or any(run.verdict == task.verdict for run in shown))


def _merged(runs: list[Run]) -> list[Run]:
    """One run for each tool, since the output does not show which of its commands printed what."""
    merged: dict[tuple[str, str], Run] = {}
    for run in runs:
        first = merged.setdefault((run.check, run.tool or run.command), run)
        if first is not run:
            first.paths = (*first.paths, *run.paths) if first.paths and run.paths else ()
            first.names = (*first.names, *run.names) if first.names and run.names else ()
            first.verdict = worst([first.verdict, run.verdict])
            first.position, first.counts_all = run.position, False
    return list(merged.values())
