"""The problems and the children that the Summary view shows."""

from django.db.models import prefetch_related_objects

from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.models import Finding, Session
from sessions_app.queries.findings import problems
from sessions_app.queries.scope import SessionRange


def problems_with_events(scope: SessionRange) -> list[Finding]:
    """The problems. Errors and pending approvals have their events loaded, because those hold their text."""
    findings = problems(scope)
    kinds_with_text = (FindingKind.ERROR, FindingKind.PENDING_APPROVAL)
    prefetch_related_objects([finding for finding in findings if finding.kind in kinds_with_text], "event")
    return findings


def first_children(session: Session, limit: int) -> list[Session]:
    """The subagents and forks that started first."""
    return list(session.children.order_by("started_at")[:limit])


def count_children(session: Session) -> int:
    return session.children.count()
