"""The bars and lanes of a timeline. Narrow bars are merged, so the number of shapes depends only on the width."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.utils.translation import gettext as _
from markupsafe import Markup
from rich.cells import cell_len, set_cell_size

from sessions_app.formatting import times
from sessions_app.web.session.timeline_axis import Axis
from sessions_app.web.session.timeline_ticks import Tick, ticks

# These are in pixels.
COLUMN_WIDTH = 3  # bars that are narrower than this are merged into columns of this width
LETTER_WIDTH = 6.2  # a Chinese character takes twice this
CAPTION_PADDING = 8
EXTRA_ROW_HEIGHT = 20
ROW_GAP = 2

MAX_ROWS = 6  # of overlapping bars in one lane
MIN_COLUMN_FILL = 0.15
FULL_HEIGHT_STYLES = ("turn", "step")  # these follow each other without a gap, so a height would say nothing
# The top and the height of each lane in the minimap, which is 20 units high.
MINIMAP_ROWS = {"waiting": (0, 20), "model": (0, 9), "tools": (10, 10)}
MIN_CAPTION_LETTERS = 8


class Bar(NamedTuple):
    left: float
    right: float
    style: str
    event: int
    name: str
    ms: int | None = None
    fill: float = 1  # the share of the lane's height that it takes
    has_caption: bool = False
    row: int = 0
    note: str = ""  # says how many other bars were merged into it
    short_name: str = ""  # the caption of a bar that is too narrow for its name

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def tooltip(self) -> str:
        duration = "" if self.ms is None else f" · {times.duration(max(self.ms, 0))}"
        return self.name + duration + self.note

    @property
    def caption(self) -> str:
        """The name, shortened to fit inside the bar. It is empty if too little of it would be left."""
        if not self.has_caption:
            return ""
        max_letters = int((self.width - CAPTION_PADDING) / LETTER_WIDTH)
        if cell_len(self.name) <= max_letters:
            return self.name
        if max_letters < MIN_CAPTION_LETTERS:
            return self.short_name if len(self.short_name) <= max_letters else ""
        return set_cell_size(self.name, max_letters - 1).rstrip(" ·") + "…"


@dataclass
class Lane:
    """One horizontal band of the timeline, such as the tool calls."""

    name: str
    width: int
    bar_height: int  # in the first row
    bars: list[Bar] = field(default_factory=list)
    row_count: int = 1
    _narrow_bars_by_column: dict[int, list[Bar]] = field(default_factory=dict)
    _row_ends: list[float] = field(default_factory=list)  # the right edge of the last bar in each row

    def row_box(self, row: int) -> tuple[int, int]:
        """The top and the height of a row. The rows for overlapping bars are lower than the first."""
        if row == 0:
            return 0, self.bar_height
        return self.bar_height + row * ROW_GAP + (row - 1) * EXTRA_ROW_HEIGHT, EXTRA_ROW_HEIGHT

    @property
    def height(self) -> int:
        return sum(self.row_box(self.row_count - 1))

    def add(self, bar: Bar, *, stacked: bool = False) -> None:
        """Add a bar if it is visible. With `stacked`, it moves to another row instead of overlapping."""
        if bar.right < -0.5 or bar.left > self.width + 0.5:
            return
        last_column_x = self.width - COLUMN_WIDTH
        if bar.left < 0 or bar.right > last_column_x:
            bar = bar._replace(left=min(max(bar.left, 0), last_column_x), right=min(bar.right, self.width))
        is_crowded = len(self.bars) > self.width // 2
        if bar.width < COLUMN_WIDTH or is_crowded:
            self._narrow_bars_by_column.setdefault(int(bar.left // COLUMN_WIDTH), []).append(bar)
        elif stacked:
            self.bars.append(bar._replace(row=self._take_row(bar)))
        else:
            self.bars.append(bar)

    def _take_row(self, bar: Bar) -> int:
        """Reserve the first row that is free where the bar starts. If all rows are in use, it is the last one."""
        free_rows = (row for row, end in enumerate(self._row_ends) if end <= bar.left + 0.01)
        row = next(free_rows, min(len(self._row_ends), MAX_ROWS - 1))
        if row < len(self._row_ends):
            self._row_ends[row] = bar.right
        else:
            self._row_ends.append(bar.right)
        self.row_count = len(self._row_ends)
        return row

    def merge_narrow_bars(self) -> None:
        """Add one bar for each column of narrow bars. Call this after the last `add`."""
        note_format = "\n" + _("and %(count)s more")
        for column, bars in self._narrow_bars_by_column.items():
            note = note_format % {"count": len(bars) - 1} if len(bars) > 1 else ""
            self.bars.append(_merge_bars(bars, column * COLUMN_WIDTH, note))


def _merge_bars(bars: list[Bar], left: float, note: str) -> Bar:
    """One bar in place of several. It shows the first failure, or else the widest bar.

    A failure does not make it taller, because a few short failures would then fill the lane. They have their markers.
    """
    failures = [bar for bar in bars if bar.style == "failed"]
    shown = failures[0] if failures else max(bars, key=lambda bar: bar.width)
    if len(bars) == 1 or shown.style in FULL_HEIGHT_STYLES:
        fill = shown.fill
    else:
        covered_share = sum(bar.width * bar.fill for bar in bars) / COLUMN_WIDTH
        fill = min(max(covered_share, MIN_COLUMN_FILL), 1)
    return Bar(left, left + COLUMN_WIDTH, shown.style, shown.event, shown.name, shown.ms, fill, note=note)


class PlacedBar(NamedTuple):
    bar: Bar
    x: str
    y: int
    width: str
    height: int
    filled_box: Markup  # the attributes of the part that is filled


@dataclass
class Timeline:
    axis: Axis
    lanes: dict[str, Lane]
    markers: list[Bar]

    def percent(self, x: float) -> str:
        """A pixel position as a percentage, so that the drawing stretches with the page."""
        return f"{100 * x / self.axis.width:.2f}%"

    def placed_bars(self, lane: Lane, top: int) -> Iterator[PlacedBar]:
        for bar in lane.bars:
            row_top, height = lane.row_box(bar.row)
            x, y, width = self.percent(bar.left), top + row_top, self.percent(bar.width)
            box = f'x="{x}" y="{y + height * (1 - bar.fill):.1f}" width="{width}" height="{height * bar.fill:.1f}"'
            yield PlacedBar(bar, x, y, width, height, Markup(box))

    @property
    def styles(self) -> set[str]:
        """The styles that are in use, for the legend."""
        bar_styles = {bar.style for lane in self.lanes.values() for bar in lane.bars}
        return bar_styles | {marker.style for marker in self.markers}

    @cached_property
    def minimap_paths(self) -> dict[str, str]:
        """One SVG path for each style. The model's time lies above the tools, and waits lie behind both."""
        shapes_by_style: dict[str, list[str]] = {}
        for lane, (top, full_height) in MINIMAP_ROWS.items():
            for bar in self.lanes[lane].bars:
                # The strip is too low for the phases of an answer, and failures have their markers above it.
                style = {"model": "assistant", "tools": "tool"}.get(lane, bar.style)
                bottom = top + full_height
                height = max(round(full_height * bar.fill), 2)
                rectangle = f"M{bar.left:.0f} {bottom}v-{height}H{bar.right:.0f}V{bottom}"
                shapes_by_style.setdefault(style, []).append(rectangle)
        return {style: "".join(shapes) for style, shapes in shapes_by_style.items()}

    def ticks(self) -> list[Tick]:
        return ticks(self.axis)
