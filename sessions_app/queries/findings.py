"""Read the stored findings: the problems in a session that need the user's attention."""

from django.db.models import Case, Q, QuerySet, When

from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.analysis.audit.rules import Rule
from sessions_app.db.rules import all_rules
from sessions_app.models import Finding, Session
from sessions_app.queries.evidence import CLAIM_RELATIONS
from sessions_app.queries.scope import SessionRange
from sessions_app.transcript import CallStatus

MAX_PROBLEMS = 200
# The related rows that are shown with a finding.
FINDING_RELATIONS = ("call", "run__session", "run__call", *(f"claim__{name}" for name in CLAIM_RELATIONS))


def _shown_findings() -> QuerySet[Finding]:
    findings = Finding.objects.exclude(kind=FindingKind.SKIPPED_RULE)
    return findings.select_related(*FINDING_RELATIONS).order_by("event_id", "pk")


def open_problems(id_range: tuple[int, int]) -> QuerySet[Finding]:
    """A declined command, or a failure that was put right, can be a risk in the Audit view but is no problem."""
    findings = _shown_findings().filter(event__id__range=id_range)
    return findings.exclude(call__status=CallStatus.REJECTED).exclude(kind=FindingKind.FIXED_FAILURE)


def problem_event_ids(id_range: tuple[int, int]) -> list[int]:
    """Return the event of each problem in the range. Damage is left out, because it is about the whole log."""
    return list(open_problems(id_range).exclude(kind=FindingKind.DAMAGE).values_list("event_id", flat=True))


def problems(scope: SessionRange) -> list[Finding]:
    """Return up to MAX_PROBLEMS findings, the most serious kinds first. `Session.problems` has the full count."""
    if not scope.session.problems:
        return []
    findings = scope.within(open_problems(scope.ids), "event__time", "event__time")
    severity = Case(*(When(kind=kind, then=rank) for rank, kind in enumerate(FindingKind)))
    return list(findings.order_by(severity, "event_id", "pk")[:MAX_PROBLEMS])


def risks_by_event(id_range: tuple[int, int]) -> dict[int, list[Finding]]:
    """Return the findings that rules made, by the id of the call or reply that they are about."""
    in_range = Q(call__id__range=id_range) | Q(event__id__range=id_range)
    by_event: dict[int, list[Finding]] = {}
    for finding in _shown_findings().filter(in_range).exclude(rule=""):
        by_event.setdefault(finding.call_id or finding.event_id, []).append(finding)
    return by_event


def skipped_rules(session: Session) -> list[Rule]:
    """Return the user's rules that were skipped because they were too slow on this session."""
    skipped = Finding.objects.filter(event__id__range=session.all_ids, kind=FindingKind.SKIPPED_RULE)
    keys = set(skipped.values_list("rule", flat=True))
    return [rule for rule in all_rules() if rule.key in keys]
