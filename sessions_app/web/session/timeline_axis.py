"""The timeline's horizontal axis: time with long pauses cut out."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from sessions_app.queries.spans import ActivitySpan, TurnSpan
from sessions_app.transcript import TimePart

# An idle time is cut out if it is longer than a quarter of all turns together, within these bounds.
MIN_IDLE_LIMIT_MS = 1000
MAX_IDLE_LIMIT_MS = 30_000
MIN_VISIBLE_MS = 20
LONG_WAIT_MS = 300_000
MIN_BREAK_WIDTH = 3  # pixels; narrower breaks are not drawn
MAX_BREAK_WIDTH = 24
MAX_BREAKS_SHARE = 0.15  # of the axis's width, for all breaks together


class Break(NamedTuple):
    """A period that is cut out of the axis: idle time between turns, or the middle of a long wait."""

    start: int
    end: int
    ms: int  # the length of the whole pause, including the ends of a wait that stay visible
    is_idle: bool = True
    is_estimated: bool = False


def find_breaks(turns: list[TurnSpan], waits: list[ActivitySpan]) -> list[Break]:
    """The periods to cut out, in order. `waits` must be sorted with the longest first."""
    idle_breaks = _find_idle_breaks(turns)
    return sorted(idle_breaks + _find_wait_breaks(turns, waits, idle_breaks))


def _find_idle_breaks(turns: list[TurnSpan]) -> list[Break]:
    # The limit depends on the session, because in a short one even a few idle seconds would hide the work.
    active_ms = sum(turn.end - turn.start for turn in turns)
    idle_limit_ms = min(max(active_ms / 4, MIN_IDLE_LIMIT_MS), MAX_IDLE_LIMIT_MS)
    breaks = []
    latest_end = turns[0].end
    for turn in turns[1:]:
        idle_ms = turn.start - latest_end
        if idle_ms > idle_limit_ms:
            breaks.append(Break(latest_end, turn.start, idle_ms))
        latest_end = max(latest_end, turn.end)
    return breaks


def _find_wait_breaks(turns: list[TurnSpan], waits: list[ActivitySpan], idle_breaks: list[Break]) -> list[Break]:
    """A break for each wait that would fill more than a quarter of the remaining axis.

    For a long wait a tenth is enough, because several of them would leave little room for the work.
    """
    session_end = max(turn.end for turn in turns)
    remaining_ms = session_end - turns[0].start - sum(gap.ms for gap in idle_breaks)
    long_waits: list[ActivitySpan] = []
    for wait in waits:
        already_cut: list[Break | ActivitySpan] = [*idle_breaks, *long_waits]
        overlaps = any(wait.start < other.end and other.start < wait.end for other in already_cut)
        max_ms = remaining_ms / (10 if wait.ms > LONG_WAIT_MS else 4)
        if 0 < max_ms < wait.ms < remaining_ms and not overlaps and wait.end <= session_end:
            remaining_ms -= wait.ms
            long_waits.append(wait)
    breaks = []
    for wait in long_waits:
        # Both ends of the wait stay on the axis, so that its bar is still visible.
        kept_ms = min(remaining_ms // max(25, 10 * len(long_waits)), wait.ms // 4)
        is_estimated = wait.part is TimePart.ESTIMATED_WAIT
        breaks.append(Break(wait.start + kept_ms, wait.end - kept_ms, wait.ms, False, is_estimated))
    return breaks


class Axis:
    """Converts between times and pixels.

    An offset is the milliseconds since `start`, without the breaks. The offsets from `left` to `right` are visible.
    """

    def __init__(self, start: int, end: int, breaks: list[Break], width: int, zoom: tuple[float, float] | None) -> None:
        self.start = start
        self.end = end
        self.breaks = breaks
        self.width = width
        self._break_starts = [gap.start for gap in breaks]
        # Item n is the time that the first n breaks cut out.
        self._cut_ms = [0, *accumulate(gap.end - gap.start for gap in breaks)]
        self._break_offsets = [gap.start - start - self._cut_ms[index] for index, gap in enumerate(breaks)]

        self.length = max(end - start - self._cut_ms[-1], MIN_VISIBLE_MS)
        left, right = zoom or (0, self.length)
        self.left = min(max(left, 0), self.length - MIN_VISIBLE_MS)
        self.right = min(max(right, self.left + MIN_VISIBLE_MS), self.length)

        self._first_visible_break = bisect_left(self._break_offsets, self.left)
        self._visible_breaks = breaks[self._first_visible_break : bisect_right(self._break_offsets, self.right)]
        width_per_break = width * MAX_BREAKS_SHARE / max(len(self._visible_breaks), 1)
        self.break_width = min(MAX_BREAK_WIDTH, width_per_break) if width_per_break >= MIN_BREAK_WIDTH else 0
        self.pixels_per_ms = (width - self.break_width * len(self._visible_breaks)) / (self.right - self.left)

    def x_at(self, time: float) -> float:
        """The pixel position of a time. It lies outside the width if the time is not visible."""
        started_breaks = bisect_right(self._break_starts, time)
        last_break = self.breaks[started_breaks - 1] if started_breaks else None
        offset: float
        passed_breaks: float
        if last_break and time < last_break.end:
            offset = self._break_offsets[started_breaks - 1]
            passed_breaks = started_breaks - (last_break.end - time) / (last_break.end - last_break.start)
        else:
            offset = time - self.start - self._cut_ms[started_breaks]
            passed_breaks = started_breaks
        breaks_width = (passed_breaks - self._first_visible_break) * self.break_width
        return (offset - self.left) * self.pixels_per_ms + breaks_width

    def time_at(self, x: float) -> int:
        """The time at a pixel position, found by binary search."""
        return self.start + bisect_left(range(self.start, self.end), x, key=self.x_at)

    @cached_property
    def visible_times(self) -> tuple[int, int]:
        """The times at the left edge and at the right edge."""
        return self.time_at(0), self.time_at(self.width)

    def visible_periods(self) -> list[tuple[int, int]]:
        """The start and end of each visible stretch between breaks."""
        first, last = self.visible_times
        starts = [first, *(gap.end for gap in self._visible_breaks)]
        ends = [*(gap.start for gap in self._visible_breaks), last]
        return list(zip(starts, ends, strict=True))

    def drawn_breaks(self) -> Iterator[tuple[Break, float]]:
        """The breaks to draw, each with its pixel position."""
        if self.break_width:
            for gap in self._visible_breaks:
                yield gap, self.x_at(gap.start)
