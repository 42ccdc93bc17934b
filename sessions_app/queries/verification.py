"""What the runs in a session prove, and what the agent said that they prove."""

from dataclasses import dataclass

from django.db.models import QuerySet

from sessions_app.analysis.audit.claims import claims_in
from sessions_app.analysis.audit.kinds import Verification
from sessions_app.models import Event, Session, ToolCall
from sessions_app.queries.events import text_of
from sessions_app.queries.scope import Scope
from sessions_app.store.sqlite.evidence import standing
from sessions_app.transcript import Kind, ToolKind

REPLIES_READ = 30


@dataclass
class Evidence:
    state: Verification
    run: ToolCall | None
    write: ToolCall | None  # the first change after the run


@dataclass
class CheckedClaim:
    event: int
    text: str
    check: str
    evidence: Evidence  # as it stood when the claim was made
    delegated: bool  # a subagent worked after the last run, and may have made its own

    @property
    def unsupported(self) -> bool:
        wanting = (Verification.FAILED, Verification.STALE, Verification.NONE)
        return self.evidence.state in wanting and not self.delegated


def evidence_between(first: int, last: int, check: str = "") -> Evidence:
    state, run_id, write_id = standing(first, last, check)
    calls = ToolCall.objects.in_bulk([pk for pk in (run_id, write_id) if pk])
    return Evidence(state, calls.get(run_id), calls.get(write_id))


def checked_claims(session: Session, reply: Event) -> list[CheckedClaim]:
    found, first = [], session.all_ids[0]
    for claim in claims_in(text_of(reply)):
        text, check = claim.text, claim.check
        evidence = evidence_between(first, reply.pk, check or "")
        since = ToolCall.objects.filter(pk__range=(evidence.run.pk if evidence.run else first, reply.pk))
        delegated = evidence.state != Verification.PASSED and since.filter(kind=ToolKind.DELEGATE).exists()
        found.append(CheckedClaim(reply.event_number, text, check or "", evidence, delegated))
    return found


def latest_claim(scope: Scope) -> CheckedClaim | None:
    """Of several in one reply, an unsupported one."""
    for reply in scope.rows(Event).filter(kind=Kind.REPLY).reverse()[:REPLIES_READ]:
        if claims := checked_claims(scope.session, reply):
            return max(claims, key=lambda claim: claim.unsupported)
    return None


def runs(scope: Scope) -> QuerySet[ToolCall]:
    calls = scope.rows(ToolCall).exclude(verdict="")
    return calls.none() if scope.session.verification == Verification.NONE else calls
