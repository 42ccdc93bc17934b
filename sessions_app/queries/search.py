"""Search the text of events.

A common term is found fastest by scanning the events in order, and a rare one through the index. A search therefore
starts by scanning, and switches to the index when scanning gives too few hits.
"""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet

from sessions_app.analysis.search_words import searchable_text
from sessions_app.db.sqlite import index
from sessions_app.db.sqlite.index import Candidate
from sessions_app.lib.compression import unpack_text
from sessions_app.models import MAX_EVENT_NUMBER, Session, event_number_of, id_range_from, row_id
from sessions_app.queries.paging import EventCursor, Page, encode_cursor, sessions_from_cursor
from sessions_app.queries.terms import SearchQuery
from sessions_app.transcript import Group, Kind

TIME_LIMIT_SECONDS = 3.0
# The scan has a budget, counted in events. Each hit adds to it, and the index takes over when it is used up.
SCAN_BUDGET = 40
SCAN_BUDGET_PER_HIT = 15
BYTES_PER_BUDGET_UNIT = 2000  # a large event costs more to scan
# With this few candidates, reading them is cheaper than looking up more words in the index.
FEW_CANDIDATES = 50


@dataclass
class Hit:
    session: Session
    number: int  # of the event; 0 stands for the name that the user gave the session
    kind: str
    group: str
    label: str
    time: int | None
    snippet: str


@dataclass
class SearchResults(Page[Hit]):
    stopped_early: bool = False  # the time limit was reached
    with_more: set[int] = field(default_factory=set)  # the ids of sessions that have more hits than `per_session`


@dataclass
class EventFilter:
    """Limits a search to some kinds of event and to a time range."""

    kinds: Collection[str] = ()  # kinds or colour groups
    start: int | None = None
    end: int | None = None

    def accepts(self, event: Candidate) -> bool:
        if self.kinds and event.kind not in self.kinds and event.group not in self.kinds:
            return False
        if self.start is None and self.end is None:
            return True
        if event.time is None or event.time < (self.start or 0):
            return False
        return self.end is None or event.time <= self.end


class _Match(NamedTuple):
    session_id: int
    event: Candidate
    snippet: str


def search(
    query: SearchQuery,
    sessions: QuerySet[Session],
    event_filter: EventFilter,
    cursor: str | None = None,
    limit: int = 50,
    *,
    per_session: int | None = None,
    inherited: bool = False,
) -> SearchResults:
    """Return a page of the events that match the query, the newest session first.

    `per_session` limits the hits in each session. Without `inherited`, what a fork copied is found only in its parent.
    """
    results = SearchResults([])
    if not query.terms:
        return results
    sessions, last = sessions_from_cursor(sessions, cursor)
    if event_filter.end is not None:
        sessions = sessions.filter(started_at__lte=event_filter.end)
    session_rows = list(sessions.values_list("pk", "started_at", "own_from", "parent", "name"))
    finder = _CandidateFinder(query, [row[0] for row in session_rows])
    deadline = time.monotonic() + TIME_LIMIT_SECONDS
    matches: list[_Match] = []

    def finish(stopped_at: EventCursor | None) -> SearchResults:
        results.items = _load_hits(matches)
        results.next_cursor = encode_cursor(*stopped_at) if stopped_at else None
        return results

    for session_id, started_at, own_from, parent_id, name in session_rows:
        first_number = own_from if parent_id and not inherited else 1
        # The name counts as event 0, so a cursor at -1 has not passed it yet.
        is_partly_searched = session_id == last.session_id and last.event_number >= 0
        if is_partly_searched:
            first_number = max(first_number, last.event_number + 1)
        session_hits = 0
        for event in finder.candidates(session_id, first_number, "" if is_partly_searched else name):
            text = (
                searchable_text(event.kind, event.label, unpack_text(event.body)) if event_filter.accepts(event) else ""
            )
            if query.matches(text):
                if session_hits == per_session:
                    results.with_more.add(session_id)
                    break
                # When hits are grouped by session, a page ends only between two sessions.
                is_inside_group = per_session and session_hits
                if len(matches) >= limit and not is_inside_group:
                    return finish(EventCursor(started_at, session_id, event_number_of(event.id) - 1))
                matches.append(_Match(session_id, event, query.snippet(text)))
                finder.scan_budget += SCAN_BUDGET_PER_HIT
                session_hits += 1
            if time.monotonic() > deadline:
                results.stopped_early = True
                return finish(EventCursor(started_at, session_id, event_number_of(event.id)))
    return finish(None)


def _load_hits(matches: list[_Match]) -> list[Hit]:
    sessions = Session.objects.in_bulk({match.session_id for match in matches})
    return [
        Hit(sessions[session_id], event_number_of(event.id), event.kind, event.group, event.label, event.time, snippet)
        for session_id, event, snippet in matches
    ]


class _CandidateFinder:
    """Finds the events that may match a query, first by scanning and then through the index."""

    def __init__(self, query: SearchQuery, session_ids: list[int]) -> None:
        self.words = {word for term in query.terms for word in term.index_words()}
        self.id_range = row_id(min(session_ids, default=0), 0), row_id(max(session_ids, default=0), MAX_EVENT_NUMBER)
        self.scan_budget: float = SCAN_BUDGET

    def candidates(self, session_id: int, first_number: int, name: str) -> Iterator[Candidate]:
        """Yield a session's events that may match, in order. The name that the user gave it comes first, as event 0."""
        first_id, last_id = id_range_from(session_id, first_number)
        if name:
            yield Candidate(row_id(session_id, 0), Kind.TITLE, Group.SESSION, None, "", name.encode())
        if self.should_scan:
            for event in index.searchable_events(first_id, last_id):
                self.scan_budget -= 1 + len(event.body) / BYTES_PER_BUDGET_UNIT
                if not self.should_scan:
                    first_id = event.id
                    self.scan_budget = float("-inf")  # later hits must not start the scan again
                    break
                yield event
            else:
                return
        ids = self.ids_from_index
        ids_in_session = ids[bisect_left(ids, first_id) : bisect_right(ids, last_id)]
        if ids_in_session:
            yield from index.searchable_events(first_id, last_id, ids_in_session)

    @property
    def should_scan(self) -> bool:
        """Whether to go on scanning. A query without words, such as `=>`, cannot use the index."""
        return self.scan_budget > 0 or not self.words

    @cached_property
    def ids_from_index(self) -> list[int]:
        """The sorted ids of the events that may match according to the index, in all searched sessions."""
        ids: set[int] | None = None
        # Whole words come first because they are fastest. Long fragments come next because they are the rarest.
        for word in sorted(self.words, key=lambda word: ("*" in word, -len(word.strip("*")))):
            if ids is not None and len(ids) <= FEW_CANDIDATES:
                break
            whole_words = index.words_matching(word) if "*" in word else [word]
            ids_with_word = index.events_with_any(whole_words, *self.id_range)
            ids = ids_with_word if ids is None else ids & ids_with_word
        return sorted(ids or ())
