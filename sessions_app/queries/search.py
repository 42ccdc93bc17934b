"""Search. A common term is found fastest by just reading on, and a rare one through the index."""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import QuerySet

from sessions_app.db.sqlite import index
from sessions_app.db.sqlite.index import Candidate
from sessions_app.lib.compression import unpack
from sessions_app.lib.words import searchable_text
from sessions_app.models import LAST_NUMBER, Session, ids_from, number_of, row_id
from sessions_app.queries.paging import Page, encode_cursor, newest_first
from sessions_app.queries.terms import Query
from sessions_app.transcript import Group, Kind

TIME_LIMIT = 3.0
# Reading on is paid from a credit, in events, which each hit tops up. When it is spent, the index takes over.
CREDIT, CREDIT_PER_HIT, BYTES_PER_EVENT = 40, 15, 2000
FEW_ENOUGH = 50  # candidates that are cheaper to read than to narrow further


@dataclass
class Hit:
    session: Session
    number: int
    kind: str
    group: str
    label: str
    time: int | None
    snippet: str


@dataclass
class Results(Page[Hit]):
    stopped_early: bool = False
    with_more: set[int] = field(default_factory=set)  # sessions that have more hits than `per_session`


@dataclass
class EventFilter:
    kinds: Collection[str] = ()  # kinds or colour groups
    start: int | None = None
    end: int | None = None

    def admits(self, kind: str, group: str, at: int | None) -> bool:
        if self.kinds and kind not in self.kinds and group not in self.kinds:
            return False
        if self.start is None and self.end is None:
            return True
        return at is not None and (self.start or 0) <= at <= (at if self.end is None else self.end)


def search(
    query: Query,
    sessions: QuerySet[Session],
    only: EventFilter,
    cursor: str | None = None,
    limit: int = 50,
    *,
    per_session: int | None = None,
    inherited: bool = False,
) -> Results:
    """Newest session first. Without `inherited`, what a fork copied is found in its parent alone."""
    results = Results([])
    if not query.terms:
        return results
    sessions, after_session, after_event = newest_first(sessions, cursor)
    if only.end is not None:
        sessions = sessions.filter(started_at__lte=only.end)
    places = list(sessions.values_list("pk", "started_at", "own_from", "parent", "name"))
    finder, deadline = _Finder(query, [place[0] for place in places]), time.monotonic() + TIME_LIMIT
    found: list[tuple[int, Candidate, str]] = []

    def finished(stop_at: tuple[int, int, int] | None) -> Results:
        by_id = Session.objects.in_bulk({pk for pk, _, _ in found})
        results.items = [
            Hit(by_id[pk], number_of(event.id), event.kind, event.group, event.label, event.time, snippet)
            for pk, event, snippet in found
        ]
        results.next_cursor = encode_cursor(*stop_at) if stop_at else None
        return results

    for pk, started, own_from, parent, name in places:
        hits_here, resumed = 0, pk == after_session
        first = max(own_from if parent and not inherited else 1, after_event + 1 if resumed else 1)
        named = name and not (resumed and after_event >= 0)
        for event in finder.events(pk, first, name if named else ""):
            text = ""
            if only.admits(event.kind, event.group, event.time):
                text = searchable_text(event.kind, event.label, unpack(event.body))
            if query.matches(text):
                if hits_here == per_session:
                    results.with_more.add(pk)
                    break
                # A page of groups ends between sessions.
                if len(found) >= limit and not (per_session and hits_here):
                    return finished((started, pk, number_of(event.id) - 1))
                found.append((pk, event, query.snippet(text)))
                finder.credit += CREDIT_PER_HIT
                hits_here += 1
            if time.monotonic() > deadline:
                results.stopped_early = True
                return finished((started, pk, number_of(event.id)))
    return finished(None)


class _Finder:
    def __init__(self, query: Query, session_ids: list[int]) -> None:
        self.words = {word for term in query.terms for word in term.index_words()}
        self.bounds = row_id(min(session_ids, default=0), 0), row_id(max(session_ids, default=0), LAST_NUMBER)
        self.credit: float = CREDIT

    def events(self, session_id: int, first_number: int, name: str) -> Iterator[Candidate]:
        """Those of a session that may match. The name that the user gave it counts as event 0."""
        first, last = ids_from(session_id, first_number)
        if name:
            yield Candidate(row_id(session_id, 0), Kind.TITLE, Group.SESSION, None, "", name.encode())
        if self.reads_on:
            for event in index.searchable_events(first, last):
                self.credit -= 1 + len(event.body) / BYTES_PER_EVENT
                if not self.reads_on:
                    first, self.credit = event.id, float("-inf")
                    break
                yield event
            else:
                return
        if among := self.proposed[bisect_left(self.proposed, first) : bisect_right(self.proposed, last)]:
            yield from index.searchable_events(first, last, among)

    @property
    def reads_on(self) -> bool:
        return self.credit > 0 or not self.words

    @cached_property
    def proposed(self) -> list[int]:
        ids: set[int] | None = None
        # Whole words need no look-up, and long fragments are the rarest.
        for word in sorted(self.words, key=lambda word: ("*" in word, -len(word.strip("*")))):
            if ids is not None and len(ids) <= FEW_ENOUGH:
                break
            holders = index.events_with_any(index.words_matching(word) if "*" in word else [word], *self.bounds)
            ids = holders if ids is None else ids & holders
        return sorted(ids or ())
