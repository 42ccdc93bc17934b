"""Judge one session, and store its checks, claims, findings and counts."""

from collections.abc import Iterable, Iterator

from sessions_app.analysis.audit.evidence import Evidence, Proof
from sessions_app.analysis.audit.judging import Judgement, judge
from sessions_app.analysis.audit.kinds import Check, FindingKind, Verification, worst
from sessions_app.analysis.audit.records import UNSUPPORTED_CLAIM, Edit, Finding, ReplyClaim, Run, UnknownProgram
from sessions_app.analysis.audit.rules import Rulebook, RuleType
from sessions_app.db.audit_history import Family, HistoryItem, load_own_history
from sessions_app.db.sql import audit, writer
from sessions_app.ingest.audit.failures import find_call_failures
from sessions_app.ingest.audit.recurring import judge_failures
from sessions_app.lib.file_identity import file_key
from sessions_app.lib.json_values import dump
from sessions_app.models import Session, event_number_of, session_id_of
from sessions_app.transcript import Json

# This module writes these kinds of finding. Workers find the other two, because those need only one call.
JUDGED_KINDS = [kind for kind in FindingKind if kind not in (FindingKind.RISK, FindingKind.SKIPPED_RULE)]


def judge_session(family: Family, rulebook: Rulebook) -> None:
    """Judge a session's claims by its runs and edits and its subagents'. Save the judgements, findings and counts."""
    session = family.session
    history = family.history(session.all_ids, with_claims=True)
    evidence, judgements = _judge_in_order(history)
    if session.own_from > 1:
        # A fork's claims may rely on a run that it copied from its parent, but its state counts only its own runs.
        evidence, _ = _judge_in_order(family.history(session.own_ids))
    claims = [item for item in history if isinstance(item, ReplyClaim)]
    judgements |= _judge_undone_claims(session, claims)
    audit.save_judgements(judgements)

    check_call_ids = {item.call_id for item in history if isinstance(item, Run) and not item.secondhand}
    other_findings = list(_other_findings(session))
    # A call that still waits for approval has no result, and the pending approval already says so.
    waiting_call_ids = {finding.call_id for finding in other_findings if finding.kind == FindingKind.PENDING_APPROVAL}
    call_failures = find_call_failures(session, rulebook, check_call_ids)
    findings = [
        *_unsupported_claim_findings(claims, judgements),
        *_failed_check_findings(family, evidence, rulebook),
        *(finding for finding in call_failures if finding.call_id not in waiting_call_ids),
        *other_findings,
    ]
    audit.replace_findings(session.all_ids, JUDGED_KINDS, findings)
    judge_failures(session)
    proofs = evidence.proofs()
    writer.update_session(
        session.pk,
        verification=worst(proof.state for proof in proofs.values()),
        checks=dump({check: _check_as_json(family, proofs[check]) for check in Check if proofs[check].run}),
        changed_files=_count_changed_files(family),
        **_finding_counts(session),
        audit_due=False,
        audited_live=session.is_live,
        changed_at=writer.next_changed_at(),
    )


def _judge_in_order(history: Iterable[HistoryItem]) -> tuple[Evidence, dict[int, Judgement]]:
    """Judge each claim by what happened before it. Return the final evidence, and the judgements by claim id."""
    evidence = Evidence()
    judgements = {}
    may_have_run = False
    for item in history:
        if isinstance(item, Run | Edit):
            evidence.add(item)
        elif isinstance(item, UnknownProgram):
            may_have_run = True
        else:
            judgements[item.id] = judge(item.claim, evidence, may_have_run=may_have_run)
    return evidence, judgements


def _judge_undone_claims(session: Session, claims: list[ReplyClaim]) -> dict[int, Judgement]:
    """Judge the claims of undone turns by all runs, including undone ones. They are never marked as unsupported."""
    undone_ids = [claim.id for claim in claims if session.is_undone(event_number_of(claim.event_id))]
    if not undone_ids:
        return {}
    _, judgements = _judge_in_order(load_own_history(session.all_ids, with_claims=True))
    return {claim_id: Judgement(judgements[claim_id].proof) for claim_id in undone_ids}


