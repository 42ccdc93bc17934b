"""The JSON for prompts and search hits, which come from many sessions."""

from django.db.models import QuerySet
from typing_extensions import TypedDict

from sessions_app.formatting.links import permanent_url, place_url
from sessions_app.models import Event, Session
from sessions_app.queries.event_links import permanent_names
from sessions_app.queries.events import text_of
from sessions_app.queries.ranking import Sort
from sessions_app.queries.search import EventFilter, Hit, Search
from sessions_app.queries.terms import SearchQuery
from sessions_app.serializers.common import WithOwner, iso_time, owner_out
from sessions_app.serializers.long_values import MayBeCut, cut_long_values


class PromptOut(MayBeCut, WithOwner):
    session_id: str
    source: str
    event: int
    time: str | None
    text: str
    url: str


class HitOut(WithOwner):
    session_id: str
    source: str
    event: int
    kind: str
    group: str
    time: str | None
    snippet: str
    url: str


class HitList(TypedDict):
    items: list[HitOut]
    next_cursor: str | None
    stopped_early: bool


def prompt_out(session: Session, event: Event) -> PromptOut:
    item = PromptOut(
        session_id=session.key,
        source=session.source,
        **owner_out(session),  # type: ignore[typeddict-item]  # mypy expects `cut` wherever there is a **
        event=event.event_number,
        time=iso_time(event.time),
        text=text_of(event),
        url=permanent_url(session, event.event_number),
    )
    return cut_long_values(item, session, text=event.event_number)


def hit_list(
    text: str,
    sessions: QuerySet[Session],
    event_filter: EventFilter,
    cursor: str | None,
    limit: int,
    *,
    inherited: bool,
    sort: Sort = Sort.NEWEST,
) -> HitList:
    """Search the sessions for the text, and return one page of hits."""
    results = Search(SearchQuery(text), sessions, event_filter, inherited=inherited).page(cursor, limit, sort)
    names = permanent_names(hit.event_id for hit in results.items)
    items = [_hit_out(hit, place_url(hit.session, names.get(hit.event_id), q=text)) for hit in results.items]
    return HitList(items=items, next_cursor=results.next_cursor, stopped_early=results.stopped_early)


def _hit_out(hit: Hit, url: str) -> HitOut:
    return HitOut(
        session_id=hit.session.key,
        source=hit.session.source,
        **owner_out(hit.session),
        event=hit.number,
        kind=hit.kind,
        group=hit.group,
        time=iso_time(hit.time),
        snippet=hit.snippet,
        url=url,
    )
