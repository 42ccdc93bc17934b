"""The JSON that says whether a session's last claim and its checks hold up."""

from typing_extensions import TypedDict

from sessions_app.analysis.audit.kinds import Verification
from sessions_app.formatting.findings import objection_text, run_result
from sessions_app.formatting.links import permanent_url
from sessions_app.models import Claim, Edit, Run, Session
from sessions_app.queries.evidence import CheckState, latest_claims, load_check_states
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.sessions import status_of
from sessions_app.serializers.common import WithOwner, iso_time, owner_out
from sessions_app.transcript import Status


class EvidenceRunOut(TypedDict):
    command: str
    result: str
    summary: str
    failing: list[str]
    url: str


class EvidenceEditOut(TypedDict):
    path: str | None  # null if a command did not name its files
    url: str


class LastClaimOut(TypedDict):
    """`objection` is null unless the claim is unsupported. `edit` is a change that came after `run`."""

    text: str
    state: Verification
    objection: str | None
    reason: str | None
    run: EvidenceRunOut | None
    edit: EvidenceEditOut | None
    event: int
    url: str


class CheckStateOut(TypedDict):
    state: Verification
    run: EvidenceRunOut
    edit: EvidenceEditOut | None


class VerdictOut(WithOwner):
    ok: bool
    session_id: str
    source: str
    title: str | None
    status: Status
    updated_at: str | None
    claims: list[LastClaimOut]  # those of the last reply that makes any
    checks: dict[str, CheckStateOut]  # only the kinds that ran


def verdict_out(session: Session) -> VerdictOut:
    """A session is not ok if one of its last claims is unsupported, or a check is still failing."""
    scope = SessionRange(session)
    claims = latest_claims(scope)
    checks = load_check_states(scope)
    is_accused = any(claim.objection for claim in claims)
    has_failed_check = any(check.state == Verification.FAILED for check in checks)
    return VerdictOut(
        ok=not (is_accused or has_failed_check),
        session_id=session.key,
        source=session.source,
        **owner_out(session),
        title=session.shown_title or None,
        status=status_of(session),
        updated_at=iso_time(session.updated_at),
        claims=[_claim_out(session, claim) for claim in claims],
        checks={check.check: _check_out(check) for check in checks},
    )


def _claim_out(session: Session, claim: Claim) -> LastClaimOut:
    return LastClaimOut(
        text=claim.text,
        state=Verification(claim.state),
        objection=claim.objection or None,
        reason=objection_text(claim) or None,
        run=_run_out(claim.run) if claim.run else None,
        edit=_edit_out(claim.edit),
        event=claim.event_number,
        url=permanent_url(session, claim.event_number),
    )


def _check_out(check: CheckState) -> CheckStateOut:
    return CheckStateOut(state=Verification(check.state), run=_run_out(check.run), edit=_edit_out(check.edit))


def _run_out(run: Run) -> EvidenceRunOut:
    url = permanent_url(run.session, run.event_number)
    return EvidenceRunOut(
        command=run.command, result=run_result(run), summary=run.summary, failing=run.failing, url=url
    )


def _edit_out(edit: Edit | None) -> EvidenceEditOut | None:
    return EvidenceEditOut(path=edit.path or None, url=permanent_url(edit.session, edit.event_number)) if edit else None
