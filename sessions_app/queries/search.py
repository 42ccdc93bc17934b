"""Search the text of events.

A common term is found fastest by scanning the events in order, and a rare one through the index. A search therefore
starts by scanning, and switches to the index when scanning gives too few hits.
"""

import time
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.db.models import Q, QuerySet

from sessions_app.analysis.search_words import searchable_text
from sessions_app.db.interface import Candidate
from sessions_app.db.sql.event_kinds import ids_of_kinds
from sessions_app.db.store import index
from sessions_app.lib.compression import unpack_text
from sessions_app.models import MAX_EVENT_NUMBER, Session, event_number_of, id_range_from, row_id, session_id_of
from sessions_app.queries.paging import EventCursor, Page, decode_cursor, encode_cursor
from sessions_app.queries.ranking import ALL_HITS, Rank, Sort, ranks_of
from sessions_app.queries.terms import SearchQuery
from sessions_app.transcript import Group, Kind

TIME_LIMIT_SECONDS = 3.0
# Counting has to read every hit, so it stops at either of these limits.
MAX_COUNTED_HITS = 1000
COUNT_LIMIT_SECONDS = 0.25
# The scan has a budget, counted in events. Each hit adds to it, and the index takes over when it is used up.
SCAN_BUDGET = 40
SCAN_BUDGET_PER_HIT = 40
BYTES_PER_BUDGET_UNIT = 2000  # a large event costs more to scan
# With this few candidates, reading them is cheaper than looking up more words in the index.
FEW_CANDIDATES = 50
# A query that finds nothing in a session takes about as long as checking the kinds of this many candidates at once.
IDS_PER_EMPTY_READ = 200
# Many searches end within the newest sessions. The others are loaded later, when the index may have ruled most out.
NEWEST_SESSIONS = 30
MAX_SESSION_IDS_IN_QUERY = 100
ALL_IDS = (0, 1 << 62)


@dataclass
class Hit:
    session: Session
    number: int  # of the event; 0 stands for the name that the user gave the session
    kind: str
    group: str
    label: str
    time: int | None
    snippet: str
    rank: Rank

    @property
    def event_id(self) -> int:
        return self.session.row_id(self.number)


@dataclass
class SearchResults(Page[Hit]):
    stopped_early: bool = False  # the time limit was reached
    # The ranks and the ids of the sessions that have more hits than `per_session`.
    with_more: set[tuple[Rank, int]] = field(default_factory=set)


class Totals(NamedTuple):
    hits: int
    sessions: int
    is_complete: bool  # if not, there are at least this many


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
    rank: Rank


class _SessionRow(NamedTuple):
    started_at: int
    id: int
    first_number: int  # of the first event to search
    name: str


class Search:
    """A query over some sessions. Without `inherited`, what a fork copied is found only in its parent."""

    def __init__(
        self, query: SearchQuery, sessions: QuerySet[Session], event_filter: EventFilter, *, inherited: bool = False
    ) -> None:
        self.query = query
        self.event_filter = event_filter
        if event_filter.end is not None:
            sessions = sessions.filter(started_at__lte=event_filter.end)
        self._inherited = inherited
        newest_first = sessions.order_by("-started_at", "-pk")
        self._rows = newest_first.values_list("started_at", "pk", "own_from", "parent", "name")
        self._newest = self._load_sessions(self._rows[:NEWEST_SESSIONS]) if query.terms else []
        self._has_older = len(self._newest) == NEWEST_SESSIONS
        ids = [session.id for session in self._newest]
        newest_range = row_id(min(ids, default=0), 0), row_id(max(ids, default=0), MAX_EVENT_NUMBER)
        self.finder = _CandidateFinder(query, ALL_IDS if self._has_older else newest_range)

    def page(
        self, cursor: str | None, limit: int, sort: Sort = Sort.NEWEST, per_session: int | None = None
    ) -> SearchResults:
        """Return a page of the events that match. `per_session` limits the hits of one rank in each session."""
        ranks = ranks_of(sort, self.query)
        deadline = time.monotonic() + TIME_LIMIT_SECONDS
        results = SearchResults([])
        matches: list[_Match] = []

        def finish_after(rank: Rank, session: _SessionRow, event_number: int) -> SearchResults:
            last = EventCursor(session.started_at, session.id, event_number)
            results.next_cursor = encode_cursor(*last) if len(ranks) == 1 else encode_cursor(ranks.index(rank), *last)
            results.items = _load_hits(matches)
            return results

        for rank, session in self._left_to_search(ranks, cursor):
            session_hits = 0
            for event, text in self._check_candidates(session, rank):
                if text is not None:
                    if session_hits == per_session:
                        results.with_more.add((rank, session.id))
                        break
                    # When hits are grouped by session, a page ends only between two sessions.
                    is_inside_group = per_session and session_hits
                    if len(matches) >= limit and not is_inside_group:
                        return finish_after(rank, session, event_number_of(event.id) - 1)
                    matches.append(_Match(session.id, event, self.query.snippet(text), rank))
                    session_hits += 1
                if time.monotonic() > deadline:
                    results.stopped_early = True
                    return finish_after(rank, session, event_number_of(event.id))
        results.items = _load_hits(matches)
        return results

    def totals(self, known_hits: Collection[Hit] = ()) -> Totals:
        """Count the hits and their sessions. A count that is cut short still includes `known_hits`."""
        deadline = time.monotonic() + COUNT_LIMIT_SECONDS
        hits = {(hit.session.pk, hit.number) for hit in known_hits}

        def counted(*, is_complete: bool) -> Totals:
            return Totals(len(hits), len({session_id for session_id, _ in hits}), is_complete)

        for session in self._sessions():
            for event, text in self._check_candidates(session, ALL_HITS):
                if len(hits) >= MAX_COUNTED_HITS or time.monotonic() > deadline:
                    return counted(is_complete=False)
                if text is not None:
                    hits.add((session.id, event_number_of(event.id)))
        return counted(is_complete=True)

    def _sessions(self) -> Iterator[_SessionRow]:
        """Yield the sessions that may have hits, the newest first."""
        yield from self._newest
        if self._has_older:
            yield from self._older

    @cached_property
    def _older(self) -> list[_SessionRow]:
        rows = self._rows
        if not self.finder.should_scan:
            with_candidates = set(map(session_id_of, self.finder.ids_from_index))
            if len(with_candidates) <= MAX_SESSION_IDS_IN_QUERY:
                rows = rows.filter(Q(pk__in=with_candidates) | Q(name__gt=""))  # names are not in the index
        last = self._newest[-1]
        return [row for row in self._load_sessions(rows) if (row.started_at, row.id) < (last.started_at, last.id)]

    def _load_sessions(self, rows: Iterable[tuple[int, int, int, int | None, str]]) -> list[_SessionRow]:
        return [
            _SessionRow(started_at, session_id, own_from if parent_id and not self._inherited else 1, name)
            for started_at, session_id, own_from, parent_id, name in rows
        ]

    def _left_to_search(self, ranks: list[Rank], cursor: str | None) -> Iterator[tuple[Rank, _SessionRow]]:
        """Yield each rank with each session, from the cursor on."""
        last_rank, last = _decode_position(cursor, len(ranks)) if cursor else (-1, EventCursor())
        for rank_number, rank in enumerate(ranks):
            if rank_number >= last_rank:
                sessions = self._sessions_after(last) if rank_number == last_rank else self._sessions()
                yield from ((rank, session) for session in sessions)

    def _sessions_after(self, last: EventCursor) -> Iterator[_SessionRow]:
        """Yield the rest of the cursor's session, and then all older sessions."""
        for session in self._sessions():
            if (session.started_at, session.id) > (last.session_started_at, last.session_id):
                continue
            # The name counts as event 0, so a cursor at -1 has not passed it yet.
            if session.id == last.session_id and last.event_number >= 0:
                yield session._replace(first_number=max(session.first_number, last.event_number + 1), name="")
            else:
                yield session

    def _check_candidates(self, session: _SessionRow, rank: Rank) -> Iterator[tuple[Candidate, str | None]]:
        """Yield each candidate with its text if it is a hit, or else with None, so that the caller can stop in time."""
        for event in self.finder.candidates(session, rank.kinds):
            is_accepted = self.event_filter.accepts(event)
            text = searchable_text(event.kind, event.label, unpack_text(event.body)) if is_accepted else ""
            if rank.matches(self.query, text):
                self.finder.scan_budget += SCAN_BUDGET_PER_HIT
                yield event, text
            else:
                yield event, None


