"""Find the lines whose date is wrong.

A session that is resumed months later stays at its new date, and a wrong date does not. So a line that jumps in time
is held back until the next dated line shows which of the two it is.
"""

from typing import Any, NamedTuple

from sessions_app.recorder.events import MAX_CLOCK_ERROR_MS

DAY_MS = 24 * 3_600_000
# The first and last lines have a neighbour on one side only, so it takes a longer jump to doubt them.
MAX_FIRST_JUMP_MS = 300 * DAY_MS  # a fork's header is dated long after the copies that follow it
MAX_LAST_JUMP_MS = 30 * DAY_MS
MAX_HELD_LINES = 100


class Line(NamedTuple):
    content: Any
    time: int | None
    true_time: int | None = None  # set if `time` is wrong


class DateChecker:
    def __init__(self) -> None:
        self._previous: int | None = None  # the time of the last line that was let through and believed
        self._held: list[Line] = []  # begins with a dated line

    def add(self, content: Any, time: int | None) -> list[Line]:
        """Returns the lines that can now be read, in order."""
        if not self._held and (time is None or self._is_near(time)):
            self._previous = time or self._previous
            return [Line(content, time)]
        self._held.append(Line(content, time))
        return self._release(ending=False)

    def finish(self) -> list[Line]:
        return self._release(ending=True)

    def _is_near(self, time: int) -> bool:
        return self._previous is not None and abs(time - self._previous) <= MAX_CLOCK_ERROR_MS

    def _release(self, *, ending: bool) -> list[Line]:
        ready: list[Line] = []
        while self._held:
            line = self._held[0]
            if line.time is not None and not self._is_near(line.time):
                later = [other.time for other in self._held[1:] if other.time is not None]
                can_wait = not ending and len(self._held) < MAX_HELD_LINES
                if can_wait and _needs_more_lines(self._previous, line.time, later):
                    break
                line = line._replace(true_time=_true_time(self._previous, line.time, later))
            self._previous = line.true_time or line.time or self._previous
            ready.append(line)
            del self._held[0]
        return ready


def _needs_more_lines(previous: int | None, time: int, later: list[int]) -> bool:
    """Where the first two lines disagree, only the third shows which is wrong."""
    first_two_disagree = previous is None and len(later) == 1 and abs(time - later[0]) > MAX_FIRST_JUMP_MS
    return not later or first_two_disagree


def _true_time(previous: int | None, time: int, later: list[int]) -> int | None:
    """The time of a neighbour if `time` is wrong, or else None."""
    if previous is None:
        is_wrong = len(later) > 1 and all(abs(time - other) > MAX_FIRST_JUMP_MS for other in later[:2])
        # If the next two disagree as well, one of them is the wrong one, or the session was resumed.
        return later[0] if is_wrong and abs(later[1] - later[0]) <= MAX_FIRST_JUMP_MS else None
    if not later:
        return previous if abs(time - previous) > MAX_LAST_JUMP_MS else None
    earliest, latest = sorted((previous, later[0]))
    return None if earliest - MAX_CLOCK_ERROR_MS <= time <= latest + MAX_CLOCK_ERROR_MS else previous
