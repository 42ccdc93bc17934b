"""How each check of a script ended, by the exit code or, where the script hides that, by other signs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sessions_app.analysis.audit import echoes, signs
from sessions_app.analysis.audit.attribution import COUNTS_IN_PIECES, MAX_TEXT
from sessions_app.analysis.audit.commands import checks_in, could_run_check, is_task
from sessions_app.analysis.audit.kinds import Check, Verification
from sessions_app.analysis.audit.pipes import Pipe
from sessions_app.analysis.audit.records import Run
from sessions_app.analysis.shell.parsing import Command
from sessions_app.transcript import CallStatus

NO_TESTS_EXIT_CODE = 5  # of pytest and unittest
MIN_TAIL_LINES = 5  # fewer last lines than this may all be a tool's closing remarks
# When a script fails, these commands are not the cause.
NEVER_FAILS = re.compile(
    r"(?:echo|printf|exit|true|false|popd|write-host|write-output|pop-location|git (?:status|log))(?: |$)", re.I
)
# These list the files that need formatting, and exit with 0 all the same.
LISTS_FAULTS = {"gofmt", "gofumpt", "goimports"}
# Other runners report even when all is well.
SILENT_TESTS = re.compile(r"(?:mvn|gradle)\w* (?:.* )?(?:-q|--quiet)(?: |$)")


@dataclass
class Ending:
    """How a call ended."""

    output: str
    status: str
    exit_code: int | None
    running: bool = False
    killed: bool = False

    @property
    def stopped(self) -> bool:
        """Whether the call was killed, cancelled or timed out before it could finish."""
        return self.status != CallStatus.OK and (self.killed or signs.was_interrupted(self.output, self.exit_code))


def apply_ending(runs: list[Run], script: str, parsed: Sequence[Command], ending: Ending) -> list[Run]:
    """Set the verdicts, and leave out the runs that never started."""
    for run in runs:
        if run.verdict == Verification.PASSED and _may_hide_failure(run, parsed, ending):
            run.verdict = Verification.UNKNOWN
    if ending.running or ending.stopped:
        return runs
    if ending.status != CallStatus.OK:
        runs = _apply_failure(runs, parsed, ending)
    elif ending.exit_code == 0:
        for run in runs:
            if is_undecided(run) and _is_decisive(run, parsed):
                run.verdict = Verification.PASSED
    hidden = [run for run in runs if not _is_decisive(run, parsed) or ending.exit_code is None]
    if not _any_failed(runs):
        _apply_task_failure([run for run in hidden if is_task(parsed[run.position])], ending.output)
    could_pass_quietly = not _any_failed(runs)
    for run in filter(is_undecided, hidden):
        if not _apply_printed_exit_code(run, script, parsed, ending):
            _apply_own_output(run, parsed, ending, could_pass_quietly=could_pass_quietly)
    return runs


def is_undecided(run: Run) -> bool:
    """Return whether the run has no verdict yet, and is not known to have checked nothing."""
    return run.verdict == Verification.UNKNOWN and run.checked


def _any_failed(runs: list[Run]) -> bool:
    return any(run.verdict == Verification.FAILED for run in runs)


def _is_decisive(run: Run, parsed: Sequence[Command]) -> bool:
    """Return whether a failure of this run would make the whole script exit with an error."""
    return parsed[run.position].decisive and run.tool not in LISTS_FAULTS


def _may_hide_failure(run: Run, parsed: Sequence[Command], ending: Ending) -> bool:
    """Whether the passes that the output shows may be only a part of the result."""
    has_final_count = run.passed and not COUNTS_IN_PIECES.match(run.tool)
    if ending.running or ending.stopped:
        return not has_final_count
    pipe = Pipe(parsed, run.position)
    if run.check != Check.TESTS or not pipe.filters:
        return False
    if run.tool == "playwright test":  # its count of failures comes before the count of passes
        return pipe.last_lines == 1
    if run.tool == "go test" and "..." in run.command and pipe.drops("fail"):
        return True
    # The last line of Maven or Gradle, and the one line of a .NET project, speak for the whole run.
    if has_final_count or run.tool.startswith(("mvn", "gradle", "dotnet")):
        return False
    section = echoes.section_around(parsed, run.position, ending.output)
    return _is_alone(run, section, parsed) and pipe.cuts_off_end(len(section.output.splitlines()))


def _apply_failure(runs: list[Run], parsed: Sequence[Command], ending: Ending) -> list[Run]:
    """Set the verdicts for a script that exited with an error, and return the runs without those that never started."""
    suspects = [run for run in runs if _is_decisive(run, parsed) or _fails_through_pipe(run, parsed, ending)]
    culprit = next((run for run in suspects if run.verdict == Verification.FAILED), None)
    if not culprit and suspects:
        culprit = _blame_exit_code(suspects, parsed, ending)
    reached = max((run.position for run in runs if run.summary), default=0)
    for run in runs:
        # In `a && b`, b prints nothing unless a has passed.
        if is_undecided(run) and _is_decisive(run, parsed) and run.position < reached:
            run.verdict = Verification.PASSED
    if not culprit:
        return runs
    # What follows the failed command in a chain of && never started.
    last = culprit.position
    return [run for run in runs if run.summary or run.position <= last or not parsed[run.position].conditional]


def _fails_through_pipe(run: Run, parsed: Sequence[Command], ending: Ending) -> bool:
    """Return whether the script's error is this run's, although its output goes through a filter such as `tail`.

    `tail` and `Select-Object -Last` never fail, so an error at the end of their pipe is the check's own.
    """
    pipe = Pipe(parsed, run.position)
    ends_script = bool(pipe.filters) and pipe.end == len(parsed) and pipe.filters[-1].decisive
    shows_end = ends_script and pipe.only_trims and pipe.first_lines is None
    # Windows PowerShell also exits with 1 for a mere warning, so the output has to complain as well.
    is_error = bool(ending.exit_code) and signs.has_complaint(ending.output)
    return shows_end and is_error and run.verdict != Verification.PASSED


def _blame_exit_code(suspects: list[Run], parsed: Sequence[Command], ending: Ending) -> Run | None:
    """Return the run that must have ended the script, or None if another command may have.

    That run is marked as failed, unless it could not start or found no tests.
    """
    reached = max((run.position for run in suspects if run.summary), default=0)
    suspects = [run for run in suspects if run.position >= reached]
    culprit = next((run for run in suspects if run.verdict != Verification.PASSED), suspects[-1])
    later = [command for command in parsed[culprit.position + 1 :] if not command.filters]
    has_other_cause = any(not NEVER_FAILS.match(command.line) and not checks_in(command) for command in later)
    could_not_start = not culprit.summary and signs.did_not_start(ending.output, ending.exit_code)
    if signs.stderr_may_fail_script(ending.output) and not could_not_start:
        has_other_cause = has_other_cause or culprit.verdict == Verification.PASSED or _is_only_noise(ending.output)
    if has_other_cause and not signs.task_failure(ending.output):
        return None
    if could_not_start:
        culprit.checked = False
    elif culprit.checked or ending.exit_code != NO_TESTS_EXIT_CODE:
        culprit.verdict = Verification.FAILED
    return culprit


def _is_only_noise(output: str) -> bool:
    """Whether all that complains is PowerShell's own frame around a line of standard error."""
    return not signs.has_complaint(output.replace("NativeCommandError", ""))


