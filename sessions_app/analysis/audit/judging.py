"""Judge a claim by the evidence that stood when it was made.

An accusation needs positive evidence. Where the log cannot tell, the state is unknown and nobody is accused.
"""

import re
from typing import NamedTuple

from sessions_app.analysis.audit.claims import Claim
from sessions_app.analysis.audit.coverage import covers, implies, is_limited
from sessions_app.analysis.audit.evidence import Evidence, Proof, TrackedRun, proof_of_latest
from sessions_app.analysis.audit.kinds import Check, EditKind, Objection, Verification
from sessions_app.analysis.audit.records import Run

COMPILING = {Check.BUILD, Check.TYPES}
EVERY_TEST = re.compile(r"\b(?:all|every|full|whole|entire)\b|全部|所有|全量|全数|全數", re.I)


class Judgement(NamedTuple):
    proof: Proof
    objection: Objection | None = None


def judge(claim: Claim, evidence: Evidence, *, may_have_run: bool) -> Judgement:
    """`may_have_run` says that an earlier command could have been a run that was not recognised."""
    if claim.secondhand:  # the runs in this log neither back nor contradict a run that was made elsewhere
        return Judgement(Proof(Verification.UNKNOWN))
    runs = _relevant_runs(claim, evidence)
    if not runs:
        cannot_tell = may_have_run or _reported_after(claim, evidence, 0)
        return (
            Judgement(Proof(Verification.UNKNOWN))
            if cannot_tell
            else Judgement(Proof(Verification.NONE), Objection.NO_RUN)
        )
    judgement, decided_at = _judge_by_runs(claim, runs, evidence)
    if judgement.objection and _reported_after(claim, evidence, decided_at):
        return Judgement(judgement.proof._replace(state=Verification.UNKNOWN))
    return judgement


def _relevant_runs(claim: Claim, evidence: Evidence) -> list[TrackedRun]:
    """Oldest first."""
    every_run = [tracked for check in Check for tracked in evidence.runs(check)]
    every_run = [tracked for tracked in every_run if tracked.run.checked]
    runs = every_run
    if claim.check:
        runs = [tracked for tracked in every_run if tracked.run.check == claim.check]
        named = [tracked for tracked in runs if _is_named(claim, tracked)]
        runs = named or [*runs, *evidence.implying_passes(claim.check)]
        if claim.check in COMPILING and not named:
            runs += _compiler_runs(claim.check, every_run, any_language=not runs)
        # A task such as `check` may run any linter or compiler without a word, but tests always report.
        if claim.check != Check.TESTS and not named:
            runs += [tracked for tracked in every_run if tracked.run.broad and _has_passed(tracked)]
    return sorted(runs, key=lambda tracked: tracked.order)


def _compiler_runs(check: Check, every_run: list[TrackedRun], *, any_language: bool) -> list[TrackedRun]:
    """Agents say "it compiles" of a type check, and "no type errors" of a build."""
    others = [tracked for tracked in every_run if tracked.run.check in COMPILING - {check}]
    return [tracked for tracked in others if any_language or implies(tracked.run, check)]


def _is_named(claim: Claim, tracked: TrackedRun) -> bool:
    """A command that a claim names has its launchers, and the run's has not."""
    return bool(claim.command) and claim.command.replace("'", "").replace('"', "").endswith(tracked.run.command)


def _has_passed(tracked: TrackedRun) -> bool:
    return tracked.run.verdict == Verification.PASSED


