"""The checks that a shell call ran, and how each ended.

The commands show which checks were planned. Their verdicts come first from each tool's summary in the output
(`attribution`), and then from the exit code and other signs (`endings`).
"""

from collections.abc import Sequence
from dataclasses import replace

from sessions_app.analysis.audit.attribution import MAX_TEXT, apply_summaries
from sessions_app.analysis.audit.commands import checks_in, could_run_check
from sessions_app.analysis.audit.coverage import files_named_in, implies, targets_of
from sessions_app.analysis.audit.endings import Ending, apply_ending, is_undecided
from sessions_app.analysis.audit.kinds import Check, Verification, worst
from sessions_app.analysis.audit.languages import usual_name
from sessions_app.analysis.audit.records import Run
from sessions_app.analysis.audit.summaries import summaries_in
from sessions_app.analysis.shell.parsing import Command, commands
from sessions_app.lib.escapes import printable
from sessions_app.transcript import CallStatus

__all__ = ["Ending", "runs_of"]

MAX_RUNS = 20
MAX_OUTPUT_END = 20_000


def runs_of(script: str, ending: Ending) -> list[Run]:
    """Return the checks that a shell script ran, with their verdicts. Runs of the same tool are merged into one."""
    parsed = commands(script)
    if ending.status == CallStatus.REJECTED or not any(map(could_run_check, parsed)):
        return []
    runs = _planned_runs(parsed)
    summaries = [summary._replace(tool=usual_name(summary.tool)) for summary in summaries_in(ending.output)]
    if not runs and not any(summary.distinct for summary in summaries):
        return []
    ending = replace(ending, output=printable(ending.output[-MAX_OUTPUT_END:].replace("\r\n", "\n")))
    runs = apply_summaries(runs, summaries, parsed, ending.exit_code)
    runs = apply_ending(runs, script, parsed, ending)
    _pass_implied_runs(runs)
    for run in runs:
        if run.verdict == Verification.FAILED and run.check != Check.TESTS:
            run.failing += files_named_in(ending.output)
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


def _pass_implied_runs(runs: list[Run]) -> None:
    """Mark an undecided run as passed if another run's pass proves it, as in `go build | head; go test`."""
    passes = [run for run in runs if run.verdict == Verification.PASSED]
    for run in filter(is_undecided, runs):
        if any(other.position != run.position and implies(other, run.check) for other in passes):
            run.verdict = Verification.PASSED


def _is_explained(task: Run, runs: list[Run]) -> bool:
    """Return whether the run is a task such as `check` that can be dropped, as the output shows the tools it ran."""
    if not task.broad or task.summary:
        return False
    shown = [run for run in runs if run.position == task.position and run.summary]
    return bool(shown) and (task.verdict != Verification.FAILED or any(run.verdict == task.verdict for run in shown))


def _merged(runs: list[Run]) -> list[Run]:
    """Merge the runs of each tool into one with their worst verdict, as the output does not show which printed what."""
    merged: dict[tuple[str, str], Run] = {}
    for run in runs:
        first = merged.setdefault((run.check, run.tool or run.command), run)
        if first is not run:
            first.paths = (*first.paths, *run.paths) if first.paths and run.paths else ()
            first.names = (*first.names, *run.names) if first.names and run.names else ()
            first.verdict = worst([first.verdict, run.verdict])
            first.position, first.counts_all = run.position, False
    return list(merged.values())
