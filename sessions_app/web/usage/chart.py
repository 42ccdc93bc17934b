"""The layout of the Usage page's chart: one measure over time, stacked by model, agent or kind of token."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext as _

from sessions_app.formatting import labels
from sessions_app.formatting.money import round_dollars
from sessions_app.lib.durations import HOUR, MINUTE
from sessions_app.queries.usage import UsageCell, UsageReport, UsageTotals
from sessions_app.web import charts
from sessions_app.web.charts import WIDTH, AxisLabel, Segment, column_width, round_axis_top
from sessions_app.web.usage.measures import format_measure
from sessions_app.web.usage.periods import choose_period

MAX_SERIES = 6  # there is a colour for each, and the rest share one
MAX_LABELS = 14
MAX_NAME_LENGTH = 40
MIN_COLUMN_SHARE = 0.008  # of the axis; a very small value still gets a column that can be seen


class Series(NamedTuple):
    style: str  # its CSS class
    name: str


OTHER_STYLE = "series-other"
WHOLE_STYLE = "series-0"


@dataclass
class Column:
    first_day: date
    last_day: date
    x: float
    totals: UsageTotals = field(default_factory=UsageTotals)
    amounts: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # by the style of each series


def stack_choices(measure: str) -> dict[str, str]:
    """Return what this measure can be stacked by, with labels. Rates do not add up, so they have no choice."""
    if measure == "failures":
        return {}
    by_kind = {"kind": _("Kind of token")} if measure == "cost" else {}
    by_owner = {"owner": _("Member")} if settings.IS_HUB else {}
    return {"model": _("Model"), "source": _("Agent"), **by_owner, **by_kind}


class UsageChart:
    def __init__(
        self, report: UsageReport, first_day: date | None, last_day: date | None, measure: str, stack: str | None
    ) -> None:
        """`stack` is one of `stack_choices`. With any other value, the first of them is used."""
        self.measure = measure
        choices = stack_choices(measure)
        self.stack = stack if stack in choices else next(iter(choices), None)
        self.series = self._choose_series(report)
        self.first_day = first_day or min(report.days)
        self.last_day = last_day or max(report.days)
        self.period = choose_period(self.first_day, self.last_day)
        self._numbers = range(self.period.number_of(self.first_day), self.period.number_of(self.last_day) + 1)
        self._spacing = WIDTH / len(self._numbers)
        self.bar_width = round(column_width(self._spacing), 1)
        self.columns = self._fill_columns(report)
        self.axis_max = _axis_max(measure, max(column.totals.value(measure) or 0 for column in self.columns))

    def _choose_series(self, report: UsageReport) -> dict[str, Series]:
        """Return the series that have a colour of their own, by their key, from the bottom of a column to its top."""
        if self.stack == "kind":
            kinds = [kind for kind in charts.STACKED_COST_KINDS if kind in report.total.cost.usd_by_kind]
            return {kind: Series(f"k-{kind}", labels.token_parts()[kind]) for kind in kinds}
        if self.stack is None:
            return {}
        groups = report.ranked(f"{self.stack}s", self.measure)
        ranked = [str(key) for key, totals in groups if totals.value(self.measure)]
        return {key: Series(f"series-{rank}", self._name_of(key)) for rank, key in enumerate(ranked[:MAX_SERIES])}

    def _name_of(self, key: str) -> str:
        if self.stack == "source":
            return labels.agent_names()[key]
        if self.stack == "owner":
            return key or _("No member")
        return key[:MAX_NAME_LENGTH] or _("Model not recorded")

    def style_of(self, key: str) -> str:
        """The CSS class of a model, an agent or a kind."""
        return self.series[key].style if key in self.series else OTHER_STYLE

    def legend(self) -> list[Series]:
        has_other = any(column.amounts.get(OTHER_STYLE) for column in self.columns)
        return [*self.series.values(), *([Series(OTHER_STYLE, _("Other"))] if has_other else [])]

    def _middle(self, number: int) -> float:
        return (number - self._numbers.start + 0.5) * self._spacing

    def _fill_columns(self, report: UsageReport) -> list[Column]:
        columns: dict[int, Column] = {}
        for cell, totals in report.cells.items():
            if cell.day is None:
                continue
            number = self.period.number_of(cell.day)
            if number not in columns:
                first, last = self.period.days_of(number)
                x = round(self._middle(number) - self.bar_width / 2, 1)
                columns[number] = Column(max(first, self.first_day), min(last, self.last_day), x)
            columns[number].totals.include(totals)
            for key, amount in self._amounts_by_key(cell, totals).items():
                columns[number].amounts[self.style_of(key)] += amount
        return [columns[number] for number in sorted(columns)]

    def _amounts_by_key(self, cell: UsageCell, totals: UsageTotals) -> dict[str, float]:
        if self.stack == "kind":
            return totals.cost.usd_by_kind
        return {getattr(cell, self.stack): totals.value(self.measure) or 0} if self.stack else {}

    def segments(self, column: Column) -> list[Segment]:
        total = column.totals.value(self.measure) or 0
        styles = [*(series.style for series in self.series.values()), OTHER_STYLE]
        amounts = {style: column.amounts.get(style, 0) for style in styles} if self.stack else {WHOLE_STYLE: total}
        top = min(self.axis_max, total / MIN_COLUMN_SHARE)
        return charts.stack(amounts, top) if total else []

    def axis_labels(self) -> list[AxisLabel]:
        """A date under every column, or under evenly spaced ones if there are many."""
        stride = math.ceil(len(self._numbers) / MAX_LABELS)
        if self.period.name == "day" and stride > 3:
            stride = 7  # the labels then fall on one day of the week
        return [AxisLabel(self._middle(number), self._label_of(number)) for number in self._numbers[::stride]]

    def _label_of(self, number: int) -> str:
        first_day, _last_day = self.period.days_of(number)
        return max(first_day, self.first_day).isoformat()[self.period.label]

    def format_scale(self, value: float) -> str:
        return round_dollars(value) if self.measure == "cost" else format_measure(self.measure, value)


def _axis_max(measure: str, largest: float) -> float:
    """Return a round value for the top of the axis. A time is made round in hours or in minutes."""
    if measure in ("working", "active"):
        for unit in (HOUR, MINUTE):
            if largest > unit:
                return round_axis_top(largest / unit) * unit
    return round_axis_top(largest)
