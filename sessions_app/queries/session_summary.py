"""The problems and the children that the Summary view shows, and whether a session has a final answer."""

from django.db.models import prefetch_related_objects

from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.db.sql.session_lists import ending_with_answer
from sessions_app.models import Event, Finding, Session
from sessions_app.queries.findings import problems
from sessions_app.queries.scope import SessionRange
from sessions_app.transcript import Status


def answered_session_ids(sessions: list[Session]) -> set[int]:
    """Return the sessions whose last reply is a final answer: no call or prompt follows it, and its turn completed."""
    candidates = [session.pk for session in sessions if session.answer_number and session.status == Status.COMPLETED]
    return ending_with_answer(candidates)


def problems_with_events(scope: SessionRange) -> list[Finding]:
    """The problems. Errors and pending approvals have their events loaded, because those hold their text."""
    findings = problems(scope)
    kinds_with_text = (FindingKind.ERROR, FindingKind.PENDING_APPROVAL)
    prefetch_related_objects([finding for finding in findings if finding.kind in kinds_with_text], "event")
    return findings


def turn_numbers(event_ids: list[int]) -> dict[int, int]:
    """Return the number of each event's turn, by the event's id."""
    return dict(Event.objects.filter(pk__in=event_ids, turn__isnull=False).values_list("pk", "turn__number"))


def first_children(session: Session, limit: int) -> list[Session]:
    """The subagents and forks that started first."""
    return list(session.children.order_by("started_at")[:limit])


def count_children(session: Session) -> int:
    return session.children.count()