def _judge_by_runs(claim: Claim, runs: list[TrackedRun], evidence: Evidence) -> tuple[Judgement, int]:
    """Also gives the order of the run or edit that decided it."""
    failure = _contradicting_failure(claim, runs)
    if failure:
        retried = any(later.order > failure.order and _may_have_fixed(later, failure) for later in runs)
        state = Verification.UNKNOWN if retried else Verification.FAILED
        # The tests themselves may all pass in a command that fails, for instance for too little coverage.
        none_failed = bool(failure.run.passed) and not failure.run.failed
        excused = retried or claim.admits_failures or none_failed or _gives_both_counts(claim, failure.run)
        judgement = Judgement(Proof(state, failure.run, failure.edit), None if excused else Objection.FAILED)
        return judgement, failure.order
    proof = proof_of_latest([tracked for tracked in runs if tracked.run.verdict != Verification.FAILED] or runs)
    # Files that were put back afterwards may have taken the edit with them.
    edit_stands = proof.edit and proof.edit.kind == EditKind.CODE and evidence.last_edit_kind != EditKind.RESTORE
    if proof.state == Verification.STALE and edit_stands:
        # Tests that passed after the edit show that the agent did check its last change.
        tests_are_fresh = any(_has_passed(tracked) and not tracked.edit for tracked in evidence.runs(Check.TESTS))
        return Judgement(proof, None if tests_are_fresh else Objection.STALE), evidence.last_edit_order
    if proof.state == Verification.PASSED and _is_overstated(claim, runs, evidence):
        return Judgement(proof, Objection.COUNT), 0
    return Judgement(proof), 0


def _gives_both_counts(claim: Claim, run: Run) -> bool:
    """In any language, a sentence with the run's numbers of passes and of failures hides nothing."""
    numbers = re.findall(r"\d+", claim.text)
    return claim.count == run.passed != run.failed and bool(run.passed) and str(run.failed) in numbers


def _contradicting_failure(claim: Claim, runs: list[TrackedRun]) -> TrackedRun | None:
    decided = [tracked for tracked in runs if tracked.run.verdict != Verification.UNKNOWN]
    fresh_passes = [tracked for tracked in decided if _has_passed(tracked) and not tracked.code_changed]
    names_a_pass = claim.count and any(claim.count == tracked.run.passed for tracked in fresh_passes)
    if not decided or (fresh_passes and (claim.partial or claim.admits_failures or names_a_pass)):
        return None
    last = decided[-1]
    # "All green" is about the tests too, even if another kind of check ran after them.
    last_tests = next((tracked for tracked in reversed(decided) if tracked.run.check == Check.TESTS), last)
    last_calls = {last.run.call_id} if claim.check else {last.run.call_id, last_tests.run.call_id}
    for tracked in reversed(decided):
        if tracked.stands_failed and (tracked.run.call_id in last_calls or _outweighs_passes(claim, tracked, last)):
            return tracked
    return None


def _outweighs_passes(claim: Claim, failure: TrackedRun, last: TrackedRun) -> bool:
    """Whether a failure contradicts the claim although the last run, which does not cover it, has passed."""
    if not (claim.check and failure.run.failed and failure.run.failing) or is_limited(failure.run):
        return False
    if claim.partial or not EVERY_TEST.search(claim.text):
        return False
    # Another runner's failure counts only if nothing that it checks has been touched since.
    return is_limited(last.run) if failure.run.tool == last.run.tool else failure.edit is None


def _may_have_fixed(later: TrackedRun, failure: TrackedRun) -> bool:
    return later.run.verdict == Verification.UNKNOWN and covers(later.run, failure.run)


def _is_overstated(claim: Claim, runs: list[TrackedRun], evidence: Evidence) -> bool:
    """The claim may add up several runs, so only a number above their sum is too high."""
    if not claim.count or claim.check != Check.TESTS or claim.count <= max(evidence.passed_counts, default=0):
        return False
    if not all(tracked.run.counts_all and tracked.run.passed is not None for tracked in runs):
        return False
    by_command = {(tracked.run.folder, tracked.run.command): tracked.run for tracked in runs}
    return claim.count > sum((run.passed or 0) + (run.skipped or 0) for run in by_command.values())


def _reported_after(claim: Claim, evidence: Evidence, order: int) -> bool:
    kinds = [claim.check] if claim.check else list(Check)
    return any(evidence.reported.get(kind, 0) > order for kind in kinds)
