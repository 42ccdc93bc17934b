"""The orders of search hits.

An order is a list of ranks. A search finds all hits of one rank, the newest session first, before it starts the next
rank. So a page of the best hits needs neither a score for every hit nor a sort.
"""

from dataclasses import dataclass
from enum import StrEnum

from sessions_app.analysis.search_words import SEARCHABLE_KINDS
from sessions_app.queries.terms import SearchQuery
from sessions_app.transcript import Kind

MESSAGE_KINDS = frozenset({Kind.TITLE, Kind.PROMPT, Kind.REPLY})


class Sort(StrEnum):
    NEWEST = "newest"
    RELEVANCE = "relevance"


@dataclass(frozen=True)
class Rank:
    """The hits that are equally relevant. A field that is None does not matter for this rank."""

    has_phrase: bool | None = None
    is_message: bool | None = None

    @property
    def kinds(self) -> frozenset[Kind]:
        if self.is_message is None:
            return SEARCHABLE_KINDS
        return MESSAGE_KINDS if self.is_message else SEARCHABLE_KINDS - MESSAGE_KINDS

    def matches(self, query: SearchQuery, text: str) -> bool:
        """Return whether an event of one of this rank's kinds, with this text, is a hit of this rank."""
        return query.matches(text) and (self.has_phrase is None or self.has_phrase == query.has_phrase(text))


ALL_HITS = Rank()


def ranks_of(sort: Sort, query: SearchQuery) -> list[Rank]:
    """Return the ranks of an order, the best first."""
    if sort == Sort.NEWEST:
        return [ALL_HITS]
    phrase_choices = (True, False) if len(query.terms) > 1 else (None,)
    return [Rank(has_phrase, is_message) for has_phrase in phrase_choices for is_message in (True, False)]
