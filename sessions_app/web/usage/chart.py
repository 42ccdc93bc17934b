"""The layout of the Usage page's chart by day."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from sessions_app.queries.usage import UsageTotals
from sessions_app.web.session.charts import HEIGHT, MAX_COLUMNS, WIDTH, column_width, round_axis_top

# A very small value still gets a column that can be seen.
MIN_COLUMN_HEIGHT = 0.8
HOUR_MS = 3_600_000
MINUTE_MS = 60_000


@dataclass
class DayColumn:
    first_day: date
    last_day: date
    totals: UsageTotals
    x: float
    height: float


class DayChart:
    """A column chart of one measure by day. In a long range of dates, each column covers several days."""

    def __init__(
        self, days: dict[date, UsageTotals], first_day: date | None, last_day: date | None, measure: str
    ) -> None:
        self.first_day = first_day or min(days)
        self.last_day = last_day or max(days)
        day_count = (self.last_day - self.first_day).days + 1
        self.days_per_column = math.ceil(day_count / MAX_COLUMNS)
        spacing = WIDTH / math.ceil(day_count / self.days_per_column)
        self.bar_width = round(column_width(spacing), 1)

        totals_by_column = self._totals_by_column(days)
        largest = max(totals.value(measure) or 0 for totals in totals_by_column.values())
        self.axis_max = _axis_max(measure, largest)
        self.columns = [
            DayColumn(
                first_day=self.first_day + timedelta(index * self.days_per_column),
                last_day=self.first_day + timedelta(min((index + 1) * self.days_per_column, day_count) - 1),
                totals=totals,
                x=round((index + 0.5) * spacing - self.bar_width / 2, 1),
                height=self._height_of(totals.value(measure)),
            )
            for index, totals in totals_by_column.items()
        ]

    def _totals_by_column(self, days: dict[date, UsageTotals]) -> dict[int, UsageTotals]:
        """Add up the days that share a column. The keys are the columns' positions, from left to right."""
        totals: dict[int, UsageTotals] = defaultdict(UsageTotals)
        for day, day_totals in sorted(days.items()):
            totals[(day - self.first_day).days // self.days_per_column].include(day_totals)
        return totals

    def _height_of(self, value: float | None) -> float:
        return round(max(HEIGHT * value / self.axis_max, MIN_COLUMN_HEIGHT), 2) if value else 0


def _axis_max(measure: str, largest: float) -> float:
    """Return a round value for the top of the axis. A time is made round in hours or in minutes."""
    if measure in ("working", "active"):
        for unit in (HOUR_MS, MINUTE_MS):
            if largest > unit:
                return round_axis_top(largest / unit) * unit
    return round_axis_top(largest)
