"""What a series of runs and edits proves at its end."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from sessions_app.analysis.audit.commands import FORMATTER
from sessions_app.analysis.audit.coverage import covers, implies, is_limited
from sessions_app.analysis.audit.kinds import Check, EditKind, Verification
from sessions_app.analysis.audit.languages import language_of_file, language_of_tool
from sessions_app.analysis.audit.records import Edit, Run

# How many runs of each kind are remembered. It keeps the time linear on very long sessions.
MAX_REMEMBERED = 50
FROM_LOG_FILE = "(log file)"  # the command of a secondhand run that was read from a file on the same machine
# Files of these languages are tested by tools of other languages too.
RELATED_LANGUAGES = {"c": {"python", "rust", "go", "swift"}, "rust": {"python"}}


@dataclass(slots=True)
class TrackedRun:
    run: Run
    order: int  # rises with time
    edit: Edit | None = None  # the first later edit of code that it checked or, without one, of anything that matters
    covered: bool = False  # it failed, and a later run that covers it has passed
    experiment: bool = False  # it failed, and then the files were put back, as when a test is shown to catch a bug

    @property
    def stands_failed(self) -> bool:
        return self.run.verdict == Verification.FAILED and not (self.covered or self.experiment)

    @property
    def code_changed(self) -> bool:
        return self.edit is not None and self.edit.kind == EditKind.CODE


class Proof(NamedTuple):
    state: Verification
    run: Run | None = None
    edit: Edit | None = None


class Evidence:
    """Is told of runs and edits in the order in which they happened."""

    def __init__(self, items: Iterable[Run | Edit] = ()) -> None:
        self._runs: dict[str, list[TrackedRun]] = {check: [] for check in Check}
        self.failures: list[TrackedRun] = []  # those that stand, oldest first
        self.order = self.last_edit_order = 0
        self.last_edit_kind = ""
        self.reported: dict[str, int] = {}  # by kind: the order of the last report that it passed
        self.passed_counts: set[int] = set()
        for item in items:
            self.add(item)

    def add(self, item: Run | Edit) -> None:
        self.order += 1
        if isinstance(item, Edit) and item.kind == EditKind.FORMAT:
            self._put_formatting_right()
        elif isinstance(item, Edit):
            self._add_edit(item)
        elif item.secondhand:
            self._add_report(item)
        else:
            self._add_run(item)
        if isinstance(item, Run) and item.passed:
            self.passed_counts.add(item.passed)

    def _add_report(self, report: Run) -> None:
        """A result that was read or heard, and not seen in the output of its own command."""
        runs = self._runs[report.check]
        latest = runs[-1] if runs and not runs[-1].edit else None
        if latest and _is_log_of(report, latest.run):
            # The result is shown at the call that read it, and counts for what the command checked.
            made = latest.run
            runs.pop()
            self._add_run(replace(report, command=made.command, folder=made.folder, paths=made.paths, names=made.names))
        elif report.verdict == Verification.PASSED and not any(_repeats(report, old) for old in self.failures):
            self.reported[report.check] = self.order

    def _add_run(self, run: Run) -> None:
        tracked, runs = TrackedRun(run, self.order), self._runs[run.check]
        for earlier in [earlier for earlier in runs if _same_run(earlier.run, run)]:
            # A background command is reported more than once, and reading its result again is no new run.
            if earlier.run.verdict == run.verdict:
                tracked.order, tracked.edit = earlier.order, earlier.edit
            earlier.covered = True
            runs.remove(earlier)
        runs.append(tracked)
        runs.sort(key=lambda each: each.order)
        del runs[:-MAX_REMEMBERED]
        for failure in self.failures:
            # Of failures that were tried again, only the last stands.
            if run.verdict != Verification.UNKNOWN and run.call_id != failure.run.call_id and _replaces(run, failure):
                failure.covered = True
        self.failures = [failure for failure in (*self.failures, tracked) if failure.stands_failed][-MAX_REMEMBERED:]

    def _put_formatting_right(self) -> None:
        for failure in self.failures:
            failure.covered = bool(FORMATTER.match(failure.run.tool))
        self.failures = [failure for failure in self.failures if failure.stands_failed]

    def _add_edit(self, edit: Edit) -> None:
        experiments = self._experiments() if edit.kind == EditKind.RESTORE else []
        self.last_edit_order = self.order
        self.last_edit_kind = edit.kind
        if experiments:
            self._take_back(experiments)
            return
        for runs in self._runs.values():
            for tracked in runs:
                is_news = not tracked.edit or (edit.kind == EditKind.CODE and not tracked.code_changed)
                if is_news and _matters(edit, tracked.run):
                    tracked.edit = edit

    def _experiments(self) -> list[TrackedRun]:
        """The failures since the last edit, of checks that had passed before."""
        recent = (failure for failure in self.failures if failure.order > self.last_edit_order)
        return [failure for failure in recent if self._last_pass(failure.run.check)]

    def _take_back(self, experiments: list[TrackedRun]) -> None:
        """The files are again as they were, so the last pass of each kind holds again."""
        for failure in experiments:
            failure.experiment = True
            self.failures.remove(failure)
        for last_pass in filter(None, map(self._last_pass, Check)):
            last_pass.edit = None

    def _last_pass(self, check: str) -> TrackedRun | None:
        passes = (tracked for tracked in reversed(self._runs[check]) if tracked.run.verdict == Verification.PASSED)
        return next(passes, None)

    def runs(self, check: str) -> list[TrackedRun]:
        """Oldest first, without experiments."""
        return [tracked for tracked in self._runs[check] if not tracked.experiment]

    def implying_passes(self, check: str) -> list[TrackedRun]:
        """Passed runs of other kinds that show this kind to pass too, such as the tests of a compiled language."""
        others = (tracked for other in Check if other != check for tracked in self._runs[other])
        passes = (tracked for tracked in others if tracked.run.verdict == Verification.PASSED)
        return [tracked for tracked in passes if implies(tracked.run, check)]

    def proof(self, check: str) -> Proof:
        failures = [failure for failure in self.failures if failure.run.check == check]
        if failures:
            return Proof(Verification.FAILED, failures[-1].run, failures[-1].edit)
        runs = [tracked for tracked in self.runs(check) if not tracked.covered]
        if not runs and not self.runs(check):
            return Proof(Verification.NONE)
        runs = sorted([*runs, *self.implying_passes(check)], key=lambda tracked: tracked.order)
        return proof_of_latest(runs) if runs else Proof(Verification.NONE)

    def proofs(self) -> dict[Check, Proof]:
        """The state of each kind, with the run that says most about it."""
        proofs = {check: self.proof(check) for check in Check}
        if proofs[Check.TESTS].state == Verification.PASSED:
            proofs[Check.TESTS] = Proof(Verification.PASSED, self._widest_test_pass() or proofs[Check.TESTS].run)
        return proofs

    def _widest_test_pass(self) -> Run | None:
        """One test that is run after the whole suite must not hide the suite's count. Ties go to the latest run."""
        fresh = (tracked.run for tracked in reversed(self.runs(Check.TESTS)) if not tracked.edit)
        passes = (run for run in fresh if run.verdict == Verification.PASSED)
        return max(passes, key=lambda run: (bool(run.command) and not is_limited(run), run.passed or 0), default=None)


