"""Geometry for the charts. They are drawn in a box of WIDTH by HEIGHT that the page stretches."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from sessions_app.queries.tokens import FIELDS, Point

WIDTH, HEIGHT = 1000, 100
MOST_COLUMNS = 120
WIDEST_COLUMN = 70


def ceiling(value: float) -> float:
    """A round top for an axis, whose half is round too."""
    if value <= 0:
        return 1
    magnitude = 10.0 ** math.floor(math.log10(value))
    return next(step * magnitude for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10) if step * magnitude >= value)


def column_width(slot: float) -> float:
    return min(slot * 0.8, WIDEST_COLUMN)


def line(values: Sequence[float], top: float | None = None) -> str:
    """Points for a polyline across the whole box."""
    top, values = top or max(values, default=0) or 1, [*values, *values] if len(values) == 1 else values
    return " ".join(f"{WIDTH * at / (len(values) - 1):.0f},{_y(value, top):.1f}" for at, value in enumerate(values))


def _y(value: float, top: float) -> float:
    return HEIGHT * (1 - min(value / top, 1))


@dataclass
class Column:
    point: Point
    x: float
    width: float
    segments: list[tuple[str, float, float]]  # style, y and height


class TokenCharts:
    def __init__(self, points: list[Point], window: int | None, compactions: list[int], *, with_cache: bool) -> None:
        self.per_column = math.ceil(len(points) / MOST_COLUMNS)
        self.points = [_merged(points[at : at + self.per_column]) for at in range(0, len(points), self.per_column)]
        self.slot = WIDTH / len(self.points)
        self.with_cache = with_cache
        self.top = ceiling(max(sum(self._stack(point).values()) for point in self.points))
        self.window, self.peak = window, max(point.context for point in self.points)
        # A window far above all use would flatten the curve, so it is then named and not drawn.
        self.shows_window = bool(window and self.peak * 25 >= window)
        self.context_top = ceiling(max(self.peak, window * 1.05 if window and self.shows_window else 0))
        self.window_y = _y(window or 0, self.context_top)
        events = [point.event for point in self.points]
        self.compactions = {
            min(sum(event <= number for event in events), len(events)) * self.slot: number for number in compactions
        }
        self.running = list(accumulate(p.input + p.cache_read + p.cache_write + p.output for p in self.points))
        self.running_top = ceiling(self.running[-1])

    def _stack(self, point: Point) -> dict[str, int]:
        reasoning = min(point.reasoning, point.output)
        return {
            "cache-read": point.cache_read * self.with_cache,
            "cache-write": point.cache_write,
            "input": point.input,
            "output": point.output - reasoning,
            "thinking": reasoning,
        }

    def columns(self) -> list[Column]:
        columns, width = [], column_width(self.slot)
        for at, point in enumerate(self.points):
            stack = {style: value for style, value in self._stack(point).items() if value}
            tops = accumulate(stack.values())
            segments = [
                (style, round(_y(top, self.top), 2), round(HEIGHT * value / self.top, 2))
                for (style, value), top in zip(stack.items(), tops, strict=True)
            ]
            columns.append(Column(point, round((at + 0.5) * self.slot - width / 2, 1), round(width, 1), segments))
        return columns

    def context_line(self) -> str:
        """In steps, since the size holds for a whole call. Calls that are no reply keep the size before them."""
        contexts = [point.context for point in self.points]
        sizes: Iterable[int] = accumulate(contexts, lambda before, size: size or before)
        heights = [_y(size, self.context_top) for size in sizes]
        return " ".join(f"{(at + edge) * self.slot:.0f},{y:.1f}" for at, y in enumerate(heights) for edge in (0, 1))

    def running_line(self) -> str:
        return line([0, *self.running], self.running_top)


def _merged(points: list[Point]) -> Point:
    totals = {name: sum(getattr(point, name) for point in points) for name in FIELDS}
    return points[0]._replace(**totals, context=max(point.context for point in points))  # type: ignore[arg-type]
