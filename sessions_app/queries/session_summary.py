"""The prompt, the answer, the problems and the children that the Summary view shows."""

from django.db.models import Q, QuerySet, prefetch_related_objects

from sessions_app.analysis.audit.kinds import FindingKind
from sessions_app.models import Event, Finding, Session
from sessions_app.queries.events import find_event
from sessions_app.queries.findings import problems
from sessions_app.queries.scope import SessionRange
from sessions_app.transcript import Kind

# Each range adds a condition to the query, and SQLite limits their number.
MAX_UNDONE_RANGES = 100


def _prompts(scope: SessionRange) -> QuerySet[Event]:
    return scope.rows(Event).filter(kind=Kind.PROMPT)


def count_prompts(scope: SessionRange) -> int:
    return _prompts(scope).count()


def first_prompt(scope: SessionRange) -> Event | None:
    """The first prompt that the user did not take back. If all were taken back, the first of them."""
    session = scope.session
    is_undone = Q()
    for first, last in session.undone[:MAX_UNDONE_RANGES]:
        is_undone |= Q(pk__range=(session.row_id(first), session.row_id(last)))
    return _prompts(scope).exclude(is_undone).first() or _prompts(scope).first()


def last_answer(scope: SessionRange) -> Event | None:
    """The session's final answer, or the last reply in the time range if there is one. Its turn is loaded."""
    if scope.ranged:
        answer = scope.rows(Event).filter(kind=Kind.REPLY).last()
    else:
        answer = find_event(scope.session, scope.session.answer_number or 0)
    if answer:
        prefetch_related_objects([answer], "turn")
    return answer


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
