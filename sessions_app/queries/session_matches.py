"""The events of one session that match a search, in order."""

from typing import NamedTuple

from sessions_app.queries.scope import SessionRange
from sessions_app.queries.search import EventFilter, Search
from sessions_app.queries.stored_sessions import queryset_of
from sessions_app.queries.terms import SearchQuery

MAX_MATCHES = 1000


class Matches(NamedTuple):
    event_numbers: list[int]
    is_complete: bool  # if not, the search stopped at its limit of matches or of time


def find_matches(scope: SessionRange, query: SearchQuery) -> Matches:
    in_range = EventFilter(start=scope.start, end=scope.end)
    results = Search(query, queryset_of(scope.session), in_range, inherited=True).page(None, MAX_MATCHES)
    # Number 0 stands for the name that the user gave the session, which is not an event.
    return Matches([hit.number for hit in results.items if hit.number], not results.next_cursor)
