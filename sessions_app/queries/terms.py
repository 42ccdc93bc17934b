"""A search query: literal terms, all of which an event must hold."""

import re
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q

from sessions_app.lib.json_values import as_text
from sessions_app.lib.words import CHARACTER, LETTER, RUN
from sessions_app.queries.errors import BadRequestError

MAX_QUERY = 500
TERM = re.compile(r'"([^"]*\S[^"]*)"(?!\S)|(\S+)')
SNIPPET_BEFORE, SNIPPET_LENGTH = 50, 220


@dataclass(frozen=True)
class Term:
    text: str

    @cached_property
    def folded(self) -> str:
        return self.text.casefold()

    @cached_property
    def inside_words(self) -> bool:
        return len(self.text) >= 3 or bool(CHARACTER.search(self.text))

    def expression(self, text: str) -> str:
        literal = r"\s+".join(map(re.escape, text.split()))
        if self.inside_words:
            return literal
        # The check on what precedes comes last, so that the engine can skip ahead to the literal.
        before = f"(?<!{LETTER}{literal})" if RUN.match(text[0]) else ""
        return literal + before + (f"(?!{LETTER})" if RUN.match(text[-1]) else "")

    @cached_property
    def pattern(self) -> re.Pattern[str] | None:
        """None where looking for the plain text is enough."""
        return None if self.inside_words and " " not in self.text else re.compile(self.expression(self.folded))

    def is_in(self, folded: str) -> bool:
        return bool(self.pattern.search(folded)) if self.pattern else self.folded in folded

    def index_words(self) -> list[str]:
        """Words that a matching event must have, with `*` where the word may go on."""
        text, star = self.folded, "*" if self.inside_words else ""
        runs = [star * (run.start() == 0) + run[0] + star * (run.end() == len(text)) for run in RUN.finditer(text)]
        return runs + CHARACTER.findall(text)


class Query:
    def __init__(self, text: str) -> None:
        words = (" ".join((phrase or word).split()) for phrase, word in TERM.findall(_checked(text)))
        self.terms = [Term(word) for word in dict.fromkeys(words) if word]

    def matches(self, text: str) -> bool:
        folded = text.casefold()
        return all(term.is_in(folded) for term in self.terms)

    @cached_property
    def highlighter(self) -> re.Pattern[str]:
        longest_first = sorted(self.terms, key=lambda term: -len(term.text))
        return re.compile("|".join(term.expression(term.text) for term in longest_first) or "(?!)", re.IGNORECASE)

    def position_in(self, text: str) -> int:
        found = self.highlighter.search(text)
        return found.start() if found else 0

    def snippet(self, text: str) -> str:
        start = max(self.position_in(text) - SNIPPET_BEFORE, 0)
        end = start + SNIPPET_LENGTH
        return "…" * (start > 0) + " ".join(text[start:end].split()) + "…" * (end < len(text))


def holding(text: str, *fields: str) -> Q:
    """Rows that have the text in one of these fields, in any case."""
    text = _checked(text)
    # The database's own comparison is faster, and knows the cases of ASCII alone.
    plain = all(letter.isascii() or letter.lower() == letter.upper() for letter in text)
    lookup, value = ("icontains", text) if plain else ("iregex", re.escape(text))
    return Q(*((f"{field}__{lookup}", value) for field in fields), _connector=Q.OR)


def _checked(text: str) -> str:
    if len(text) > MAX_QUERY:
        raise BadRequestError(f"A query may have at most {MAX_QUERY} characters.")
    return as_text(text)
