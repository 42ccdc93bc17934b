"""The timeline's horizontal axis: time with long pauses cut out."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from sessions_app.queries.spans import Stretch, TurnSpan
from sessions_app.transcript import Part

LONGEST_SHOWN_IDLE = 30_000
BREAK_WIDTH = 24
MOST_BREAK_SHARE = 0.25
SHORTEST_VIEW = 20


class Break(NamedTuple):
    start: int
    end: int
    ms: int  # the length of the pause; a shortened wait keeps some of it outside the break
    idle: bool = True
    estimated: bool = False


def find_breaks(turns: list[TurnSpan], waits: list[Stretch]) -> list[Break]:
    """Idle gaps between turns, and waits (longest first) that would fill over a quarter of what is left."""
    breaks, latest = [], turns[0].end
    # In a very short session even a few idle seconds would crowd out the work.
    longest_shown = min(max(sum(turn.end - turn.start for turn in turns) / 4, 1000), LONGEST_SHOWN_IDLE)
    for turn in turns[1:]:
        if turn.start - latest > longest_shown:
            breaks.append(Break(latest, turn.start, turn.start - latest))
        latest = max(latest, turn.end)
    left = latest - turns[0].start - sum(gap.ms for gap in breaks)
    shortened: list[Stretch] = []
    for wait in waits:
        taken: list[Break | Stretch] = [*breaks, *shortened]
        apart = all(wait.end <= other.start or other.end <= wait.start for other in taken)
        if apart and wait.end <= latest and 0 < left / 4 < wait.ms < left:
            left -= wait.ms
            shortened.append(wait)
    for wait in shortened:
        stub = min(left // 25, wait.ms // 4)
        estimated = wait.part is Part.ESTIMATED_WAIT
        breaks.append(Break(wait.start + stub, wait.end - stub, wait.ms, idle=False, estimated=estimated))
    return sorted(breaks)


@dataclass
class Axis:
    """Maps a time to its offset, which leaves the breaks out, and the offsets in view to pixels."""

    start: int
    end: int
    breaks: list[Break]
    width: int
    zoom: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        self._starts = [gap.start for gap in self.breaks]
        self._cut = [0, *accumulate(gap.end - gap.start for gap in self.breaks)]
        self._offsets = [gap.start - self.start - cut for gap, cut in zip(self.breaks, self._cut, strict=False)]
        self.length = max(self.end - self.start - self._cut[-1], SHORTEST_VIEW)
        left, right = self.zoom or (0, self.length)
        self.left = min(max(left, 0), self.length - SHORTEST_VIEW)
        self.right = min(max(right, self.left + SHORTEST_VIEW), self.length)
        self._first, self._last = bisect_left(self._offsets, self.left), bisect_right(self._offsets, self.right)
        room = self.width * MOST_BREAK_SHARE / max(self._last - self._first, 1)
        self.break_width = min(BREAK_WIDTH, room) if room >= 3 else 0
        self._scale = (self.width - self.break_width * (self._last - self._first)) / (self.right - self.left)

    def x(self, time: float) -> float:
        passed = bisect_right(self._starts, time)
        whole = float(passed)
        if passed and time < (gap := self.breaks[passed - 1]).end:
            offset, whole = float(self._offsets[passed - 1]), passed - (gap.end - time) / (gap.end - gap.start)
        else:
            offset = time - self.start - self._cut[passed]
        return (offset - self.left) * self._scale + (whole - self._first) * self.break_width

    def time_at(self, x: float) -> int:
        return self.start + bisect_left(range(self.start, self.end), x, key=self.x)

    def breaks_in_view(self) -> Iterator[tuple[Break, float]]:
        for gap in self.breaks[self._first : self._last] if self.break_width else ():
            yield gap, self.x(gap.start)