def _unsupported_claim_findings(claims: list[ReplyClaim], judgements: dict[int, Judgement]) -> Iterable[Finding]:
    """Yield one finding for each reply with unsupported claims. If one of them is about tests, it is chosen."""
    unsupported = [claim for claim in claims if judgements[claim.id].objection]
    tests_last = sorted(unsupported, key=lambda reply: reply.claim.check == Check.TESTS)
    by_reply = {claim.event_id: claim for claim in tests_last}
    for event_id, claim in sorted(by_reply.items()):
        yield Finding(FindingKind.UNSUPPORTED_CLAIM, event_id, rule=UNSUPPORTED_CLAIM, claim_id=claim.id)


def _failed_check_findings(family: Family, evidence: Evidence, rulebook: Rulebook) -> Iterator[Finding]:
    """Yield a finding for each kind of check that is still failing. After the session has ended, it is also a risk."""
    session = family.session
    rules = [] if session.is_live else rulebook.for_tool(RuleType.UNRESOLVED, "shell", "")
    failed = (proof.run for proof in evidence.proofs().values() if proof.run and proof.state == Verification.FAILED)
    # One command can fail as two kinds, such as a build that stops at a type error.
    by_command = {(run.call_id, run.command): run for run in failed}
    for run in by_command.values():
        call_id = run.call_id or run.event_id
        shown_at = session.row_id(family.event_number_for(call_id) or session.event_count)
        is_own_call = session_id_of(call_id) == session.pk
        rule = rules[0].key if rules and is_own_call else ""
        yield Finding(
            FindingKind.FAILED_CHECK,
            shown_at,
            call_id if is_own_call else None,
            rule,
            run.summary,
            run_id=run.id,
        )


def _other_findings(session: Session) -> Iterator[Finding]:
    """Yield findings for unresolved errors, approvals without an answer, and damage in the log."""
    for event_id in audit.find_unresolved_errors(session.own_ids):
        yield Finding(FindingKind.ERROR, event_id)
    for event_id, call_id in audit.find_pending_approvals(session.own_ids):
        yield Finding(FindingKind.PENDING_APPROVAL, event_id, call_id)
    if session.notices:
        # All damage is one finding. Damage in a fork's copied part also counts, and is shown at its first own event.
        first_own_event = min(session.own_from, session.event_count)
        event_id = session.row_id(max(session.notices[0]["event"], first_own_event))
        damage_count = sum(1 + notice.get("more", 0) for notice in session.notices)
        yield Finding(FindingKind.DAMAGE, event_id, count=damage_count)


def _check_as_json(family: Family, proof: Proof) -> Json:
    """Return what `Session.checks` stores for one kind of check."""
    run = proof.run
    assert run
    return {
        "state": proof.state,
        "passed": run.passed,
        "failed": run.failed,
        "event": family.event_number_for(run.call_id or run.event_id),
        "run_id": run.id,
        "edit_id": proof.edit.id if proof.edit else None,
    }


def _count_changed_files(family: Family) -> int:
    """Return how many different files the session and its subagents changed."""
    files: set[str] = set()
    for member in family.members():
        cwd = member.cwd or family.session.cwd
        files.update(file_key(path, cwd) for path in audit.find_changed_paths(member.own_ids))
    return len(files)


def _finding_counts(session: Session) -> dict[str, int]:
    """Return the session's fields that count its stored findings."""
    found = [group for group in audit.count_findings(session.own_ids) if group[0] != FindingKind.SKIPPED_RULE]
    return {
        # A command that was declined, or a failure that was put right, can be a risk but is no problem.
        "problems": sum(
            count for kind, _, declined, count in found if not declined and kind != FindingKind.FIXED_FAILURE
        ),
        "risks": sum(count for kind, rule, _, count in found if rule or kind == FindingKind.ERROR),
        "unsupported_claims": sum(count for kind, _, _, count in found if kind == FindingKind.UNSUPPORTED_CLAIM),
    }
