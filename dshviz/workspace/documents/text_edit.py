"""Find where a passage of a text is after an edit, from the old and the new text alone."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from dshviz.workspace.documents.similar_text import MIN_SHARE_KEPT, WORD, find_similar

CONTEXT_LENGTH = 32
WORD_OR_SPACE = re.compile(rf"{WORD.pattern}|\s")
LINE = re.compile(r"[^\n]*\n|[^\n]+")
# A shorter text, such as a blank line or one word, can be the same in two places by accident.
MIN_DISTINCT_LENGTH = 8
MIN_CONTEXT_SCORE = 70
MIN_CANDIDATE_SCORE = 70
MIN_EDITED_SCORE = 80
MAX_REPLACEMENT_GROWTH = 4
# These limits keep a rewrite of a very long document quick.
MAX_WORD_COMPARISONS = 2_000_000_000
MAX_DIFFERENCES = 5_000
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

    def within(self, start: int, end: int) -> "Match":
        skipped = max(start - self.old_start, 0)
        return Match(
            self.old_start + skipped, self.new_start + skipped, min(self.old_end, end) - self.old_start - skipped
        )


class TextEdit:
    """The difference between two versions of a text."""

    def __init__(self, old: str, new: str) -> None:
        self.old = old
        self.new = new
        self.matches = _matches(old, new)

    def follow(self, start: int, end: int) -> Range | None:
        """Return where a range of the old text is in the new text, or None if its text is gone."""
        passage = Passage.at(self.old, start, end)
        new_start = self._new_start(start)
        mapped = new_start, max(new_start, self._new_end(end))
        in_place = Passage.at(self.new, *mapped)
        if in_place == passage:
            return mapped
        if in_place.quote == passage.quote:
            # The same words may have stayed by accident, while the passage moved away with its surroundings.
            return self._find_exact(passage, self._context_score(passage, mapped)) or mapped
        edited = self._find_edited(start, end, mapped)
        moved = self._find_exact(passage)
        if moved and edited and self.old.count(passage.quote) != self.new.count(passage.quote):
            return max(moved, edited, key=lambda found: self._context_score(passage, found))
        return moved or edited or self._find_moved_and_edited(passage.quote)

    def find_added(self, passage: Passage) -> Range | None:
        """Return where the edit has brought in a passage that the old text did not have in its place."""
        return self._find_exact(passage)

    def _new_start(self, offset: int) -> int:
        """Map the start of a range. Text that was inserted just before the range stays outside it."""
        match = self.matches[bisect_right(self.matches, offset, key=lambda match: match.old_start) - 1]
        return min(match.new_start + offset - match.old_start, match.new_end)

    def _new_end(self, offset: int) -> int:
        """Map the end of a range. Text that was inserted just after the range stays outside it."""
        match = self.matches[bisect_right(self.matches, offset - 1, key=lambda match: match.old_end)]
        return max(match.new_start + offset - match.old_start, match.new_start)

    def _context_score(self, passage: Passage, found: Range) -> float:
        """Return from 0 to 100 how alike the surroundings are. One side that is the same counts for much."""
        other = Passage.at(self.new, *found)
        worse, better = sorted((fuzz.ratio(passage.before, other.before), fuzz.ratio(passage.after, other.after)))
        return 0.7 * better + 0.3 * worse

    def _find_edited(self, start: int, end: int, mapped: Range) -> Range | None:
        """Return where a range is that was edited in its place. `mapped` is right only if its ends were not."""
        quote = self.old[start:end]
        if len(quote) > MAX_FUZZY_QUOTE_LENGTH:
            kept = sum(match.length for match in self._distinct(start, end))
            return mapped if kept >= MIN_SHARE_KEPT * len(quote) else None
        # The search stops at the unchanged text on either side, which may be similar but is another passage.
        before = self._distinct(0, start)[-1:]
        after = self._distinct(end, len(self.old))[:1]
        low = max([0, mapped[0] - 2 * len(quote), *(match.new_end for match in before)])
        high = min([len(self.new), mapped[1] + 2 * len(quote), *(match.new_start for match in after)])
        if self.new.startswith(quote[-1], high) and not quote[-1].isalnum():
            high += 1  # the quote's full stop can have been matched with that of a sentence that was deleted
        found = find_similar(quote, self.new, low, high) if high - low <= 10 * MAX_FUZZY_QUOTE_LENGTH else None
        if found is None:
            is_respelled = fuzz.ratio(quote, self.new[slice(*mapped)]) >= MIN_EDITED_SCORE
            return mapped if is_respelled else None
        # Words that replaced the quote's first or last ones belong to it, if they are on the same line.
        head = self.new[mapped[0] : found.start].lstrip()
        tail = self.new[found.end : mapped[1]].rstrip()
        has_head = len(head) <= MAX_REPLACEMENT_GROWTH * found.lost_head and "\n" not in head
        has_tail = len(tail) <= MAX_REPLACEMENT_GROWTH * found.lost_tail and "\n" not in tail
        return found.start - (len(head) if has_head else 0), found.end + (len(tail) if has_tail else 0)

    def _distinct(self, start: int, end: int) -> list[Match]:
        """Return the matches within a range of the old text, cut to that range, that are no accident."""
        first = bisect_right(self.matches, start, key=lambda match: match.old_end)
        last = bisect_right(self.matches, end, key=lambda match: match.old_start)
        cut = [match.within(start, end) for match in self.matches[first:last] if match.length >= MIN_DISTINCT_LENGTH]
        return [match for match in cut if match.length >= MIN_DISTINCT_LENGTH]

    def _find_exact(self, passage: Passage, score_to_beat: float = -1) -> Range | None:
        """Return the copy of the quote with the most similar surroundings, among those that the edit made."""
        length = len(passage.quote)
        scores = {
            start: self._context_score(passage, (start, start + length))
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
        # A passage that comes back beside its copy can be matched with that copy, but brings its surroundings.
        return (
            Passage.at(self.new, start, end) != passage or Passage.at(self.old, start + shift, end + shift) == passage
        )

    def _find_moved_and_edited(self, quote: str) -> Range | None:
        if not 2 * MIN_DISTINCT_LENGTH <= len(quote) <= MAX_FUZZY_QUOTE_LENGTH:
            return None
        if len(quote) * sum(end - start for start, end in self._changed_ranges) > MAX_FUZZY_COMPARISONS:
            return None
        scores = {}
        for start, end in self._changed_ranges:
            near = fuzz.partial_ratio_alignment(quote, self.new[start:end], score_cutoff=MIN_CANDIDATE_SCORE)
            if not near:
                continue
            low, high = max(start, start + near.dest_start - len(quote)), min(end, start + near.dest_end + len(quote))
            found = find_similar(quote, self.new, low, high)
            if found and self.new[found.start : found.end] not in self.old:
                scores[found.start, found.end] = fuzz.ratio(quote, self.new[found.start : found.end])
        best = max(scores, key=scores.__getitem__, default=None)
        return best if best and scores[best] >= MIN_EDITED_SCORE else None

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
        old_words = WORD_OR_SPACE.findall(old, old_start, match.old_start)
        new_words = WORD_OR_SPACE.findall(new, new_start, match.new_start)
        matches += [*_match_pieces(old_words, new_words, old_start, new_start), match]
    return matches


def _match_pieces(old: list[str], new: list[str], old_start: int, new_start: int) -> list[Match]:
    is_long = len(old) * len(new) > MAX_WORD_COMPARISONS
    if is_long and Levenshtein.distance(old, new, score_cutoff=MAX_DIFFERENCES) > MAX_DIFFERENCES:
        return []
    old_offsets = list(accumulate(map(len, old), initial=old_start))
    new_offsets = list(accumulate(map(len, new), initial=new_start))
    return [
        Match(old_offsets[block.a], new_offsets[block.b], old_offsets[block.a + block.size] - old_offsets[block.a])
        for block in Levenshtein.opcodes(old, new, score_hint=1000).as_matching_blocks()
        if block.size
    ]


def _occurrences(text: str, quote: str) -> Iterator[int]:
    start = text.find(quote)
    while start >= 0:
        yield start
        start = text.find(quote, start + 1)
