"""Geometry that all charts share. A chart is drawn in a box of WIDTH by HEIGHT, which the page stretches."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

WIDTH = 1000
HEIGHT = 100
MAX_COLUMNS = 120
MAX_COLUMN_WIDTH = 70
# Half of each of these is a round number too, which the middle grid line needs.
ROUND_NUMBERS = (1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8, 10)
# From the bottom of a column to its top. Cache reads come first, because they change least from step to step.
STACKED_COST_KINDS = ("cache_read", "cache_write", "input", "output", "unsplit")


class Segment(NamedTuple):
    """One part of a stacked column."""

    key: str
    y: float
    height: float


class AxisLabel(NamedTuple):
    x: float
    text: str


def stack(amounts: Mapping[str, float], top: float) -> list[Segment]:
    """Pile the amounts up from the bottom of an axis that ends at `top`."""
    segments = []
    piled = 0.0
    for key, amount in amounts.items():
        if amount > 0:
            piled += amount
            segments.append(Segment(key, round(y_of(piled, top), 2), round(HEIGHT * amount / top, 2)))
    return segments


def round_axis_top(value: float) -> float:
    """The smallest round number that is at least `value`, to use as the top of an axis."""
    if value <= 0:
        return 1
    magnitude = 10.0 ** math.floor(math.log10(value))
    return next(number * magnitude for number in ROUND_NUMBERS if number * magnitude >= value)


def column_width(available_width: float) -> float:
    """The width of a column, which leaves some space to its neighbours."""
    return min(available_width * 0.8, MAX_COLUMN_WIDTH)


def line(values: Sequence[float], top: float | None = None) -> str:
    """The `points` attribute of an SVG polyline that spreads the values over the whole width."""
    top = top or max(values, default=0) or 1
    if len(values) == 1:
        values = [values[0], values[0]]  # a line needs two points
    last_index = len(values) - 1
    return " ".join(f"{WIDTH * index / last_index:.0f},{y_of(value, top):.1f}" for index, value in enumerate(values))


def y_of(value: float, top: float) -> float:
    """The y coordinate of a value on an axis from 0 to `top`. In SVG, y grows downwards."""
    return HEIGHT * (1 - min(value / top, 1))
