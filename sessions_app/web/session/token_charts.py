"""The three charts of the Tokens view: tokens by step, context size and the running total."""

import math
from bisect import bisect_right
from itertools import accumulate
from typing import Any, NamedTuple

from sessions_app.queries.tokens import TOKEN_FIELDS, TokenPoint
from sessions_app.web.session.charts import HEIGHT, MAX_COLUMNS, WIDTH, column_width, line, round_axis_top, y_of

# A context window that is more than this many times the peak would flatten the curve, so it is not drawn.
MAX_WINDOW_TO_PEAK = 25
WINDOW_HEADROOM = 1.05


class ColumnSegment(NamedTuple):
    style: str
    y: float
    height: float


class TokenColumn(NamedTuple):
    point: TokenPoint
    x: float
    width: float
    segments: list[ColumnSegment]


class TokenCharts:
    def __init__(
        self, points: list[TokenPoint], context_window: int | None, compaction_numbers: list[int], *, with_cache: bool
    ) -> None:
        self.with_cache = with_cache
        self.points_per_column = math.ceil(len(points) / MAX_COLUMNS)
        self.points = _merge_points(points, self.points_per_column)
        self.column_spacing = WIDTH / len(self.points)
        self.columns_top = round_axis_top(max(sum(self._tokens_by_style(point).values()) for point in self.points))

        self.context_window = context_window or 0
        self.peak_context = max(point.context for point in self.points)
        self.shows_window = 0 < self.context_window <= self.peak_context * MAX_WINDOW_TO_PEAK
        window_top = self.context_window * WINDOW_HEADROOM if self.shows_window else 0
        self.context_top = round_axis_top(max(self.peak_context, window_top))
        self.window_y = y_of(self.context_window, self.context_top)
        event_numbers = sorted(point.event for point in self.points)
        self.compactions_by_x = {
            bisect_right(event_numbers, number) * self.column_spacing: number for number in compaction_numbers
        }

        totals = (point.input + point.cache_read + point.cache_write + point.output for point in self.points)
        self.running_totals = list(accumulate(totals))
        self.running_top = round_axis_top(self.running_totals[-1])

    def _tokens_by_style(self, point: TokenPoint) -> dict[str, int]:
        """The parts of a column from bottom to top, by their CSS class."""
        reasoning = min(point.reasoning, point.output)
        return {
            "cache-read": point.cache_read if self.with_cache else 0,
            "cache-write": point.cache_write,
            "input": point.input,
            "output": point.output - reasoning,
            "thinking": reasoning,
        }

    def columns(self) -> list[TokenColumn]:
        width = column_width(self.column_spacing)
        columns = []
        for index, point in enumerate(self.points):
            middle = (index + 0.5) * self.column_spacing
            columns.append(TokenColumn(point, round(middle - width / 2, 1), round(width, 1), self._segments(point)))
        return columns

    def _segments(self, point: TokenPoint) -> list[ColumnSegment]:
        segments = []
        stacked_tokens = 0
        for style, tokens in self._tokens_by_style(point).items():
            if tokens:
                stacked_tokens += tokens
                y = y_of(stacked_tokens, self.columns_top)
                segments.append(ColumnSegment(style, round(y, 2), round(HEIGHT * tokens / self.columns_top, 2)))
        return segments

    def context_line(self) -> str:
        """The polyline of the context size. It looks like stairs, because the size holds for a whole model call."""
        corners = []
        size = 0
        for index, point in enumerate(self.points):
            size = point.context or size  # only replies have a context size, so other calls keep the one before
            y = y_of(size, self.context_top)
            corners.append(f"{index * self.column_spacing:.0f},{y:.1f}")
            corners.append(f"{(index + 1) * self.column_spacing:.0f},{y:.1f}")
        return " ".join(corners)

    def running_total_line(self) -> str:
        return line([0, *self.running_totals], self.running_top)


def _merge_points(points: list[TokenPoint], group_size: int) -> list[TokenPoint]:
    """One point for each group of neighbours, with the sum of their tokens and their largest context."""
    merged = []
    for start in range(0, len(points), group_size):
        group = points[start : start + group_size]
        totals: dict[str, Any] = {name: sum(getattr(point, name) for point in group) for name in TOKEN_FIELDS}
        merged.append(group[0]._replace(**totals, context=max(point.context for point in group)))
    return merged
