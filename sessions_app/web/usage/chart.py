"""The measures and the chart of the Usage page."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from django.utils.translation import gettext as _

from sessions_app.formatting import numbers, times
from sessions_app.formatting.money import dollars
from sessions_app.queries.usage import Tally
from sessions_app.web.session.charts import HEIGHT, MOST_COLUMNS, WIDTH, ceiling, column_width


def measure_names(chosen: str) -> dict[str, str]:
    """Active time takes the place of working time only when it is asked for."""
    time = {"active": _("Active time")} if chosen == "active" else {"working": _("Working time")}
    return {
        "cost": _("Estimated cost"),
        "tokens": _("Tokens"),
        **time,
        "failures": _("Tool failure rate"),
    }


def figure(measure: str, value: float | None) -> str:
    if value is None:
        return ""
    formats: dict[str, Callable[[float], str]] = {
        "cost": dollars,
        "tokens": numbers.short,
        "working": times.duration,
        "active": times.duration,
        "failures": "{:.1%}".format,
    }
    return formats[measure](value)


@dataclass
class DayColumn:
    first: date
    last: date
    tally: Tally
    x: float
    height: float


class DayChart:
    """A long range has several days to a column."""

    def __init__(self, days: dict[date, Tally], first: date | None, last: date | None, measure: str) -> None:
        self.first, self.last = first or min(days), last or max(days)
        length = (self.last - self.first).days + 1
        self.per_column = math.ceil(length / MOST_COLUMNS)
        slot = WIDTH / math.ceil(length / self.per_column)
        self.width = round(column_width(slot), 1)

        tallies: dict[int, Tally] = {}
        for day, tally in sorted(days.items()):
            tallies.setdefault((day - self.first).days // self.per_column, Tally()).include(tally)
        self.top = _top(measure, max(tally.value(measure) or 0 for tally in tallies.values()))
        self.columns = [
            DayColumn(
                self.first + timedelta(at * self.per_column),
                self.first + timedelta(min((at + 1) * self.per_column, length) - 1),
                tally,
                round((at + 0.5) * slot - self.width / 2, 1),
                round(max(HEIGHT * value / self.top, 0.8), 2) if (value := tally.value(measure)) else 0,
            )
            for at, tally in tallies.items()
        ]


def _top(measure: str, most: float) -> float:
    unit = next((unit for unit in (3_600_000, 60_000) if measure in ("working", "active") and most > unit), 1)
    return ceiling(most / unit) * unit