def _apply_task_failure(tasks: list[Run], output: str) -> None:
    """If a task runner says that a task failed, mark the first undecided task as failed, or else the last task."""
    line = signs.task_failure(output) if tasks else ""
    if line and not signs.did_not_start(output, None):
        culprit = next(filter(is_undecided, tasks), tasks[-1])
        culprit.verdict, culprit.summary = Verification.FAILED, line[:MAX_TEXT]


def _apply_printed_exit_code(run: Run, script: str, parsed: Sequence[Command], ending: Ending) -> bool:
    """Set the run's result from an exit code that the script printed or saved. Return whether there was one."""
    if run.tool in LISTS_FAULTS:
        return False
    code = echoes.printed_exit_code(parsed, run.position, ending.output)
    if code is None:
        command, pipe = parsed[run.position], Pipe(parsed, run.position)
        code = echoes.saved_exit_code(script, command, pipe, ending.output, ending.exit_code)
    if code is None:
        return False
    if code and signs.did_not_start(ending.output, code):
        run.checked = False
    elif code not in signs.KILLED_CODES:
        run.verdict = Verification.FAILED if code else Verification.PASSED
    return True


def _apply_own_output(run: Run, parsed: Sequence[Command], ending: Ending, *, could_pass_quietly: bool) -> None:
    """Set the run's result from its part of the output: an error fails it, and a lack of complaints may pass it."""
    section = echoes.section_around(parsed, run.position, ending.output)
    pipe = Pipe(parsed, run.position)
    is_alone = _is_alone(run, section, parsed)
    # Where other programs print too, the number of lines does not show whether a filter cut this one short.
    printed_lines = len(section.output.splitlines()) if is_alone else 0
    # Tests that pass may log errors on the way, so only their last words count.
    shows_end = run.check != Check.TESTS or (pipe.only_trims and not pipe.cuts_off_end(printed_lines))
    error = signs.fatal_error(section.output) if is_alone and shows_end else ""
    has_finished = ending.exit_code == 0 or (ending.exit_code is not None and not parsed[run.position].conditional)
    if run.tool in LISTS_FAULTS and re.search(r"^\S+\.go$", section.output, re.M):
        run.verdict = Verification.FAILED if len(section.commands) == 1 else Verification.UNKNOWN
    elif signs.did_not_start(section.output, None):
        run.checked = False
    elif error:
        run.verdict, run.summary = Verification.FAILED, error[:MAX_TEXT]
    elif could_pass_quietly and has_finished and _would_show_complaint(run, parsed, printed_lines):
        run.verdict = Verification.UNKNOWN if signs.has_complaint(section.output) else Verification.PASSED


def _is_alone(run: Run, section: echoes.Section, parsed: Sequence[Command]) -> bool:
    """Whether no other program in the section could have printed a check's output, or an error."""
    starts = (command for command in section.commands if not command.filters)
    printers = (command for command in starts if could_run_check(command) or command.program == "git")
    return all(command.words[:2] == parsed[run.position].words[:2] for command in printers)


def _would_show_complaint(run: Run, parsed: Sequence[Command], printed_lines: int) -> bool:
    """Return whether a failure of this run would show in the output, so that silence means a pass.

    It would not if the script filters, cuts or redirects the output. Most test runners are never judged by silence.
    """
    command, pipe = parsed[run.position], Pipe(parsed, run.position)
    if run.check == Check.TESTS and not SILENT_TESTS.match(run.command):
        return False
    if command.background or not pipe.only_trims or pipe.cuts_off_end(printed_lines):
        return False
    if pipe.last_lines is not None and pipe.last_lines <= min(printed_lines, MIN_TAIL_LINES - 1):
        return False
    files = {path for step in (command, *pipe.filters) for path in step.outputs}
    printed_later = (step for step in parsed[pipe.end :] if step.program.lower() in ("cat", "type", "get-content"))
    return files <= {step.words[-1] for step in printed_later}
