"""Excerpts of long texts, so that a huge output never makes a huge page."""

import re
from typing import NamedTuple

from sessions_app.queries.terms import SearchQuery


class Limit(NamedTuple):
    """An amount of text. Whichever of the two is reached first ends it."""

    lines: int
    characters: int


EDGE = Limit(40, 4000)  # shown at the start and at the end of a text
PAGE = Limit(400, 30_000)  # shown each time the user opens a gap
BEFORE_HIT = Limit(4, 400)
AFTER_HIT = Limit(8, 1500)
MAX_FILLED_GAP = 200  # a gap of up to this many characters is not worth a click, so its text is shown


class TextPiece(NamedTuple):
    """A part of a text: either shown, or a gap that the user can open."""

    start: int
    end: int
    text: str | None  # None for a gap
    line_count: int = 0  # of a gap


def excerpt(text: str, query: SearchQuery | None = None, *, shrink_by: int = 1) -> list[TextPiece]:
    """The first lines, the last lines and those around the first search hit, with gaps between them.

    `shrink_by` divides the size limit, for texts that are shown together.
    """
    edge = Limit(EDGE.lines, EDGE.characters // shrink_by)
    head_end = _move_forward(text, 0, edge)
    tail_start = _move_back(text, len(text), edge)
    ranges = [(0, head_end), (tail_start, len(text))]
    hit = _first_hit(text, query) if head_end < tail_start else None
    if hit and hit.end() > head_end:
        ranges.append(_range_around(text, hit))
    pieces: list[TextPiece] = []
    for start, end in _merge_close_ranges(ranges):
        if pieces:
            pieces.append(_gap(text, pieces[-1].end, start))
        pieces.append(_shown(text, start, end))
    return pieces


def rest_of(text: str, start: int, query: SearchQuery | None) -> list[TextPiece]:
    """The text from `start` on as a gap. If the first search hit lies there, the lines around it are shown."""
    if start >= len(text):
        return []
    hit = _first_hit(text, query)
    if not hit or hit.end() <= start:
        return [_gap(text, start, len(text))]
    shown_start, shown_end = _range_around(text, hit)
    shown_start = max(shown_start, start)
    pieces = [_gap(text, start, shown_start), _shown(text, shown_start, shown_end), _gap(text, shown_end, len(text))]
    return [piece for piece in pieces if piece.start < piece.end]


def open_gap(text: str, start: int, end: int) -> list[TextPiece]:
    """The first page of a gap, followed by a smaller gap if text remains."""
    page_end = min(_move_forward(text, start, PAGE), end)
    pieces = [_shown(text, start, page_end)]
    if page_end < min(end, len(text)):
        pieces.append(_gap(text, page_end, end))
    return pieces


def _shown(text: str, start: int, end: int) -> TextPiece:
    return TextPiece(start, end, text[start:end])


def _gap(text: str, start: int, end: int) -> TextPiece:
    return TextPiece(start, end, None, text.count("\n", start, end))


def _first_hit(text: str, query: SearchQuery | None) -> re.Match[str] | None:
    return query.highlighter.search(text) if query and query.terms else None


def _range_around(text: str, hit: re.Match[str]) -> tuple[int, int]:
    return _move_back(text, hit.start(), BEFORE_HIT), _move_forward(text, hit.end(), AFTER_HIT)


def _merge_close_ranges(ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1] + MAX_FILLED_GAP:
            previous_start, previous_end = merged[-1]
            merged[-1] = (previous_start, max(previous_end, end))
        else:
            merged.append((start, end))
    return merged


def _move_forward(text: str, start: int, limit: Limit) -> int:
    """The position that lies `limit` after `start`. It is the start of a line, unless one line exceeds the limit."""
    chunk = text[start : start + limit.characters]
    lines = chunk.split("\n", limit.lines)
    reaches_end = len(lines) <= limit.lines and start + limit.characters >= len(text)
    if len(lines) == 1 or reaches_end:
        return start + len(chunk)
    return start + len(chunk) - len(lines[-1])


def _move_back(text: str, end: int, limit: Limit) -> int:
    """The position that lies `limit` before `end`. It is the start of a line, unless one line exceeds the limit."""
    chunk = text[max(end - limit.characters, 0) : end]
    lines = chunk.rsplit("\n", limit.lines)
    reaches_start = len(lines) <= limit.lines and end <= limit.characters
    if len(lines) == 1 or reaches_start:
        return end - len(chunk)
    return end - len(chunk) + len(lines[0]) + 1
