"""Reads that cover a whole session, for exports."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from django.db.models import Count, F, Max, Q, QuerySet, Sum
from django.db.models.functions import Greatest

from sessions_app.analysis.masking.fields import TRUNCATED_KINDS
from sessions_app.analysis.masking.masker import Masker
from sessions_app.db.masking import masked_body
from sessions_app.models import DerivedRow, Event, Session, ToolCall
from sessions_app.queries.tokens import all_subagents
from sessions_app.transcript import FAILED_STATUSES, Kind

BATCH_SIZE = 200


def in_batches(rows: QuerySet[DerivedRow]) -> Iterator[list[DerivedRow]]:
    """Yield the rows in short lists, so that a long session is never in memory at once."""
    remaining = rows.iterator(BATCH_SIZE)
    while batch := list(islice(remaining, BATCH_SIZE)):
        yield batch


def all_events(session: Session) -> QuerySet[Event]:
    """Return the session's events in order, including those that a fork inherited."""
    return Event.objects.filter(pk__range=session.all_ids).order_by("pk")


def build_masker(session: Session) -> Masker:
    """Return a masker that knows the secrets in the session's full texts.

    Previews and titles are cut from those texts, and a secret that is cut in two cannot be recognised by itself.
    """
    masker = Masker()
    event_lists = [all_events(session).exclude(kind__in=TRUNCATED_KINDS).exclude(body=b"")]
    # An export shows the titles of related sessions, and a title may be cut from the first prompt.
    relatives = {*all_subagents(session), *session.children.all(), session.parent or session} - {session}
    for relative in relatives:
        event_lists.append(Event.own(relative).filter(kind=Kind.PROMPT)[:1])
    # The audit shows the commands and claims of subagents too, without quotes or cut short.
    for subagent in all_subagents(session):
        event_lists.append(Event.own(subagent).filter(kind__in=(Kind.CALL, Kind.REPLY)).exclude(body=b""))
    for events in event_lists:
        for kind, body in events.values_list("kind", "body").iterator(BATCH_SIZE):
            masked_body(masker, kind, body)
    return masker


class ToolTotal(NamedTuple):
    name: str
    calls: int
    failed: int
    total_ms: int | None
    longest_ms: int | None


def tool_totals(session: Session) -> list[ToolTotal]:
    """Return the totals for each tool, the most used first. Times leave out the wait for approval."""
    run_time = Greatest(F("ended_at") - F("started_at") - F("wait_ms"), 0)
    by_name = ToolCall.own(session).filter(parent=None).values_list("name")
    totals = by_name.annotate(
        calls=Count("pk"),
        failures=Count("pk", filter=Q(status__in=FAILED_STATUSES)),
        total=Sum(run_time),
        longest=Max(run_time),
    )
    return [ToolTotal(*row) for row in totals.order_by("-calls", "name")]
