"""What needs attention in a session."""

from django.db.models import Case, Q, QuerySet, When

from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.analysis.audit.rules import Rule
from sessions_app.db.rules import all_rules
from sessions_app.models import Finding, Session
from sessions_app.queries.evidence import CLAIM_EVIDENCE
from sessions_app.queries.scope import Scope

MAX_PROBLEMS = 200
RELATED = ("call", "run__session", "run__call", *(f"claim__{name}" for name in CLAIM_EVIDENCE))


def _findings() -> QuerySet[Finding]:
    return Finding.objects.exclude(kind=FindingKind.SKIPPED_RULE).select_related(*RELATED).order_by("event_id", "pk")


def problems(scope: Scope) -> list[Finding]:
    """The gravest kinds first. The session's `problems` is their full count."""
    if not scope.session.problems:
        return []
    found = scope.within(_findings().filter(event__id__range=scope.ids), "event__time", "event__time")
    gravity = Case(*(When(kind=kind, then=rank) for rank, kind in enumerate(FindingKind)))
    return list(found.order_by(gravity, "event_id", "pk")[:MAX_PROBLEMS])


def risks_by_event(ids: tuple[int, int]) -> dict[int, list[Finding]]:
    """The findings of rules, by the id of the call or reply that they are about."""
    in_span = Q(call__id__range=ids) | Q(event__id__range=ids)
    found: dict[int, list[Finding]] = {}
    for finding in _findings().filter(in_span).exclude(rule=""):
        found.setdefault(finding.call_id or finding.event_id, []).append(finding)
    return found


def skipped_rules(session: Session) -> list[Rule]:
    """The user's rules that were too slow on this session."""
    skipped = Finding.objects.filter(event__id__range=session.all_ids, kind=FindingKind.SKIPPED_RULE)
    keys = set(skipped.values_list("rule", flat=True))
    return [rule for rule in all_rules() if rule.key in keys]
