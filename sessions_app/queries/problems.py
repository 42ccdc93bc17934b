"""Failures that need no attention, and the way from one problem to the next."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Min, QuerySet

from sessions_app.models import Event, Finding, Session, ToolCall, Turn, number_of
from sessions_app.queries.events import texts
from sessions_app.queries.findings import problems
from sessions_app.queries.scope import Scope
from sessions_app.transcript import FAILURES, CallStatus, Kind

MAX_GROUPS = 30


@dataclass
class FailureGroup:
    """Failures that are alike, shown by the first of them."""

    kind: str  # call, error or retry
    event: int
    text: str
    count: int
    call: ToolCall | None = None


@dataclass
class MinorFailures:
    """Those that were put right, were declined by the user, or did no harm."""

    failed_calls: int
    declined_calls: int
    errors_and_retries: int
    groups: list[FailureGroup]  # the largest ones, in the order in which they began

    @property
    def total(self) -> int:
        return self.failed_calls + self.declined_calls + self.errors_and_retries

    @property
    def not_listed(self) -> int:
        return self.total - sum(group.count for group in self.groups)


def minor_failures(scope: Scope) -> MinorFailures:
    findings = Finding.objects.filter(event__id__range=scope.ids)
    calls = scope.rows(ToolCall).filter(status__in=FAILURES).exclude(pk__in=findings.exclude(call=None).values("call"))
    events = scope.rows(Event).filter(kind__in=(Kind.ERROR, Kind.RETRY)).exclude(pk__in=findings.values("event"))
    alike_calls = _groups(calls.values_list("status", "name", "preview"))
    alike_events = _groups(events.values_list("kind", "label"))
    largest = sorted([*alike_calls, *alike_events], key=lambda group: -group[2])[:MAX_GROUPS]
    first_ids = [first for _, first, _ in largest]
    first_calls = ToolCall.objects.in_bulk(first_ids)
    messages = texts(pk for pk in first_ids if pk not in first_calls)
    groups = []
    for kind, first, count in sorted(largest, key=lambda group: group[1]):
        if call := first_calls.get(first):
            groups.append(FailureGroup("call", call.event_number, call.preview, count, call))
        else:
            groups.append(FailureGroup(kind, number_of(first), messages[first], count))
    return MinorFailures(
        failed_calls=sum(count for status, _, count in alike_calls if status != CallStatus.REJECTED),
        declined_calls=sum(count for status, _, count in alike_calls if status == CallStatus.REJECTED),
        errors_and_retries=sum(count for _, _, count in alike_events),
        groups=groups,
    )


def _groups(rows: "QuerySet[Any, Any]") -> list[tuple[str, int, int]]:
    """For each set of equal rows: their first value, their first id and their count."""
    return [(row[0], row[-2], row[-1]) for row in rows.annotate(first=Min("pk"), times=Count("pk")).order_by("first")]


def neighbour(session: Session, target: str, number: int, *, forwards: bool) -> int | None:
    """The next or previous problem or turn from an event."""
    lists: list[QuerySet[Any, int]]
    if target == "turn":
        lists = [Turn.own(session).values_list("pk", flat=True)]
    else:
        lists = [
            Event.own(session).filter(kind__in=(Kind.ERROR, Kind.RETRY, Kind.NOTICE)).values_list("pk", flat=True),
            ToolCall.own(session).filter(status__in=FAILURES).values_list("pk", flat=True),
        ]
    here, (first, last) = session.row_id(number), session.own_ids
    after, before = (here + 1, last), (first, here - 1)
    nearest = [
        ids.filter(pk__range=after).first() if forwards else ids.filter(pk__range=before).last() for ids in lists
    ]
    if target != "turn":
        shown_at = (finding.call_id or finding.event_id for finding in problems(Scope(session)))
        nearest += [pk for pk in shown_at if (pk > here if forwards else pk < here)]
    found = [pk for pk in nearest if pk]
    return number_of(min(found) if forwards else max(found)) if found else None
