"""Failures that need no attention, and jumping from one problem or turn to the next."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Count, Min, QuerySet

from sessions_app.models import Event, Session, ToolCall, Turn, event_number_of
from sessions_app.queries.events import texts_by_id
from sessions_app.queries.findings import open_problems, problems
from sessions_app.queries.scope import SessionRange
from sessions_app.transcript import CallStatus, Kind

MAX_GROUPS = 30
MAX_NAMED_DECLINED = 2


@dataclass
class FailureGroup:
    """Failures with the same message. The event, text and call are those of the first one."""

    kind: str  # "call", "error" or "retry"
    event: int
    text: str
    count: int
    call: ToolCall | None = None


@dataclass
class MinorFailures:
    """Failures that are no problem: they were fixed later, were declined by the user, or did no harm."""

    failed_calls: int
    declined_calls: int
    errors_and_retries: int
    groups: list[FailureGroup]  # the rejected calls and the largest groups, in the order of their first failures

    @property
    def total(self) -> int:
        return self.failed_calls + self.declined_calls + self.errors_and_retries

    @property
    def first_declined(self) -> list[ToolCall]:
        """The first few different calls that were rejected."""
        calls = [group.call for group in self.groups if group.call and group.call.status == CallStatus.REJECTED]
        return calls[:MAX_NAMED_DECLINED]

    @property
    def not_listed(self) -> int:
        """The number of failures that are in none of `groups`."""
        return self.total - sum(group.count for group in self.groups)


class _EqualRows(NamedTuple):
    kind: str  # a call's status, or an event's kind
    first_id: int
    size: int


def minor_failures(scope: SessionRange, max_groups: int = MAX_GROUPS) -> MinorFailures:
    """Count and group the failed calls, errors and retries that are not listed as problems."""
    findings = open_problems(scope.ids)
    calls = scope.rows(ToolCall).filter(ToolCall.OWN_FAILURE).exclude(pk__in=findings.exclude(call=None).values("call"))
    events = scope.rows(Event).filter(kind__in=(Kind.ERROR, Kind.RETRY)).exclude(pk__in=findings.values("event"))
    call_groups = [
        *_group_equal_rows(calls.exclude(status=CallStatus.REJECTED).values_list("status", "name", "preview")),
        # Every refusal has the same message, so only the subject tells them apart.
        *_group_equal_rows(calls.filter(status=CallStatus.REJECTED).values_list("status", "name", "subject")),
    ]
    event_groups = _group_equal_rows(events.values_list("kind", "label"))
    declined_then_largest = sorted(
        [*call_groups, *event_groups], key=lambda group: (group.kind != CallStatus.REJECTED, -group.size)
    )
    return MinorFailures(
        failed_calls=sum(group.size for group in call_groups if group.kind != CallStatus.REJECTED),
        declined_calls=sum(group.size for group in call_groups if group.kind == CallStatus.REJECTED),
        errors_and_retries=sum(group.size for group in event_groups),
        groups=_describe_groups(sorted(declined_then_largest[:max_groups], key=lambda group: group.first_id)),
    )


def _group_equal_rows(rows: "QuerySet[Any, Any]") -> list[_EqualRows]:
    """Group the rows of a `values_list` by all of its columns. The first column is the group's kind."""
    grouped = rows.annotate(first_id=Min("pk"), size=Count("pk")).order_by("first_id")
    return [_EqualRows(kind, first_id, size) for kind, *_others, first_id, size in grouped]


def _describe_groups(groups: list[_EqualRows]) -> list[FailureGroup]:
    """Load the first call or the first message of each group."""
    first_ids = [group.first_id for group in groups]
    first_calls = ToolCall.objects.in_bulk(first_ids)
    messages = texts_by_id(pk for pk in first_ids if pk not in first_calls)
    described = []
    for kind, first_id, size in groups:
        if call := first_calls.get(first_id):
            described.append(FailureGroup("call", call.event_number, call.preview, size, call))
        else:
            described.append(FailureGroup(kind, event_number_of(first_id), messages[first_id], size))
    return described


def find_jump_target(session: Session, target: str, number: int, *, forwards: bool) -> int | None:
    """Return the event number of the nearest turn or problem after event `number`, or before it if not `forwards`.

    `target` is "turn" for turns. Any other value means problems.
    """
    current_id = session.row_id(number)
    first_id, last_id = session.own_ids

    def nearest_id(rows: "QuerySet[Any, Any]") -> int | None:
        ids: QuerySet[Any, int] = rows.values_list("pk", flat=True)
        if forwards:
            return ids.filter(pk__range=(current_id + 1, last_id)).first()
        return ids.filter(pk__range=(first_id, current_id - 1)).last()

    if target == "turn":
        candidates = [nearest_id(Turn.own(session))]
    else:
        candidates = [
            nearest_id(Event.own(session).filter(kind__in=(Kind.ERROR, Kind.RETRY, Kind.NOTICE))),
            nearest_id(ToolCall.own(session).filter(ToolCall.OWN_FAILURE)),
            *(finding.call_id or finding.event_id for finding in problems(SessionRange(session))),
        ]
    if forwards:
        target_id = min((pk for pk in candidates if pk and pk > current_id), default=None)
    else:
        target_id = max((pk for pk in candidates if pk and pk < current_id), default=None)
    return event_number_of(target_id) if target_id else None
