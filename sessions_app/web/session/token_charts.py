"""The three charts of the Tokens view: each step's cost or tokens, the context size and the running total."""

import math
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from sessions_app.analysis.cost.cache_misses import CacheMiss
from sessions_app.analysis.cost.model_calls import ModelCall
from sessions_app.formatting import numbers
from sessions_app.formatting.money import round_dollars
from sessions_app.queries.cost_causes import CostCauses
from sessions_app.transcript import Purpose
from sessions_app.web import charts
from sessions_app.web.charts import MAX_COLUMNS, WIDTH, AxisLabel, Segment, round_axis_top, y_of

# A context window that is more than this many times the peak would flatten the curve, so it is not drawn.
MAX_WINDOW_TO_PEAK = 25
WINDOW_HEADROOM = 1.05
MIN_TURN_LABEL_SPACING = 45


class StepColumn(NamedTuple):
    call: ModelCall
    x: float
    width: float
    segments: list[Segment]


class MissMark(NamedTuple):
    miss: CacheMiss
    x: float
    y: float


class TokenCharts:
    """`measure` is "cost", "tokens", or "uncached" for the tokens without cache reads.

    Where several steps share a column, it shows the largest of them, so that a spike keeps its height and its step.
    """

    def __init__(
        self, causes: CostCauses, context_window: int | None, compaction_numbers: list[int], measure: str
    ) -> None:
        self.measure = measure
        self.calls = causes.calls
        self.misses = causes.misses
        self.steps_per_column = math.ceil(len(self.calls) / MAX_COLUMNS)
        starts = range(0, len(self.calls), self.steps_per_column)
        self._groups = [self.calls[start : start + self.steps_per_column] for start in starts]
        self._first_events = [group[0].usage_event for group in self._groups]
        self._spacing = WIDTH / len(self._groups)
        amounts = [list(map(self._amount, group)) for group in self._groups]
        self._shown_calls = [group[each.index(max(each))] for group, each in zip(self._groups, amounts, strict=True)]
        self.columns_top = round_axis_top(max(map(self._amount, self._shown_calls)))

        self._context_sizes = [max(map(_context_size, group)) for group in self._groups]
        self.context_window = context_window or 0
        self.peak_context = max(self._context_sizes)
        self.shows_window = 0 < self.context_window <= self.peak_context * MAX_WINDOW_TO_PEAK
        window_top = self.context_window * WINDOW_HEADROOM if self.shows_window else 0
        self.context_top = round_axis_top(max(self.peak_context, window_top))
        self.window_y = y_of(self.context_window, self.context_top)
        self.compactions_by_x = {
            bisect_right(self._first_events, number) * self._spacing: number for number in compaction_numbers
        }

        self._running_totals = list(accumulate(map(sum, amounts)))
        self.running_top = round_axis_top(self._running_totals[-1])

    format_tokens = staticmethod(numbers.short)

    def format_amount(self, amount: float) -> str:
        return round_dollars(amount) if self.measure == "cost" else numbers.short(amount)

    def _amount(self, call: ModelCall) -> float:
        if self.measure == "cost":
            return call.charge.usd
        hidden_tokens = call.used.cache_read if self.measure == "uncached" else None
        return (call.used.tokens or 0) - (hidden_tokens or 0)

    def _amounts_by_kind(self, call: ModelCall) -> dict[str, float]:
        """The parts of a column, from bottom to top."""
        if self.measure == "cost":
            return {kind: getattr(call.charge, kind) for kind in charts.STACKED_COST_KINDS}
        used = call.used
        reasoning = min(call.reasoning, used.output or 0)
        return {
            "cache_read": (used.cache_read or 0) if self.measure == "tokens" else 0,
            "cache_write": used.cache_write or 0,
            "input": used.input or 0,
            "output": (used.output or 0) - reasoning,
            "reasoning": reasoning,
        }

    def kinds(self) -> list[str]:
        """The kinds that are drawn, for the legend."""
        amounts = [self._amounts_by_kind(call) for call in self._shown_calls]
        return [kind for kind in amounts[0] if any(by_kind[kind] for by_kind in amounts)]

    def _middle(self, column: int) -> float:
        return (column + 0.5) * self._spacing

    def columns(self) -> list[StepColumn]:
        width = round(charts.column_width(self._spacing), 1)
        return [
            StepColumn(
                call=call,
                x=round(self._middle(index) - width / 2, 1),
                width=width,
                segments=charts.stack(self._amounts_by_kind(call), self.columns_top),
            )
            for index, call in enumerate(self._shown_calls)
        ]

    def miss_marks(self) -> list[MissMark]:
        """One mark above each column that has a cache miss. It stands for the costliest one."""
        marks: dict[int, MissMark] = {}
        for miss in self.misses:
            column = bisect_right(self._first_events, miss.call.usage_event) - 1
            y = y_of(self._amount(self._shown_calls[column]), self.columns_top)
            marks.setdefault(column, MissMark(miss, self._middle(column), y))
        return list(marks.values())

    def turn_labels(self) -> list[AxisLabel]:
        """A label under the column in which a turn begins, where there is room for it."""
        labels: list[AxisLabel] = []
        previous_turn = None
        for index, group in enumerate(self._groups):
            new_turns = [call.turn for call in group if call.turn and call.turn != previous_turn]
            x = self._middle(index)
            if new_turns and (not labels or x - labels[-1].x >= MIN_TURN_LABEL_SPACING):
                labels.append(AxisLabel(x, f"T{new_turns[0]}"))
            previous_turn = new_turns[-1] if new_turns else previous_turn
        return labels

    def context_line(self) -> str:
        """The polyline of the context size. It looks like stairs, because the size holds for a whole model call."""
        corners = []
        size = 0
        for index, column_size in enumerate(self._context_sizes):
            size = column_size or size  # only replies have a context size, so other calls keep the one before
            y = y_of(size, self.context_top)
            corners.append(f"{index * self._spacing:.0f},{y:.1f}")
            corners.append(f"{(index + 1) * self._spacing:.0f},{y:.1f}")
        return " ".join(corners)

    def running_total_line(self) -> str:
        return charts.line([0, *self._running_totals], self.running_top)


def _context_size(call: ModelCall) -> int:
    return call.used.prompt_tokens if call.purpose == Purpose.REPLY else 0
