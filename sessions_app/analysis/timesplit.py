"""Where the time went. Overlapping spans count once, so the parts never add up to more than the whole."""

from collections.abc import Iterable

from sessions_app.transcript import Part, Span

PRIORITY = list(Part)


def split_time(spans: Iterable[Span], start: int, end: int) -> dict[Part, int]:
    """Milliseconds of each part between `start` and `end`. A span without an end runs to `end`."""
    edges = []
    for span in spans:
        if span.start is not None:
            opens, closes = max(span.start, start), min(span.end or end, end)
            if opens < closes:
                rank = PRIORITY.index(span.part)
                edges += [(opens, rank, 1), (closes, rank, -1)]
    spent, depths, last = [0] * len(PRIORITY), [0] * len(PRIORITY), start
    for time, rank, change in sorted(edges):
        for winner, depth in enumerate(depths):
            if depth:
                spent[winner] += time - last
                break
        depths[rank] += change
        last = time
    return dict(zip(PRIORITY, spent, strict=True))
