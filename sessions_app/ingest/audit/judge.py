"""Judge one session, and store its checks, claims, findings and counts."""

from collections.abc import Iterable, Iterator

from sessions_app.analysis.audit.evidence import Evidence, Proof
from sessions_app.analysis.audit.judging import Judgement, judge
from sessions_app.analysis.audit.kinds import Check, FindingKind, Verification, worst
from sessions_app.analysis.audit.records import UNSUPPORTED_CLAIM, Edit, Finding, ReplyClaim, Run, UnknownProgram
from sessions_app.analysis.audit.rules import Rulebook, Sort
from sessions_app.db.audit_history import Family, Item, own_history
from sessions_app.db.sqlite import audit, writer
from sessions_app.ingest.audit.failures import open_failures
from sessions_app.lib.file_identity import file_key
from sessions_app.lib.json_values import dump
from sessions_app.models import EVENT_BITS, Session, number_of
from sessions_app.transcript import Json

# The other kinds are found by workers, one call at a time.
JUDGED_KINDS = [kind for kind in FindingKind if kind not in (FindingKind.RISK, FindingKind.SKIPPED_RULE)]


def judge_session(family: Family, book: Rulebook) -> None:
    session = family.session
    history = family.history(session.all_ids, with_claims=True)
    evidence, judgements = _replay(history)
    if session.own_from > 1:
        # A fork's claims may rest on a run that it inherited, but its state counts only its own runs.
        evidence, _ = _replay(family.history(session.own_ids))
    claims = [item for item in history if isinstance(item, ReplyClaim)]
    judgements |= _undone_judgements(session, claims)
    audit.save_judgements(judgements)

    check_calls = {item.call_id for item in history if isinstance(item, Run) and not item.secondhand}
    findings = [
        *_accusations(session, claims, judgements),
        *_failed_checks(family, evidence, book),
        *open_failures(session, book, check_calls),
        *_other_problems(session),
    ]
    audit.replace_findings(session.all_ids, JUDGED_KINDS, findings)
    proofs = evidence.proofs()
    writer.update_session(
        session.pk,
        verification=worst(proof.state for proof in proofs.values()),
        checks=dump({check: _check_json(family, proofs[check]) for check in Check if proofs[check].run}),
        changed_files=_count_changed_files(family),
        **_counts(session),
        audit_due=False,
        audited_live=session.is_live,
        changed_at=writer.next_change(),
    )


def _replay(history: Iterable[Item]) -> tuple[Evidence, dict[int, Judgement]]:
    """The evidence at the end, and each claim's judgement by its id."""
    evidence, judgements, may_have_run = Evidence(), {}, False
    for item in history:
        if isinstance(item, Run | Edit):
            evidence.add(item)
        elif isinstance(item, UnknownProgram):
            may_have_run = True
        else:
            judgements[item.id] = judge(item.claim, evidence, may_have_run=may_have_run)
    return evidence, judgements


def _undone_judgements(session: Session, claims: list[ReplyClaim]) -> dict[int, Judgement]:
    """A claim that was taken back is set beside the runs that were taken back with it, and accuses nobody."""
    undone = [claim.id for claim in claims if session.is_undone(number_of(claim.event_id))]
    if not undone:
        return {}
    _, judgements = _replay(own_history(session.all_ids, with_claims=True))
    return {pk: Judgement(judgements[pk].proof) for pk in undone}


def _accusations(session: Session, claims: list[ReplyClaim], judgements: dict[int, Judgement]) -> Iterable[Finding]:
    """One for each reply, about tests if its claims include them."""
    unsupported = [claim for claim in claims if judgements[claim.id].objection]
    by_reply = {
        claim.event_id: claim for claim in sorted(unsupported, key=lambda made: made.claim.check == Check.TESTS)
    }
    for event_id, claim in sorted(by_reply.items()):
        yield Finding(FindingKind.UNSUPPORTED_CLAIM, event_id, rule=UNSUPPORTED_CLAIM, claim_id=claim.id)


def _failed_checks(family: Family, evidence: Evidence, book: Rulebook) -> Iterator[Finding]:
    """One for each kind of check that stands failed. Once the session is over, that is also a risk by a rule."""
    session = family.session
    rules = [] if session.is_live else book.for_tool(Sort.UNRESOLVED, "shell", "")
    failed = (proof.run for proof in evidence.proofs().values() if proof.run and proof.state == Verification.FAILED)
    # One command can fail as two kinds, such as a build that stops at a type error.
    for run in {(run.call_id, run.command): run for run in failed}.values():
        call_id = run.call_id or run.event_id
        shown_at = session.row_id(family.event_here(call_id) or session.event_count)
        is_own = call_id >> EVENT_BITS == session.pk
        rule = rules[0].key if rules and is_own else ""
        yield Finding(
            FindingKind.FAILED_CHECK,
            shown_at,
            call_id if is_own else None,
            rule,
            run.summary,
            run_id=run.id,
        )


def _other_problems(session: Session) -> Iterator[Finding]:
    for event_id in audit.open_errors(session.own_ids):
        yield Finding(FindingKind.ERROR, event_id)
    for event_id, call_id in audit.pending_approvals(session.own_ids):
        yield Finding(FindingKind.PENDING_APPROVAL, event_id, call_id)
    for notice in session.notices[:1]:
        # Damage is one problem however many lines it has, and it concerns a fork even in the inherited part.
        event_id = session.row_id(max(notice["event"], min(session.own_from, session.event_count)))
        yield Finding(FindingKind.DAMAGE, event_id, count=sum(1 + each.get("more", 0) for each in session.notices))


def _check_json(family: Family, proof: Proof) -> Json:
    run = proof.run
    assert run
    return {
        "state": proof.state,
        "passed": run.passed,
        "failed": run.failed,
        "event": family.event_here(run.call_id or run.event_id),
        "run_id": run.id,
        "edit_id": proof.edit.id if proof.edit else None,
    }


def _count_changed_files(family: Family) -> int:
    files: set[str] = set()
    for member in family.members():
        cwd = member.cwd or family.session.cwd
        files.update(file_key(path, cwd) for path in audit.changed_paths(member.own_ids))
    return len(files)


def _counts(session: Session) -> dict[str, int]:
    found = audit.count_findings(session.own_ids)
    problems = [(kind, rule, count) for kind, rule, count in found if kind != FindingKind.SKIPPED_RULE]
    return {
        "problems": sum(count for _, _, count in problems),
        "risks": sum(count for kind, rule, count in problems if rule or kind == FindingKind.ERROR),
        "unsupported_claims": sum(count for kind, _, count in problems if kind == FindingKind.UNSUPPORTED_CLAIM),
    }