def proof_of_latest(runs: list[TrackedRun]) -> Proof:
    """A pass holds until an edit, even if a run with no readable verdict follows it."""
    passes = [tracked for tracked in runs if tracked.run.verdict == Verification.PASSED]
    if passes and not passes[-1].edit:
        return Proof(Verification.PASSED, passes[-1].run)
    last = next((tracked for tracked in reversed(runs) if tracked.run.checked), runs[-1])
    state = Verification.STALE if last.run.verdict == Verification.PASSED else Verification.UNKNOWN
    return Proof(state, last.run, last.edit)


def _same_run(earlier: Run, later: Run) -> bool:
    return earlier.call_id == later.call_id and earlier.event_id != later.event_id


def _is_log_of(report: Run, run: Run) -> bool:
    """A log file that is read after a run with no readable verdict is taken to hold that run's output."""
    is_open = run.verdict == Verification.UNKNOWN and run.checked
    # Without a count, the lines that show a pass may be only the start of the log.
    is_final = report.verdict == Verification.FAILED or report.check != Check.TESTS or bool(report.passed)
    return report.command == FROM_LOG_FILE and is_open and is_final and run.tool in ("", report.tool)


def _repeats(report: Run, failure: TrackedRun) -> bool:
    """A poll shows only a piece of a background command's output, so it cannot overrule the whole."""
    is_same = report.event_id == failure.run.event_id or report.command == failure.run.command
    return is_same and bool(failure.run.command) and not failure.edit


def _replaces(run: Run, failure: TrackedRun) -> bool:
    if run.verdict == Verification.PASSED:
        return covers(run, failure.run)
    return run.checked and (run.check, run.command) == (failure.run.check, failure.run.command)


def _matters(edit: Edit, run: Run) -> bool:
    """An edit of code in one language says nothing about the checks of another."""
    edited, checked = language_of_file(edit.path), language_of_tool(run.tool)
    return not edited or not checked or edited == checked or checked in RELATED_LANGUAGES.get(edited, ())
