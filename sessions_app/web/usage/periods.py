"""The lengths of time that a column of the Usage chart can cover. Periods are numbered, to place them on an axis."""

import calendar
from collections.abc import Callable
from datetime import date
from typing import NamedTuple


class Period(NamedTuple):
    name: str
    number_of: Callable[[date], int]
    days_of: Callable[[int], tuple[date, date]]  # the first day and the last
    label: slice  # the part of its first day's ISO date that names it
    max_columns: int


def _day(number: int) -> tuple[date, date]:
    return date.fromordinal(number), date.fromordinal(number)


def _week(number: int) -> tuple[date, date]:
    monday = 7 * number + 1
    return date.fromordinal(monday), date.fromordinal(min(monday + 6, date.max.toordinal()))


def _month(number: int) -> tuple[date, date]:
    year, month = number // 12, number % 12 + 1
    return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])


def _year(number: int) -> tuple[date, date]:
    return date(number, 1, 1), date(number, 12, 31)


PERIODS = (
    Period("day", date.toordinal, _day, slice(5, 10), 92),
    Period("week", lambda day: (day.toordinal() - 1) // 7, _week, slice(5, 10), 52),
    Period("month", lambda day: 12 * day.year + day.month - 1, _month, slice(0, 7), 60),
    Period("year", lambda day: day.year, _year, slice(0, 4), date.max.year),
)


def choose_period(first_day: date, last_day: date) -> Period:
    """Return the shortest period that does not give too many columns."""
    return next(
        period for period in PERIODS if period.number_of(last_day) - period.number_of(first_day) < period.max_columns
    )
