"""What went wrong in a session, the gravest first."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Min, QuerySet

from sessions_app.models import Approval, Event, Session, ToolCall, Turn, number_of
from sessions_app.queries.events import text_of, texts
from sessions_app.queries.scope import Scope
from sessions_app.transcript import FAILURES, CallStatus, Kind, Outcome

MOST_OF_A_SORT = 4


@dataclass
class Problem:
    sort: str  # error, denied, pending, call, retry or notice
    event: int
    text: str
    call: ToolCall | None = None
    count: int = 1


def problems(scope: Scope) -> list[Problem]:
    events = scope.rows(Event)
    errors = events.filter(kind=Kind.ERROR).reverse()[:MOST_OF_A_SORT]
    found = [Problem("error", error.event_number, text_of(error)) for error in errors]

    approvals = scope.rows(Approval).filter(outcome__in=(Outcome.DENIED, Outcome.PENDING))
    for approval in approvals.select_related("call").reverse()[:MOST_OF_A_SORT]:
        # A refusal is met at its call everywhere, so that stepping through problems finds its row.
        place = approval.call if approval.call and approval.outcome == Outcome.DENIED else approval
        found.append(Problem(approval.outcome, place.event_number, approval.reason or approval.tool, approval.call))

    told = [problem.call.pk for problem in found if problem.call]
    failed = scope.rows(ToolCall).filter(status__in=FAILURES).exclude(pk__in=told)
    alike = failed.values_list("name", "status", "preview").annotate(times=Count("pk"), first=Min("pk"))
    counts = {first: times for *_, times, first in alike.order_by("-times", "first")[:MOST_OF_A_SORT]}
    for call in ToolCall.objects.filter(pk__in=counts).order_by("pk"):
        sort = "denied" if call.status == CallStatus.REJECTED else "call"
        found.append(Problem(sort, call.event_number, call.preview, call, counts[call.pk]))

    retries = events.filter(kind=Kind.RETRY).values_list("label").annotate(times=Count("pk"), first=Min("pk"))
    counts = {first: times for _, times, first in retries.order_by("first")[:MOST_OF_A_SORT]}
    messages = texts(counts)
    return found + [Problem("retry", number_of(pk), messages[pk], count=times) for pk, times in counts.items()]


def neighbour(session: Session, target: str, number: int, *, forwards: bool) -> int | None:
    """The next or previous problem or turn from an event."""
    lists: list[QuerySet[Any, int]]
    if target == "turn":
        lists = [Turn.own(session).values_list("pk", flat=True)]
    else:
        lists = [
            Event.own(session).filter(kind__in=(Kind.ERROR, Kind.RETRY, Kind.NOTICE)).values_list("pk", flat=True),
            ToolCall.own(session).filter(status__in=FAILURES).values_list("pk", flat=True),
            Approval.own(session).filter(outcome=Outcome.PENDING).values_list("pk", flat=True),
        ]
    here, (first, last) = session.row_id(number), session.own_ids
    after, before = (here + 1, last), (first, here - 1)
    nearest = [
        ids.filter(pk__range=after).first() if forwards else ids.filter(pk__range=before).last() for ids in lists
    ]
    found = [pk for pk in nearest if pk]
    return number_of(min(found) if forwards else max(found)) if found else None