def _decode_position(cursor: str, rank_count: int) -> tuple[int, EventCursor]:
    """Return the number of the cursor's rank, and its last event. An order with one rank does not store the number."""
    if rank_count == 1:
        return 0, EventCursor(*decode_cursor(cursor, int, int, int))
    rank_number, *last = decode_cursor(cursor, int, int, int, int)
    return rank_number, EventCursor(*last)


def _load_hits(matches: list[_Match]) -> list[Hit]:
    sessions = Session.objects.in_bulk({match.session_id for match in matches})
    return [
        Hit(
            sessions[session_id],
            event_number_of(event.id),
            event.kind,
            event.group,
            event.label,
            event.time,
            snippet,
            rank,
        )
        for session_id, event, snippet, rank in matches
    ]


class _CandidateFinder:
    """Finds the events that may match a query, first by scanning and then through the index."""

    def __init__(self, query: SearchQuery, id_range: tuple[int, int]) -> None:
        self.words = {word for term in query.terms for word in term.index_words()}
        self.id_range = id_range
        self.scan_budget: float = SCAN_BUDGET
        self.empty_reads: Counter[frozenset[str]] = Counter()
        self.ids_by_kinds: dict[frozenset[str], list[int]] = {}

    def candidates(self, session: _SessionRow, kinds: Collection[str]) -> Iterator[Candidate]:
        """Yield a session's events that may match, in order. The name that the user gave it comes first, as event 0."""
        first_id, last_id = id_range_from(session.id, session.first_number)
        if session.name and Kind.TITLE in kinds:
            yield Candidate(row_id(session.id, 0), Kind.TITLE, Group.SESSION, None, "", session.name.encode())
        if self.should_scan:
            for event in index.events_of_kinds(kinds, first_id, last_id):
                self.scan_budget -= 1 + len(event.body) / BYTES_PER_BUDGET_UNIT
                if not self.should_scan:
                    first_id = event.id
                    self.scan_budget = float("-inf")  # later hits must not start the scan again
                    break
                yield event
            else:
                return
        yield from self._candidates_from_index(frozenset(kinds), first_id, last_id)

    def _candidates_from_index(self, kinds: frozenset[str], first_id: int, last_id: int) -> Iterator[Candidate]:
        """A word can be in thousands of sessions but in none of their prompts, and each would cost a query."""
        ids = self.ids_by_kinds.get(kinds, self.ids_from_index)
        ids_in_session = ids[bisect_left(ids, first_id) : bisect_right(ids, last_id)]
        if not ids_in_session:
            return
        is_empty = True
        for event in index.events_of_kinds(kinds, first_id, last_id, ids_in_session):
            is_empty = False
            yield event
        self.empty_reads[kinds] += is_empty
        if self.empty_reads[kinds] * IDS_PER_EMPTY_READ > len(ids) and kinds not in self.ids_by_kinds:
            self.ids_by_kinds[kinds] = ids_of_kinds(ids, kinds)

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
