"""What a series of runs and edits proves at its end."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sessions_app.analysis.audit.commands import FORMATTER
from sessions_app.analysis.audit.coverage import covers, implies
from sessions_app.analysis.audit.kinds import Check, EditKind, Verification
from sessions_app.analysis.audit.languages import language_of_file, language_of_tool
from sessions_app.analysis.audit.records import Edit, Run

# How many runs of each kind are remembered. It keeps the time linear on very long sessions.
MAX_REMEMBERED = 50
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
            self.reported[item.check] = self.order
        else:
            self._add_run(item)
        if isinstance(item, Run) and item.passed:
            self.passed_counts.add(item.passed)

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
        experiments = []
        if edit.kind == EditKind.RESTORE:
            experiments = [failure for failure in self.failures if failure.order > self.last_edit_order]
            experiments = [failure for failure in experiments if self._passed_before(failure)]
        for failure in experiments:
            failure.experiment = True
            self.failures.remove(failure)
        self.last_edit_order = self.order
        for runs in self._runs.values():
            for tracked in runs:
                if experiments:
                    # The edit before the experiment has been taken back.
                    tracked.edit = None if tracked is self._last_pass(tracked.run.check) else tracked.edit
                elif not tracked.code_changed and _matters(edit, tracked.run):
                    tracked.edit = edit if edit.kind == EditKind.CODE else tracked.edit or edit

    def _passed_before(self, failure: TrackedRun) -> bool:
        return self._last_pass(failure.run.check) is not None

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
        return {check: self.proof(check) for check in Check}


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


def _replaces(run: Run, failure: TrackedRun) -> bool:
    if run.verdict == Verification.PASSED:
        return covers(run, failure.run)
    return run.checked and (run.check, run.command) == (failure.run.check, failure.run.command)


def _matters(edit: Edit, run: Run) -> bool:
    """An edit of code in one language says nothing about the checks of another."""
    edited, checked = language_of_file(edit.path), language_of_tool(run.tool)
    return not edited or not checked or edited == checked or checked in RELATED_LANGUAGES.get(edited, ())
