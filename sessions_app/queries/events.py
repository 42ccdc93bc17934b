"""A session's events and tool calls, with their text."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Q, QuerySet

from sessions_app.lib.compression import unpack_text
from sessions_app.lib.json_values import parse_or_none
from sessions_app.models import Event, Session, ToolCall
from sessions_app.queries.paging import Page, load_page
from sessions_app.queries.search import EventFilter, Search
from sessions_app.queries.terms import SearchQuery


def text_of(event: Event) -> str:
    return unpack_text(event.body)


def texts_by_id(event_ids: Iterable[int | None]) -> dict[int | None, str]:
    """Return the text of each event by its row id. None among the ids is ignored."""
    bodies = Event.objects.filter(pk__in=set(event_ids) - {None}).values_list("pk", "body")
    return {pk: unpack_text(body) for pk, body in bodies}


def calls_by_id(call_ids: Iterable[int]) -> dict[int, ToolCall]:
    return ToolCall.objects.in_bulk(set(call_ids))


def find_event(session: Session, number: int) -> Event | None:
    """Return the session's event with this number, counted from 1."""
    if not 0 < number <= session.event_count:
        return None
    return Event.objects.filter(pk=session.row_id(number)).first()


def list_events(
    session: Session, condition: Q, event_filter: EventFilter, query: SearchQuery, cursor: str | None, limit: int
) -> Page[Event]:
    """Return a page of the events that pass the condition, the filter and the query.

    The filter's `kinds` must be colour groups here. Events that a fork inherited are included.
    """
    events = Event.objects.filter(pk__range=session.all_ids).filter(condition)
    if event_filter.start is not None:
        events = events.filter(time__gte=event_filter.start)
    if event_filter.end is not None:
        events = events.filter(time__lte=event_filter.end)
    if event_filter.kinds:
        events = events.filter(group__in=event_filter.kinds)
    if query.terms:
        return _search_among(session, events, event_filter, query, cursor, limit)
    return load_page(events, cursor, limit)


def _search_among(
    session: Session,
    events: QuerySet[Event],
    event_filter: EventFilter,
    query: SearchQuery,
    cursor: str | None,
    limit: int,
) -> Page[Event]:
    """Return a page of the search hits that are among `events`. Other hits are dropped, so it may search again."""
    this_session = Session.objects.filter(pk=session.pk)
    page = Page[Event]([], cursor)
    while True:
        hits = Search(query, this_session, event_filter, inherited=True).page(page.next_cursor, limit - len(page.items))
        page.items += events.filter(pk__in=[session.row_id(hit.number) for hit in hits.items]).order_by("pk")
        page.next_cursor = hits.next_cursor
        if len(page.items) == limit or hits.stopped_early or not hits.next_cursor:
            return page


@dataclass
class FullCall:
    """A tool call with its arguments, its whole output, and the calls that its code made."""

    call: ToolCall
    arguments: Any
    output: str | None
    nested: list["FullCall"]


def load_full_calls(calls: list[ToolCall], nested: Iterable[ToolCall] = ()) -> list[FullCall]:
    """Load the arguments and output of each call, and put each nested call inside its parent."""
    all_calls = [*calls, *nested]
    bodies = texts_by_id(pk for call in all_calls for pk in (call.pk, call.result_id))
    by_id = {
        call.pk: FullCall(call, parse_or_none(bodies[call.pk]), bodies.get(call.result_id), []) for call in all_calls
    }
    for call in all_calls:
        if call.parent_id in by_id:
            by_id[call.parent_id].nested.append(by_id[call.pk])
    return [by_id[call.pk] for call in calls]


def list_calls(session: Session, cursor: str | None, limit: int) -> Page[FullCall]:
    """Return a page of the calls that the model made, each with its nested calls."""
    page = load_page(ToolCall.own(session).filter(parent=None), cursor, limit)
    nested = ToolCall.own(session).filter(parent__in=page.items) if page.items else ()
    return Page(load_full_calls(page.items, nested), page.next_cursor)
