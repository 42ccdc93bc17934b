"""What the Approvals view lists: approvals, and calls that were rejected with no request in the log, as by a hook."""

from django.db.models import Q, QuerySet

from sessions_app.models import Approval, Event, Session, ToolCall
from sessions_app.queries.scope import SessionRange
from sessions_app.transcript import CallStatus, Outcome, ToolKind


def refusals_without_request(scope: SessionRange) -> QuerySet[ToolCall]:
    """A script is rejected together with its call, so only one of the two is returned."""
    asked_ids = Approval.objects.filter(pk__range=scope.ids, call__isnull=False).values("call")
    rejected = scope.rows(ToolCall).filter(status=CallStatus.REJECTED)
    script_ids = rejected.filter(parent__kind=ToolKind.OTHER).values("parent")
    was_asked = Q(pk__in=asked_ids) | Q(parent__in=asked_ids, parent__kind=ToolKind.OTHER)
    return rejected.exclude(was_asked).exclude(pk__in=script_ids)


def count_approvals(session: Session) -> int:
    """Return how many entries the Approvals view has for the whole session."""
    return session.approvals + refusals_without_request(SessionRange(session)).count()


def approval_events(scope: SessionRange, outcome: str = "") -> QuerySet[Event]:
    """Return the event of each approval or refusal, in order."""
    approvals = scope.rows(Approval).filter(outcome=outcome) if outcome else scope.rows(Approval)
    ids = approvals.order_by().values("pk")
    if outcome in ("", Outcome.DENIED):
        ids = ids.union(refusals_without_request(scope).order_by().values("pk"))
    return Event.objects.filter(pk__in=ids).only("pk").order_by("pk")


def load_approvals(events: list[Event]) -> list[Approval]:
    """Return the approval of each event. A refusal gets an unsaved one, which has the id of its call."""
    ids = [event.pk for event in events]
    approvals = Approval.objects.select_related("call").in_bulk(ids)
    for call in ToolCall.objects.filter(pk__in=ids):
        approvals[call.pk] = Approval(
            call.pk, call=call, tool=call.name, reason=call.preview, asked_at=call.started_at, outcome=Outcome.DENIED
        )
    return [approvals[pk] for pk in sorted(approvals)]
