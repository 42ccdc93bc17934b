"""Find the lines whose date is wrong.

After a session is resumed months later, the following lines keep the new date. After a wrong date, they do not. So a
line whose time jumps is held back until the next dated line shows which case it is.
"""

from typing import Any, NamedTuple

from sessions_app.lib.durations import DAY
from sessions_app.recorder.events import MAX_CLOCK_ERROR_MS

# The first and last lines have only one neighbour, so they need a longer jump to count as wrong.
MAX_FIRST_JUMP_MS = 300 * DAY  # a fork's header is dated long after the copies that follow it
MAX_LAST_JUMP_MS = 30 * DAY
MAX_HELD_LINES = 100


class DatedLine(NamedTuple):
    """A line of a log with its time."""

    content: Any
    time: int | None
    true_time: int | None = None  # the time to use instead, if `time` is wrong


class DateChecker:
    """Passes lines on in order, and gives those with a wrong date the time of a neighbour."""

    def __init__(self) -> None:
        self._previous_time: int | None = None  # the accepted time of the last line that was passed on
        self._held: list[DatedLine] = []  # the lines that wait; the first one has a time

    def accept(self, time: int | None) -> bool:
        """Take the next line's time if that line can be read at once, as nearly all can. If not, call `add`."""
        if self._held or (time is not None and not self._is_near_previous(time)):
            return False
        self._previous_time = time or self._previous_time
        return True

    def add(self, content: Any, time: int | None) -> list[DatedLine]:
        """Take the next line, and return the lines that can now be read, in order."""
        if self.accept(time):
            return [DatedLine(content, time)]
        self._held.append(DatedLine(content, time))
        return self._release(ending=False)

    def finish(self) -> list[DatedLine]:
        """Return the lines that are still held back at the end of the log."""
        return self._release(ending=True)

    def _is_near_previous(self, time: int) -> bool:
        """Return whether a time is close enough to the previous line's to need no check."""
        return self._previous_time is not None and abs(time - self._previous_time) <= MAX_CLOCK_ERROR_MS

    def _release(self, *, ending: bool) -> list[DatedLine]:
        """Remove and return the held lines whose time can be judged now. At the end of the log, that is all of them."""
        ready: list[DatedLine] = []
        while self._held:
            line = self._held[0]
            if line.time is not None and not self._is_near_previous(line.time):
                later = [other.time for other in self._held[1:] if other.time is not None]
                can_wait = not ending and len(self._held) < MAX_HELD_LINES
                if can_wait and _needs_more_lines(self._previous_time, line.time, later):
                    break
                line = line._replace(true_time=_true_time(self._previous_time, line.time, later))
            self._previous_time = line.true_time or line.time or self._previous_time
            ready.append(line)
            del self._held[0]
        return ready


def _needs_more_lines(previous: int | None, time: int, later: list[int]) -> bool:
    """Return whether a time cannot be judged yet.

    If the first two lines disagree, only the third shows which is wrong.
    """
    first_two_disagree = previous is None and len(later) == 1 and abs(time - later[0]) > MAX_FIRST_JUMP_MS
    return not later or first_two_disagree


def _true_time(previous: int | None, time: int, later: list[int]) -> int | None:
    """Return a neighbour's time if `time` is wrong, or else None. `later` has the times of the following lines."""
    if previous is None:
        is_wrong = len(later) > 1 and all(abs(time - other) > MAX_FIRST_JUMP_MS for other in later[:2])
        # If the next two disagree as well, one of them is the wrong one, or the session was resumed.
        return later[0] if is_wrong and abs(later[1] - later[0]) <= MAX_FIRST_JUMP_MS else None
    if not later:
        return previous if abs(time - previous) > MAX_LAST_JUMP_MS else None
    earliest, latest = sorted((previous, later[0]))
    return None if earliest - MAX_CLOCK_ERROR_MS <= time <= latest + MAX_CLOCK_ERROR_MS else previous
