"""Geometry that all charts share. A chart is drawn in a box of WIDTH by HEIGHT, which the page stretches."""

import math
from collections.abc import Sequence

WIDTH = 1000
HEIGHT = 100
MAX_COLUMNS = 120
MAX_COLUMN_WIDTH = 70
# Half of each of these is a round number too, which the middle grid line needs.
ROUND_NUMBERS = (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10)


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
