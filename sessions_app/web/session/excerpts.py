"""Long text in parts, so that a page's size never depends on an output's."""

from typing import NamedTuple

from sessions_app.queries.terms import Query

EDGE_LINES, EDGE_SIZE = 40, 4000
PAGE_LINES, PAGE_SIZE = 400, 30_000


class Part(NamedTuple):
    """Shown text, or a gap that can be opened."""

    start: int
    end: int
    text: str | None
    lines: int = 0


def excerpt(text: str, query: Query | None = None, *, share: int = 1) -> list[Part]:
    """The first and last lines, and those around the first hit. `share` texts have the room of one."""
    size = EDGE_SIZE // share
    head, tail = _forwards(text, 0, EDGE_LINES, size), _backwards(text, len(text), EDGE_LINES, size)
    shown = [(0, head), (tail, len(text))]
    if query and query.terms and head < tail and (hit := query.highlighter.search(text)) and hit.end() > head:
        shown.insert(1, (_backwards(text, hit.start(), 4, 400), _forwards(text, hit.end(), 8, 1500)))
    merged: list[list[int]] = []
    for start, end in sorted(shown):
        if merged and start <= merged[-1][1] + 200:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    parts: list[Part] = []
    for start, end in merged:
        if parts:
            parts.append(_gap(text, parts[-1].end, start))
        parts.append(Part(start, end, text[start:end]))
    return parts


def rest_of(text: str, start: int, query: Query | None) -> list[Part]:
    """What follows a beginning that is already shown: a gap, opened around the first hit if that lies in it."""
    if start >= len(text):
        return []
    hit = query.highlighter.search(text) if query and query.terms else None
    if not hit or hit.end() <= start:
        return [_gap(text, start, len(text))]
    first, last = max(_backwards(text, hit.start(), 4, 400), start), _forwards(text, hit.end(), 8, 1500)
    parts = [_gap(text, start, first), Part(first, last, text[first:last]), _gap(text, last, len(text))]
    return [part for part in parts if part.start < part.end]


def opened(text: str, start: int, end: int) -> list[Part]:
    """The next page of a gap."""
    stop = min(_forwards(text, start, PAGE_LINES, PAGE_SIZE), end)
    return [Part(start, stop, text[start:stop]), *([_gap(text, stop, end)] if stop < min(end, len(text)) else [])]


def _gap(text: str, start: int, end: int) -> Part:
    return Part(start, end, None, text.count("\n", start, end))


def _forwards(text: str, start: int, lines: int, size: int) -> int:
    piece = text[start : start + size]
    parts = piece.split("\n", lines)
    whole = len(parts) == 1 or (len(parts) <= lines and start + size >= len(text))
    return start + len(piece) - (0 if whole else len(parts[-1]))


def _backwards(text: str, end: int, lines: int, size: int) -> int:
    piece = text[max(end - size, 0) : end]
    parts = piece.rsplit("\n", lines)
    whole = len(parts) == 1 or (len(parts) <= lines and end <= size)
    return end - len(piece) + (0 if whole else len(parts[0]) + 1)
