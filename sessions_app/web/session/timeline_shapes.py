"""The bars and lanes of a timeline. Narrow bars are merged, so the number of shapes depends only on the width."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.utils.translation import gettext as _
from rich.cells import cell_len, set_cell_size

from sessions_app.formatting import times
from sessions_app.web.session.timeline_axis import Axis

# These are in pixels.
COLUMN_WIDTH = 3  # bars that are narrower than this are merged into columns of this width
TICK_SPACING = 110
LETTER_WIDTH = 6.2  # a Chinese character takes twice this
CAPTION_PADDING = 8

MAX_ROWS = 6  # of overlapping bars in one lane
MIN_COLUMN_FILL = 0.15
MINIMAP_HEIGHT = 10
DAY_MS = 86_400_000
MAX_SPAN_WITH_MILLISECONDS = 10_000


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

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def tooltip(self) -> str:
        duration = "" if self.ms is None else f" · {times.duration(max(self.ms, 0))}"
        return self.name + duration + self.note

    @property
    def caption(self) -> str:
        """The name, shortened to fit inside the bar."""
        max_letters = int((self.width - CAPTION_PADDING) / LETTER_WIDTH)
        if cell_len(self.name) <= max_letters:
            return self.name
        return set_cell_size(self.name, max_letters - 1).rstrip() + "…"


@dataclass
class Lane:
    """One horizontal band of the timeline, such as the tool calls."""

    name: str
    width: int
    bars: list[Bar] = field(default_factory=list)
    row_count: int = 1
    _narrow_bars_by_column: dict[int, list[Bar]] = field(default_factory=dict)
    _row_ends: list[float] = field(default_factory=list)  # the right edge of the last bar in each row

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
    """One bar in place of several. It shows the first failure, or else the widest bar."""
    failures = [bar for bar in bars if bar.style == "failed"]
    shown = failures[0] if failures else max(bars, key=lambda bar: bar.width)
    if failures or len(bars) == 1:
        fill = shown.fill
    else:
        covered_share = sum(bar.width * bar.fill for bar in bars) / COLUMN_WIDTH
        fill = min(max(covered_share, MIN_COLUMN_FILL), 1)
    return Bar(left, left + COLUMN_WIDTH, shown.style, shown.event, shown.name, shown.ms, fill, note=note)


@dataclass
class Timeline:
    axis: Axis
    lanes: dict[str, Lane]
    markers: list[Bar]

    def percent(self, x: float) -> str:
        """A pixel position as a percentage, so that the drawing stretches with the page."""
        return f"{100 * x / self.axis.width:.2f}%"

    @property
    def styles(self) -> set[str]:
        """The styles that are in use, for the legend."""
        bar_styles = {bar.style for lane in self.lanes.values() for bar in lane.bars}
        return bar_styles | {marker.style for marker in self.markers}

    @cached_property
    def minimap_paths(self) -> dict[str, str]:
        """One SVG path for each style. The model's time has the full height, and tools and waits lie on top of it."""
        shapes_by_style: dict[str, list[str]] = {}
        for lane in ("model", "tools", "waiting"):
            for bar in self.lanes[lane].bars:
                height = MINIMAP_HEIGHT if lane == "model" else round(MINIMAP_HEIGHT * bar.fill)
                rectangle = f"M{bar.left:.0f} {MINIMAP_HEIGHT}v-{height}H{bar.right:.0f}V{MINIMAP_HEIGHT}"
                shapes_by_style.setdefault(bar.style, []).append(rectangle)
        return {style: "".join(shapes) for style, shapes in shapes_by_style.items()}

    def ticks(self) -> Iterator[tuple[float, str]]:
        """The pixel position and the label of each time mark above the lanes."""
        positions = range(0, self.axis.width - TICK_SPACING // 2, TICK_SPACING)
        tick_times = [self.axis.time_at(x) for x in positions]
        span_ms = tick_times[-1] - tick_times[0]
        for x, time in zip(positions, tick_times, strict=True):
            if span_ms > DAY_MS:
                yield x, times.stamp(time, "%m-%d %H:%M")
            elif span_ms < MAX_SPAN_WITH_MILLISECONDS:
                yield x, f"{times.clock(time)}.{time % 1000:03}"
            else:
                yield x, times.clock(time)
