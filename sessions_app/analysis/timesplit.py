"""Split a length of time by what it was spent on.

Overlapping spans count once, so the parts never add up to more than the whole.
"""

from collections.abc import Iterable

from sessions_app.transcript import Span, TimePart

PARTS_BY_PRIORITY = list(TimePart)


def split_time(spans: Iterable[Span], start: int, end: int) -> dict[TimePart, int]:
    """Return the milliseconds of each part between `start` and `end`. A span without an end runs to `end`."""
    changes = []  # (time, the part's priority, +1 when a span starts or -1 when it ends)
    for span in spans:
        if span.start is None:
            continue
        span_start = max(span.start, start)
        span_end = min(span.end or end, end)
        if span_start < span_end:
            priority = PARTS_BY_PRIORITY.index(span.part)
            changes += [(span_start, priority, 1), (span_end, priority, -1)]

    totals = [0] * len(PARTS_BY_PRIORITY)
    open_span_counts = [0] * len(PARTS_BY_PRIORITY)
    previous_time = start
    for time, priority, change in sorted(changes):
        # The time since the previous change goes to the first part that has an open span.
        for index, count in enumerate(open_span_counts):
            if count:
                totals[index] += time - previous_time
                break
        open_span_counts[priority] += change
        previous_time = time
    return dict(zip(PARTS_BY_PRIORITY, totals, strict=True))
