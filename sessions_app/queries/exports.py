"""Reads that pass over a whole session, for exports."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from django.db.models import Count, F, Max, Q, QuerySet, Sum
from django.db.models.functions import Greatest

from sessions_app.analysis.masking.masker import Masker
from sessions_app.db.sqlite.masked import CUT_KINDS, masked_body
from sessions_app.models import DerivedRow, Event, Session, ToolCall
from sessions_app.queries.tokens import descendants
from sessions_app.transcript import FAILURES, Kind

BATCH = 200


def batches(rows: QuerySet[DerivedRow]) -> Iterator[list[DerivedRow]]:
    remaining = rows.iterator(BATCH)
    while batch := list(islice(remaining, BATCH)):
        yield batch


def all_events(session: Session) -> QuerySet[Event]:
    """With those that a fork inherited."""
    return Event.objects.filter(pk__range=session.all_ids).order_by("pk")


def learn_secrets(session: Session) -> Masker:
    """A masker that has seen the whole of every text whose beginning an export may show."""
    masker = Masker()
    texts = [all_events(session).exclude(kind__in=CUT_KINDS).exclude(body=b"")]
    # An export names its relatives by their titles, which are cut from their first prompts.
    for relative in {*descendants(session), *session.children.all(), session.parent or session} - {session}:
        texts.append(Event.own(relative).filter(kind=Kind.PROMPT)[:1])
    for events in texts:
        for kind, body in events.values_list("kind", "body").iterator(BATCH):
            masked_body(masker, kind, body)
    return masker


class ToolTotal(NamedTuple):
    name: str
    calls: int
    failed: int
    total_ms: int | None
    longest_ms: int | None


def tool_totals(session: Session) -> list[ToolTotal]:
    """The most used first. Times leave out the wait for approval."""
    ran = Greatest(F("ended_at") - F("started_at") - F("wait_ms"), 0)
    by_name = ToolCall.own(session).filter(parent=None).values_list("name")
    totals = by_name.annotate(
        calls=Count("pk"), failures=Count("pk", filter=Q(status__in=FAILURES)), total=Sum(ran), longest=Max(ran)
    )
    return [ToolTotal(*row) for row in totals.order_by("-calls", "name")]
