"""Find the edited form of a quote in a stretch of text."""

import re
from difflib import Match, SequenceMatcher
from typing import NamedTuple

# Text is compared by words, because the letters of unrelated English match by accident. A CJK character is a word.
WORD = re.compile(r"[0-9A-Za-z\u00c0-\u052f]+|\S")
MIN_SHARE_KEPT = 0.4
# An insertion costs this many matched words for each of its own, up to a limit. So a common word far away does not
# widen the result, but a whole phrase on the other side of a long insertion does.
INSERTED_WORD_COST = 0.3
MAX_INSERTION_COST = 3


class SimilarText(NamedTuple):
    start: int  # of the first word that was kept
    end: int  # of the last word that was kept
    lost_head: int  # how many characters of the quote came before the first, and after the last
    lost_tail: int


def find_similar(quote: str, text: str, start: int, end: int) -> SimilarText | None:
    """Return the part of text[start:end] that has the quote's words, or None if it has too few of them."""
    quote_words = list(WORD.finditer(quote))
    words = list(WORD.finditer(text, start, end))
    matcher = SequenceMatcher(None, _spellings(quote_words), _spellings(words), autojunk=False)
    runs = _best_group(matcher.get_matching_blocks()[:-1])
    kept = _weight([word for run in runs for word in quote_words[run.a : run.a + run.size]])
    if not runs or kept < MIN_SHARE_KEPT * _weight(quote_words):
        return None
    first, last = runs[0], runs[-1]
    return SimilarText(
        words[first.b].start(),
        words[last.b + last.size - 1].end(),
        quote_words[first.a].start(),
        len(quote) - quote_words[last.a + last.size - 1].end(),
    )


def _best_group(runs: list[Match]) -> list[Match]:
    """Return the neighbouring runs of equal words that are worth most, after the cost of what is inserted between."""
    best: list[Match] = []
    group: list[Match] = []
    best_score = score = 0.0
    for run in runs:
        if group:
            inserted = (run.b - group[-1].b) - (run.a - group[-1].a)
            score -= min(max(inserted, 0) * INSERTED_WORD_COST, MAX_INSERTION_COST)
        if score <= 0:
            group, score = [], 0
        group = [*group, run]
        score += run.size
        if score > best_score:
            best, best_score = group, score
    return best


def _spellings(words: list[re.Match[str]]) -> list[str]:
    return [word[0].casefold() for word in words]


def _weight(words: list[re.Match[str]]) -> int:
    """Count the letters of each different word, so that short common words count for little."""
    return sum(len(spelling) for spelling in set(_spellings(words)) if spelling.isalnum())
