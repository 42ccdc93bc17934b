"""A session's events, calls and prompts, with their text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from sessions_app.lib.compression import unpack
from sessions_app.lib.json_values import parse_or_none
from sessions_app.models import Event, Session, ToolCall, number_of
from sessions_app.queries.paging import Page, encode_cursor, newest_first, page_of
from sessions_app.queries.search import EventFilter, search
from sessions_app.queries.terms import Query
from sessions_app.transcript import Kind


def text_of(event: Event) -> str:
    return unpack(event.body)


def texts(ids: Iterable[int | None]) -> dict[int | None, str]:
    return {pk: unpack(body) for pk, body in Event.objects.filter(pk__in=set(ids) - {None}).values_list("pk", "body")}


def event_at(session: Session, number: int) -> Event | None:
    return Event.objects.filter(pk=session.row_id(number)).first() if 0 < number <= session.event_count else None


def within(events: QuerySet[Event], start: int | None, end: int | None) -> QuerySet[Event]:
    bounds = {"time__gte": start, "time__lte": end}
    return events.filter(**{name: value for name, value in bounds.items() if value is not None})


def list_events(
    session: Session, wanted: Q, only: EventFilter, query: Query, cursor: str | None, limit: int
) -> Page[Event]:
    events = within(Event.objects.filter(pk__range=session.all_ids).filter(wanted), only.start, only.end)
    if only.kinds:
        events = events.filter(group__in=only.kinds)
    if not query.terms:
        return page_of(events, cursor, limit)
    page = Page[Event]([], cursor)
    while True:
        this = Session.objects.filter(pk=session.pk)
        hits = search(query, this, only, page.next_cursor, limit - len(page.items), inherited=True)
        page.items += events.filter(pk__in=[session.row_id(hit.number) for hit in hits.items]).order_by("pk")
        page.next_cursor = hits.next_cursor
        if len(page.items) == limit or hits.stopped_early or not hits.next_cursor:
            return page


@dataclass
class FullCall:
    call: ToolCall
    arguments: Any
    output: str | None
    nested: list["FullCall"]


def full_calls(calls: list[ToolCall], nested: Iterable[ToolCall] = ()) -> list[FullCall]:
    everything = [*calls, *nested]
    bodies = texts(pk for call in everything for pk in (call.pk, call.result_id))
    full = {
        call.pk: FullCall(call, parse_or_none(bodies[call.pk]), bodies.get(call.result_id), []) for call in everything
    }
    for call in everything:
        if call.parent_id in full:
            full[call.parent_id].nested.append(full[call.pk])
    return [full[call.pk] for call in calls]


def list_calls(session: Session, cursor: str | None, limit: int) -> Page[FullCall]:
    """The calls that the model made. Those that their code made lie inside them."""
    page = page_of(ToolCall.own(session).filter(parent=None), cursor, limit)
    nested = ToolCall.own(session).filter(parent__in=page.items) if page.items else ()
    return Page(full_calls(page.items, nested), page.next_cursor)


def list_prompts(sessions: QuerySet[Session], cursor: str | None, limit: int) -> Page[tuple[Session, Event]]:
    """Every typed prompt: newest session first, and in order within each."""
    sessions, after_session, after_event = newest_first(sessions, cursor)
    found: list[tuple[Session, Event]] = []
    for session in sessions.filter(turns__gt=0).iterator(50):
        after = session.row_id(after_event if session.pk == after_session else 0)
        prompts = Event.own(session).filter(kind=Kind.PROMPT, pk__gt=after)
        found += [(session, event) for event in prompts[: limit + 1 - len(found)]]
        if len(found) > limit:
            session, event = found[limit - 1]
            return Page(found[:limit], encode_cursor(session.started_at, session.pk, number_of(event.pk)))
    return Page(found)
