"""Parse a search query, and match it against text. An event matches if it contains every term."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from django.db.models import Q

from sessions_app.analysis.search_words import CJK_CHARACTER, LETTER, LETTER_RUN
from sessions_app.lib.json_values import as_text
from sessions_app.queries.errors import BadRequestError

MAX_QUERY_LENGTH = 500
MIN_FRAGMENT_LENGTH = 3  # a shorter term matches only whole words
SNIPPET_CHARACTERS_BEFORE = 50
SNIPPET_LENGTH = 220

QUOTED_PHRASE = r'"([^"]*\S[^"]*)"(?!\S)'
SINGLE_WORD = r"(\S+)"
TERM = re.compile(f"{QUOTED_PHRASE}|{SINGLE_WORD}")
NEVER_MATCHES = "(?!)"


@dataclass(frozen=True)
class Term:
    """One word or one quoted phrase of a query."""

    text: str

    @cached_property
    def casefolded(self) -> str:
        return self.text.casefold()

    @cached_property
    def matches_inside_words(self) -> bool:
        """Whether the term may be part of a longer word. That is so for a longer term, and for one with CJK text."""
        return len(self.text) >= MIN_FRAGMENT_LENGTH or bool(CJK_CHARACTER.search(self.text))

    def regex_for(self, text: str) -> str:
        """Build the regular expression for this term, given as it was typed or casefolded."""
        literal = r"\s+".join(map(re.escape, text.split()))
        if self.matches_inside_words:
            return literal
        # The look-behind comes after the literal, so that the engine can jump straight to the literal.
        no_letter_before = f"(?<!{LETTER}{literal})" if LETTER_RUN.match(text[0]) else ""
        no_letter_after = f"(?!{LETTER})" if LETTER_RUN.match(text[-1]) else ""
        return literal + no_letter_before + no_letter_after

    @cached_property
    def pattern(self) -> re.Pattern[str] | None:
        """The pattern for casefolded text, or None if a plain substring test is enough."""
        if self.matches_inside_words and " " not in self.text:
            return None
        return re.compile(self.regex_for(self.casefolded))

    def is_in(self, casefolded_text: str) -> bool:
        if self.pattern:
            return bool(self.pattern.search(casefolded_text))
        return self.casefolded in casefolded_text

    def index_words(self) -> list[str]:
        """Return the index words that a matching event must have. A `*` marks an end where the word may continue."""
        text = self.casefolded
        words = []
        for match in LETTER_RUN.finditer(text):
            prefix = "*" if self.matches_inside_words and match.start() == 0 else ""
            suffix = "*" if self.matches_inside_words and match.end() == len(text) else ""
            words.append(prefix + match[0] + suffix)
        return words + CJK_CHARACTER.findall(text)


class SearchQuery:
    """The terms that a user searched for. Case is ignored, and double quotes make a phrase."""

    def __init__(self, text: str) -> None:
        typed = (phrase or word for phrase, word in TERM.findall(_validate(text)))
        single_spaced = (" ".join(term.split()) for term in typed)
        self.typed_terms = [Term(term) for term in single_spaced if term]
        self.terms = list(dict.fromkeys(self.typed_terms))

    def matches(self, text: str) -> bool:
        """Return whether the text contains every term."""
        casefolded = text.casefold()
        return all(term.is_in(casefolded) for term in self.terms)

    def has_phrase(self, text: str) -> bool:
        """Return whether the text contains the terms next to each other, in the order in which they were typed."""
        return bool(self._casefolded_phrase.search(text.casefold()))

    @cached_property
    def _casefolded_phrase(self) -> re.Pattern[str]:
        return re.compile(self._phrase_regex(casefolded=True))

    @cached_property
    def _phrase(self) -> re.Pattern[str]:
        return re.compile(self._phrase_regex(casefolded=False), re.IGNORECASE)

    def _phrase_regex(self, *, casefolded: bool) -> str:
        regexes = [term.regex_for(term.casefolded if casefolded else term.text) for term in self.typed_terms]
        # Chinese and Japanese are written without spaces between words.
        gaps = [
            r"\s*" if CJK_CHARACTER.search(before.text[-1] + after.text[0]) else r"\s+"
            for before, after in pairwise(self.typed_terms)
        ]
        return "".join(gap + regex for gap, regex in zip(["", *gaps], regexes, strict=False))

    @cached_property
    def highlighter(self) -> re.Pattern[str]:
        """A pattern that finds any of the terms in the original text."""
        longest_first = sorted(self.terms, key=lambda term: -len(term.text))
        any_term = "|".join(term.regex_for(term.text) for term in longest_first)
        return re.compile(any_term or NEVER_MATCHES, re.IGNORECASE)

    def position_in(self, text: str) -> int:
        """Return where the whole phrase appears in the text, or else the first term, or 0 if none does."""
        phrase = self._phrase.search(text) if len(self.terms) > 1 else None
        match = phrase or self.highlighter.search(text)
        return match.start() if match else 0

    def snippet(self, text: str) -> str:
        """Return one line of the text around the match, with "…" where it is cut."""
        start = max(self.position_in(text) - SNIPPET_CHARACTERS_BEFORE, 0)
        end = start + SNIPPET_LENGTH
        prefix = "…" if start > 0 else ""
        suffix = "…" if end < len(text) else ""
        return prefix + " ".join(text[start:end].split()) + suffix


def contains_q(text: str, *fields: str) -> Q:
    """Match the rows that contain the text in any of these fields, ignoring case."""
    text = _validate(text)
    # SQLite's LIKE is faster than a regular expression, but it ignores case only for ASCII letters.
    like_is_enough = all(letter.isascii() or letter.lower() == letter.upper() for letter in text)
    lookup = "icontains" if like_is_enough else "iregex"
    value = text if like_is_enough else "".join(map(_in_any_case, text))
    return Q(*((f"{field}__{lookup}", value) for field in fields), _connector=Q.OR)


def _in_any_case(letter: str) -> str:
    """Return a pattern that names both cases of a letter. A database may know them only for ASCII letters."""
    cases = sorted(form for form in {letter, letter.lower(), letter.upper()} if len(form) == 1)
    return f"[{''.join(cases)}]" if len(cases) > 1 else re.escape(letter)


def _validate(text: str) -> str:
    """Return the text in a form that the database accepts. Raise BadRequestError if it is too long."""
    if len(text) > MAX_QUERY_LENGTH:
        raise BadRequestError(f"A query may have at most {MAX_QUERY_LENGTH} characters.")
    return as_text(text)
