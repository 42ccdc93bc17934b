"""Find where a passage of a text is after an edit, from the old and the new text alone."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq, Levenshtein

CONTEXT_LENGTH = 32
# Text is compared by words, because the letters of unrelated English match by accident. A CJK character is a word.
WORD = re.compile(r"[0-9A-Za-z\u00c0-\u052f]+|.", re.DOTALL)
LINE = re.compile(r"[^\n]*\n|[^\n]+")
# A shorter text, such as a blank line or one word, can be the same in two places by accident.
MIN_DISTINCT_LENGTH = 8
MIN_SHARE_OF_WORDS_KEPT = 0.5
MIN_CONTEXT_SCORE = 70
MIN_MOVED_SCORE = 80
# These limits keep a rewrite of a very long document quick.
MAX_WORD_COMPARISONS = 2_000_000_000
MAX_FUZZY_QUOTE_LENGTH = 2_000
MAX_FUZZY_COMPARISONS = 50_000_000
MAX_OCCURRENCES = 5_000

Range = tuple[int, int]


class Passage(NamedTuple):
    """A quote, with the text on either side of it."""

    quote: str
    before: str
    after: str

    @classmethod
    def at(cls, text: str, start: int, end: int) -> "Passage":
        return cls(text[start:end], text[max(0, start - CONTEXT_LENGTH) : start], text[end : end + CONTEXT_LENGTH])


class Match(NamedTuple):
    """A part that is the same in both texts."""

    old_start: int
    new_start: int
    length: int

    @property
    def old_end(self) -> int:
        return self.old_start + self.length

    @property
    def new_end(self) -> int:
        return self.new_start + self.length


class TextEdit:
    """The difference between two versions of a text."""

    def __init__(self, old: str, new: str) -> None:
        self.old = old
        self.new = new
        self.matches = _matches(old, new)

    def follow(self, start: int, end: int) -> Range | None:
        """Return where a range of the old text is in the new text, or None if its text is gone."""
        passage = Passage.at(self.old, start, end)
        new_start, new_end = self._new_start(start), self._new_end(end)
        in_place = Passage.at(self.new, new_start, max(new_start, new_end))
        if in_place == passage:
            return new_start, new_end
        is_unchanged = in_place.quote == passage.quote
        is_edited = _is_edited_form(passage.quote, in_place.quote)
        # The same words may have stayed by accident, while the passage moved away with its surroundings.
        moved = self._find_exact(passage, _context_score(passage, in_place) if is_unchanged else -1)
        if moved and (not is_edited or self._is_better(passage, moved, in_place)):
            return moved
        if is_edited:
            return _without_outer_space(self.new, new_start, new_end) if not is_unchanged else (new_start, new_end)
        return self._find_similar(passage.quote)

    def find_added(self, passage: Passage) -> Range | None:
        """Return where the edit has brought in a passage that the old text did not have in its place."""
        return self._find_exact(passage, -1)

    def _new_start(self, offset: int) -> int:
        """Map the start of a range. Text that was inserted just before the range stays outside it."""
        match = self.matches[bisect_right(self.matches, offset, key=lambda match: match.old_start) - 1]
        return min(match.new_start + offset - match.old_start, match.new_end)

    def _new_end(self, offset: int) -> int:
        """Map the end of a range. Text that was inserted just after the range stays outside it."""
        match = self.matches[bisect_right(self.matches, offset - 1, key=lambda match: match.old_end)]
        return max(match.new_start + offset - match.old_start, match.new_start)

    def _is_better(self, passage: Passage, moved: Range, in_place: Passage) -> bool:
        """Return whether an exact copy elsewhere is the passage, and not the similar text in its old place."""
        is_only_copy = self.old.count(passage.quote) == self.new.count(passage.quote)
        return is_only_copy or _context_score(passage, Passage.at(self.new, *moved)) >= _context_score(
            passage, in_place
        )

    def _find_exact(self, passage: Passage, score_to_beat: float) -> Range | None:
        """Return the copy of the quote with the most similar surroundings, among those that the edit made."""
        length = len(passage.quote)
        scores = {
            start: _context_score(passage, Passage.at(self.new, start, start + length))
            for start in islice(_occurrences(self.new, passage.quote), MAX_OCCURRENCES)
            if not self._was_there_before(passage, start)
        }
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] <= score_to_beat:
            return None
        is_distinct = length >= MIN_DISTINCT_LENGTH and len(scores) == 1 and score_to_beat < 0
        return (best, best + length) if is_distinct or scores[best] >= MIN_CONTEXT_SCORE else None

    def _was_there_before(self, passage: Passage, start: int) -> bool:
        """Return whether this copy of the quote is another one, which the old text had too."""
        end = start + len(passage.quote)
        match = self.matches[bisect_right(self.matches, start, key=lambda match: match.new_start) - 1]
        if end > match.new_end:
            return False
        shift = match.old_start - match.new_start
        has_got_its_surroundings = (
            Passage.at(self.old, start + shift, end + shift) != passage == Passage.at(self.new, start, end)
        )
        return not has_got_its_surroundings

    def _find_similar(self, quote: str) -> Range | None:
        """Return where a quote is that was both moved and changed a little."""
        if not 2 * MIN_DISTINCT_LENGTH <= len(quote) <= MAX_FUZZY_QUOTE_LENGTH:
            return None
        if len(quote) * sum(end - start for start, end in self._changed_ranges) > MAX_FUZZY_COMPARISONS:
            return None
        best, best_score = None, 0.0
        for start, end in self._changed_ranges:
            found = fuzz.partial_ratio_alignment(quote, self.new[start:end], score_cutoff=MIN_MOVED_SCORE)
            if found and found.score > best_score:
                candidate = _without_outer_space(self.new, start + found.dest_start, start + found.dest_end)
                text = self.new[slice(*candidate)]
                if text not in self.old and fuzz.ratio(quote, text) >= MIN_MOVED_SCORE:
                    best, best_score = candidate, found.score
        return best

    @cached_property
    def _changed_ranges(self) -> list[Range]:
        """The parts of the new text that lie between long matches."""
        long_matches = [match for match in self.matches if match.length >= CONTEXT_LENGTH]
        starts = [0, *(match.new_end for match in long_matches)]
        ends = [*(match.new_start for match in long_matches), len(self.new)]
        return [(start, end) for start, end in zip(starts, ends, strict=True) if start < end]


def _matches(old: str, new: str) -> list[Match]:
    """Match whole lines first, which is quick, and then the words between them. Both ends have an empty match."""
    same_lines = _match_pieces(LINE.findall(old), LINE.findall(new), 0, 0)
    distinct = [match for match in same_lines if match.length >= MIN_DISTINCT_LENGTH]
    matches = [Match(0, 0, 0)]
    for match in [*distinct, Match(len(old), len(new), 0)]:
        old_start, new_start = matches[-1].old_end, matches[-1].new_end
        old_words = WORD.findall(old, old_start, match.old_start)
        new_words = WORD.findall(new, new_start, match.new_start)
        matches += [*_match_pieces(old_words, new_words, old_start, new_start), match]
    return matches


def _match_pieces(old: list[str], new: list[str], old_start: int, new_start: int) -> list[Match]:
    if len(old) * len(new) > MAX_WORD_COMPARISONS and Levenshtein.distance(old, new, score_cutoff=5000) > 5000:
        return []
    old_offsets = list(accumulate(map(len, old), initial=old_start))
    new_offsets = list(accumulate(map(len, new), initial=new_start))
    return [
        Match(old_offsets[block.a], new_offsets[block.b], old_offsets[block.a + block.size] - old_offsets[block.a])
        for block in Levenshtein.opcodes(old, new, score_hint=1000).as_matching_blocks()
        if block.size
    ]


def _is_edited_form(quote: str, text: str) -> bool:
    """Return whether `text` has kept enough of the quote's words. Insertions may have made it much longer."""
    quote_words, words = _words(quote), _words(text)
    if not quote_words:
        return quote == text
    kept = LCSseq.similarity(quote_words, words)
    # A long text has some of any quote's words by accident, so it must have nearly all of them.
    share = MIN_SHARE_OF_WORDS_KEPT if len(words) <= 3 * len(quote_words) else 0.9
    is_respelled = len(quote_words) <= 2 and fuzz.ratio(quote, text) >= MIN_MOVED_SCORE
    return kept >= share * len(quote_words) or is_respelled


def _words(text: str) -> list[str]:
    return [word for word in WORD.findall(text.casefold()) if word.isalnum()]


def _context_score(passage: Passage, other: Passage) -> float:
    """Return from 0 to 100 how alike the surroundings are. One side that is the same counts for much."""
    worse, better = sorted((fuzz.ratio(passage.before, other.before), fuzz.ratio(passage.after, other.after)))
    return 0.7 * better + 0.3 * worse


def _occurrences(text: str, quote: str) -> Iterator[int]:
    start = text.find(quote)
    while start >= 0:
        yield start
        start = text.find(quote, start + 1)


def _without_outer_space(text: str, start: int, end: int) -> Range:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())
