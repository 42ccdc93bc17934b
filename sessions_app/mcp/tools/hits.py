from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Annotated, Literal

from pydantic import Field

from sessions_app.analysis.search_words import searchable_text
from sessions_app.formatting.links import permanent_url
from sessions_app.mcp.budget import count_fitting, shorten
from sessions_app.mcp.tools.parameters import (
    MAX_ITEMS,
    Cursor,
    Limit,
    Project,
    Since,
    Source,
    Until,
    checked_source,
    checked_time,
)
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.events import find_event
from sessions_app.queries.filters import sessions_to_search
from sessions_app.queries.paging import EventCursor, encode_cursor
from sessions_app.queries.search import EventFilter, Hit, Search
from sessions_app.queries.secrets import SessionMasker
from sessions_app.queries.terms import SearchQuery
from sessions_app.serializers.common import iso_time
from sessions_app.transcript import Json

SearchedKind = Literal["prompt", "reply", "reasoning", "call", "result", "error"]
HITS_PER_SESSION = 3
TITLE_TOKENS = 30
WORD_MARGIN = 200  # a snippet's first and last word are whole within this many more characters


def search(
    query: Annotated[
        str, Field(description="Literal words that must all be in one event. Double quotes make a phrase. No regex.")
    ],
    kinds: Annotated[
        tuple[SearchedKind, ...], Field(description="Only these kinds. A result is a tool's output.")
    ] = (),
    session_id: Annotated[str, Field(description="Only this session, with all of its hits.")] = "",
    project: Project = "",
    source: Source = "",
    since: Since = "",
    until: Until = "",
    limit: Limit = 10,
    cursor: Cursor = "",
) -> Json:
    """Search the text of all past sessions: prompts, replies, reasoning, commands and tool output, in any language.

    Use it to recall where something was discussed, decided or run. Two or three distinctive words work best.
    Returns snippets, newest session first and up to 3 from each, with the session_id and event for read_events.
    For an error that you have just met, try find_fix first.
    """
    terms = SearchQuery(query)
    if not terms.terms:
        raise BadRequestError("The query is empty.")
    sessions = sessions_to_search(session_id, checked_source(source), project, None)
    event_filter = EventFilter(kinds, checked_time(since), checked_time(until, is_end=True))
    finder = _MaskedSearch(Search(terms, sessions, event_filter, inherited=bool(session_id)))
    limit = min(limit, MAX_ITEMS)
    found = list(islice(finder.hits(cursor, limit + 1, None if session_id else HITS_PER_SESSION), limit + 1))
    shown = found[: count_fitting([item for _, item in found[:limit]])]
    answer: Json = {"items": [item for _, item in shown]}
    if len(found) > len(shown):
        last = shown[-1][0]
        answer["next_cursor"] = encode_cursor(*EventCursor(last.session.started_at, last.session.pk, last.number))
    elif finder.unfinished_cursor:
        answer |= {"next_cursor": finder.unfinished_cursor, "message": "The time ran out. The cursor goes on."}
    elif not shown:
        answer["message"] = "Nothing matches. Try fewer or other words."
    return answer


class _MaskedSearch:
    """Keeps only the hits that still match when secrets are masked, so that nobody can guess one letter by letter."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.masker_of = cache(SessionMasker)
        self.unfinished_cursor: str | None = None

    def hits(self, cursor: str | None, page_size: int, per_session: int | None) -> Iterator[tuple[Hit, Json]]:
        while True:
            page = self.search.page(cursor, page_size, per_session=per_session)
            for hit in page.items:
                if snippet := self._masked_snippet(hit):
                    yield hit, self._describe(hit, snippet)
            cursor = page.next_cursor
            if page.stopped_early:
                self.unfinished_cursor = cursor
            if page.stopped_early or not cursor:
                return

    def _masked_snippet(self, hit: Hit) -> str | None:
        query = self.search.query
        masker = self.masker_of(hit.session)
        event = find_event(hit.session, hit.number)
        text = searchable_text(event.kind, event.label, masker.event_text(event)) if event else hit.session.name
        # Masking one match can move the snippet to the next, whose words then need to be looked up too.
        previous_text = None
        while text != previous_text and query.matches(text):
            previous_text = text
            for term in query.terms:
                position = SearchQuery(f'"{term.text}"').position_in(text)
                masker.look_up_words(text[max(position - WORD_MARGIN, 0) : position + 2 * WORD_MARGIN])
            masker.look_up_words(query.snippet(text))
            text = masker.masker.text(text)
        return query.snippet(text) if text == previous_text else None

    def _describe(self, hit: Hit, snippet: str) -> Json:
        title = shorten(self.masker_of(hit.session).cut_text(hit.session.shown_title), TITLE_TOKENS)
        return {
            "session_id": hit.session.qualified_id,
            "source": hit.session.source,
            "event": hit.number,
            "kind": hit.kind,
            "time": iso_time(hit.time),
            "quoted": {"session_title": title, "snippet": snippet},
            "url": permanent_url(hit.session, hit.number),
        }
