"""The marks above the timeline. They fall on round times of the viewer's clock, and never inside a break."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from sessions_app.formatting import times
from sessions_app.lib.durations import DAY, HOUR, MINUTE, SECOND
from sessions_app.web.session.timeline_axis import Axis

INTERVALS = (
    *(5, 10, 20, 50, 100, 200, 500),
    *(count * unit for unit in (SECOND, MINUTE) for count in (1, 2, 5, 10, 15, 30)),
    *(count * HOUR for count in (1, 2, 3, 6, 12)),
    *(count * DAY for count in (1, 2, 7, 14, 28, 91, 364)),
)
# These are in pixels.
MIN_SPACING = 90
LETTER_WIDTH = 7


class Tick(NamedTuple):
    x: float
    label: str


def ticks(axis: Axis) -> list[Tick]:
    wide_enough = (interval for interval in INTERVALS if interval * axis.pixels_per_ms >= MIN_SPACING)
    interval = next(wide_enough, INTERVALS[-1])
    times_by_x: dict[float, int] = {}
    for candidate in _intervals_to_try(axis, interval):
        for time in _round_times(axis, candidate):
            x = axis.x_at(time)
            # One pixel less, because rounding must not drop a tick that is exactly one interval away.
            if all(abs(x - other) >= MIN_SPACING - 1 for other in times_by_x):
                times_by_x[x] = time
    labelled = _with_labels(axis, times_by_x, interval)
    return [tick for tick in labelled if tick.x + LETTER_WIDTH * len(tick.label) < axis.width]


def _intervals_to_try(axis: Axis, interval: int) -> list[int]:
    """Breaks can hide every round time of a long stretch. Shorter intervals with the same labels then fill it."""
    if len(axis.visible_periods()) == 1:
        return [interval]
    unit = next(unit for unit in (DAY, MINUTE, SECOND, 1) if interval >= unit)
    shorter = [other for other in reversed(INTERVALS) if unit <= other < interval and interval % other == 0]
    return [interval, *shorter[:2]]


def _round_times(axis: Axis, interval: int) -> Iterator[int]:
    """Yield the visible times at which the viewer's clock shows a multiple of the interval."""
    for start, end in axis.visible_periods():
        start_offset = _utc_offset(start)
        first = start + -(start + start_offset) % interval
        for time in range(first, end + 1, interval):
            # A long interval stays round when summer time begins or ends.
            yield time + start_offset - _utc_offset(time) if interval > HOUR else time


def _utc_offset(time: int) -> int:
    return (times.local_datetime(time).utcoffset() or timedelta()) // timedelta(milliseconds=1)


def _with_labels(axis: Axis, times_by_x: dict[float, int], interval: int) -> Iterator[Tick]:
    """In a session of several days, the first tick of each day also gives the date."""
    has_several_days = _date(axis.start) != _date(axis.end)
    previous_date = ""
    for x, time in sorted(times_by_x.items()):
        date = _date(time)
        if interval >= DAY:
            yield Tick(x, date)
        elif has_several_days and date != previous_date and interval >= SECOND:
            yield Tick(x, f"{date} {_clock(time, interval)}")
        else:
            yield Tick(x, _clock(time, interval))
        previous_date = date


def _date(time: int) -> str:
    return times.stamp(time, "%m-%d")


def _clock(time: int, interval: int) -> str:
    if interval >= MINUTE:
        return times.stamp(time, "%H:%M")
    return times.clock(time) if interval >= SECOND else f"{times.clock(time)}.{time % SECOND:03}"
