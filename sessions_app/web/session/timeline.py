"""Lay a session out in lanes, with no more shapes than there are pixels for."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from django.utils.translation import gettext as _
from rich.cells import cell_len, set_cell_size

from sessions_app.formatting import labels, times
from sessions_app.models import Session, number_of
from sessions_app.queries import spans
from sessions_app.queries.scope import Scope
from sessions_app.queries.spans import StepSpan, Stretch, TurnSpan
from sessions_app.transcript import FAILURES, Kind, Outcome, Part
from sessions_app.web.session.timeline_axis import Axis, find_breaks

COLUMN = 3  # pixels; narrower spans share a column
MOST_STACKED = 6
# Past this many steps in view, a turn narrower than DETAIL_WIDTH is drawn from its stored totals.
MOST_DETAILED_STEPS = 400
DETAIL_WIDTH = 24
TICK_SPACING = 110
WAITS = (Part.APPROVAL, Part.RETRY, Part.ESTIMATED_WAIT)
MAX_SHORTENED_WAITS = 12
CELL_WIDTH = 6.2  # of a letter in a label; Chinese takes two


class Bar(NamedTuple):
    left: float
    right: float
    style: str
    event: int
    name: str
    ms: int | None = None
    fill: float = 1  # of the lane's height
    captioned: bool = False
    row: int = 0
    note: str = ""  # of the others that share its column

    @property
    def tip(self) -> str:
        return self.name + ("" if self.ms is None else f" · {times.duration(max(self.ms, 0))}") + self.note

    @property
    def caption(self) -> str:
        room = int((self.right - self.left - 8) / CELL_WIDTH)
        return self.name if cell_len(self.name) <= room else set_cell_size(self.name, room - 1).rstrip() + "…"


@dataclass
class Lane:
    name: str
    width: int
    bars: list[Bar] = field(default_factory=list)
    rows: int = 1
    _columns: dict[int, list[Bar]] = field(default_factory=dict)
    _busy_until: list[float] = field(default_factory=list)

    def add(self, bar: Bar, *, stacked: bool = False) -> None:
        if bar.right < -0.5 or bar.left > self.width + 0.5:
            return
        if bar.left < 0 or bar.right > self.width - COLUMN:
            bar = bar._replace(left=min(max(bar.left, 0), self.width - COLUMN), right=min(bar.right, self.width))
        if bar.right - bar.left < COLUMN or len(self.bars) > self.width // 2:
            self._columns.setdefault(int(bar.left // COLUMN), []).append(bar)
        else:
            self.bars.append(bar._replace(row=self._free_row(bar)) if stacked else bar)

    def _free_row(self, bar: Bar) -> int:
        busy = self._busy_until
        row = next(
            (row for row, until in enumerate(busy) if until <= bar.left + 0.01), min(len(busy), MOST_STACKED - 1)
        )
        busy[row : row + 1] = [bar.right]
        self.rows = max(self.rows, row + 1)
        return row

    def close(self) -> None:
        others = "\n" + _("and %(count)s more")
        for column, bars in self._columns.items():
            failed = [bar for bar in bars if bar.style == "failed"]
            shown = failed[0] if failed else max(bars, key=lambda bar: bar.right - bar.left)
            busy = sum((bar.right - bar.left) * bar.fill for bar in bars) / COLUMN
            fill = shown.fill if len(bars) == 1 or failed else min(max(busy, 0.15), 1)
            left, note = column * COLUMN, others % {"count": len(bars) - 1} if len(bars) > 1 else ""
            self.bars.append(Bar(left, left + COLUMN, shown.style, shown.event, shown.name, shown.ms, fill, note=note))


@dataclass
class Timeline:
    axis: Axis
    lanes: dict[str, Lane]
    markers: list[Bar]

    def percent(self, x: float) -> str:
        return f"{100 * x / self.axis.width:.2f}%"

    @property
    def styles(self) -> set[str]:
        return {bar.style for lane in self.lanes.values() for bar in lane.bars} | {bar.style for bar in self.markers}

    @cached_property
    def silhouette(self) -> dict[str, str]:
        """The work as one path for each style, in a box 10 high: the model's time, with the rest laid over it."""
        paths: dict[str, list[str]] = {}
        for lane in ("model", "tools", "waiting"):
            for bar in self.lanes[lane].bars:
                height = 10 if lane == "model" else round(10 * bar.fill)
                paths.setdefault(bar.style, []).append(f"M{bar.left:.0f} 10v-{height}H{bar.right:.0f}V10")
        return {style: "".join(shapes) for style, shapes in paths.items()}

    def ticks(self) -> Iterator[tuple[float, str]]:
        axis = self.axis
        moments = [(x, axis.time_at(x)) for x in range(0, axis.width - TICK_SPACING // 2, TICK_SPACING)]
        span = moments[-1][1] - moments[0][1]
        for x, time in moments:
            text = times.stamp(time, "%m-%d %H:%M") if span > 86_400_000 else times.clock(time)
            yield x, f"{text}.{time % 1000:03}" if span < 10_000 else text


def axis_of(
    session: Session, width: int, zoom: tuple[float, float] | None, *, real: bool
) -> tuple[Axis, list[TurnSpan]] | None:
    """None where the log records no times."""
    whole = Scope(session)
    if not (turns := spans.turn_spans(whole)):
        return None
    waited_ms = sum(getattr(session, f"{part}_ms") or 0 for part in WAITS)
    waited = waited_ms > (session.active_ms or 0) / 4
    breaks = [] if real else find_breaks(turns, spans.longest_waits(whole, MAX_SHORTENED_WAITS) if waited else [])
    return Axis(min(turn.start for turn in turns), max(turn.end for turn in turns), breaks, width, zoom), turns


def timeline(
    session: Session, width: int, zoom: tuple[float, float] | None = None, *, real: bool = False
) -> Timeline | None:
    if not (found := axis_of(session, width, zoom, real=real)):
        return None
    axis, turns = found
    scope = Scope(session, axis.time_at(0), axis.time_at(width)) if zoom else Scope(session)
    turns = [turn for turn in turns if turn.end >= (scope.start or 0) and turn.start <= (scope.end or axis.end)]
    drawing = _Drawing(axis)
    few = sum(turn.steps for turn in turns) <= MOST_DETAILED_STEPS
    detailed = []
    for turn in turns:
        if few or axis.x(turn.end) - axis.x(turn.start) >= DETAIL_WIDTH:
            detailed.append(turn)
        drawing.turn(turn, summarised=not detailed or detailed[-1] is not turn)
    among = spans.between(detailed)
    for step in spans.step_spans(scope, among):
        drawing.step(step)
    for stretch in sorted([*spans.call_spans(scope, among), *spans.wait_spans(scope, among)], key=attrgetter("start")):
        drawing.stretch(stretch)
    children = spans.subagent_spans(scope)
    for child in children:
        event = number_of(child.spawned_by_id or 0)
        drawing.add("subagents", child.started_at, child.updated_at, "session", event, str(child), stacked=True)
    for lane in drawing.lanes.values():
        lane.close()
    return Timeline(axis, drawing.lanes, drawing.markers(spans.markers(scope)))


class _Drawing:
    def __init__(self, axis: Axis) -> None:
        self.axis = axis
        names = {
            "turns": _("Turns"),
            "steps": _("Steps"),
            "model": _("Model"),
            "tools": _("Tools"),
            "waiting": _("Waiting"),
            "subagents": _("Subagents"),
        }
        self.lanes = {key: Lane(name, axis.width) for key, name in names.items()}
        self.phases = labels.phases()
        self.parts = labels.time_parts()
        self.turn_name, self.step_name = _("Turn %(number)s"), _("Step %(number)s")

    def add(
        self, lane: str, start: int, end: int, style: str, event: int, label: str, *, stacked: bool = False
    ) -> None:
        bar = Bar(self.axis.x(start), self.axis.x(end), style, event, label, end - start, captioned=True)
        self.lanes[lane].add(bar, stacked=stacked)

    def turn(self, turn: TurnSpan, *, summarised: bool) -> None:
        name, event = self.turn_name % {"number": turn.number}, number_of(turn.id)
        self.add("turns", turn.start, turn.end, "turn", event, f"{name}  {turn.prompt[:80]}".strip())
        if not summarised:
            return
        left, right, length = self.axis.x(turn.start), self.axis.x(turn.end), max(turn.end - turn.start, 1)
        self.lanes["steps"].add(Bar(left, right, "step", event, f"{name} · {self.lanes['steps'].name}: {turn.steps}"))
        waited = {part: getattr(turn, f"{part}_ms") or 0 for part in WAITS}
        for lane, style, ms in (
            ("model", "assistant", turn.model_ms),
            ("tools", "tool", turn.tools_ms),
            ("waiting", max(waited, key=waited.__getitem__), sum(waited.values())),
        ):
            if ms:
                about = f"{name} · {self.lanes[lane].name}"
                self.lanes[lane].add(Bar(left, right, style, event, about, ms, max(ms / length, 0.1)))

    def step(self, step: StepSpan) -> None:
        event, end = number_of(step.id), step.model.end
        self.add("steps", step.start, step.end, "step", event, self.step_name % {"number": step.number})
        if not step.first_token or self.axis.x(end) - self.axis.x(step.start) < 2 * COLUMN:
            self.add("model", step.start, end, "assistant", event, self.parts[Part.MODEL])
            return
        for name, start, stop in step.phases:
            self.add("model", start, stop, name, event, self.phases[name])

    def stretch(self, stretch: Stretch) -> None:
        if stretch.part is Part.TOOLS:
            lane, label = "tools", f"{stretch.name}  {' '.join(stretch.subject[:80].split())}".strip()
            style = "failed" if stretch.status in FAILURES else "tool"
        else:
            lane, label = "waiting", f"{self.parts[stretch.part]}  {stretch.subject[:80] or stretch.name}".strip()
            style = "failed" if stretch.status == Outcome.DENIED else stretch.part
        self.add(lane, stretch.start, stretch.end, style, stretch.event, label, stacked=True)

    def markers(self, found: list[spans.Marker]) -> list[Bar]:
        """One for each sort in each column, so that no failure goes unmarked."""
        names = labels.kinds() | labels.call_statuses()
        styles: dict[str, str] = {Kind.TODOS: "todo", Kind.COMPACTION: "session"}
        first: dict[tuple[int, str], tuple[float, spans.Marker]] = {}
        counts = Counter[tuple[int, str]]()
        for marker in found:
            # A compaction between turns may come after the last of them.
            x = min(max(self.axis.x(marker.time), COLUMN), self.axis.width - COLUMN)
            key = int(x // (2 * COLUMN)), styles.get(marker.kind, "failed")
            first.setdefault(key, (x, marker))
            counts[key] += 1
        return [
            Bar(
                x,
                x,
                key[1],
                mark.event,
                f"{names[mark.kind]} {mark.label}".strip() + f" ×{counts[key]}" * (counts[key] > 1),
            )
            for key, (x, mark) in first.items()
        ]
