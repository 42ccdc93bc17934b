"""Build the timeline of a session from its turns, steps, calls and waits."""

from operator import attrgetter

from django.utils.translation import gettext as _

from sessions_app.formatting import labels
from sessions_app.models import Session, event_number_of
from sessions_app.queries import spans
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.spans import ActivitySpan, Marker, StepSpan, TurnSpan
from sessions_app.transcript import FAILED_STATUSES, Kind, TimePart
from sessions_app.web.session.timeline_axis import Axis, find_breaks
from sessions_app.web.session.timeline_shapes import COLUMN_WIDTH, Bar, Lane, Timeline

# With more visible steps than this, turns narrower than MIN_DETAILED_WIDTH are drawn from their stored totals.
MAX_DETAILED_STEPS = 400
MIN_DETAILED_WIDTH = 24
MIN_PHASES_WIDTH = 2 * COLUMN_WIDTH
MIN_TOTAL_FILL = 0.1
MARKER_SPACING = 2 * COLUMN_WIDTH
BAR_HEIGHTS = {"turns": 32, "steps": 22, "model": 48, "tools": 48, "waiting": 28, "subagents": 28}
MAX_LABEL_LENGTH = 80
MAX_SHORTENED_WAITS = 12
WAIT_PARTS = (TimePart.APPROVAL, TimePart.RETRY, TimePart.ESTIMATED_WAIT)
MARKER_STYLES: dict[str, str] = {Kind.TODOS: "todo", Kind.COMPACTION: "session"}  # all other markers are failures

Zoom = tuple[float, float] | None


def load_turn_spans(session: Session) -> list[TurnSpan]:
    """The turns that have times. Without any, there is no timeline."""
    return spans.turn_spans(SessionRange(session))


def build_axis(session: Session, turns: list[TurnSpan], width: int, zoom: Zoom, *, real_time: bool) -> Axis:
    """The axis over all turns. With `real_time`, no pause is cut out."""
    breaks = [] if real_time else find_breaks(turns, _waits_to_shorten(session))
    return Axis(min(turn.start for turn in turns), max(turn.end for turn in turns), breaks, width, zoom)


def _waits_to_shorten(session: Session) -> list[ActivitySpan]:
    """The longest waits, if waiting took more than a tenth of the active time."""
    waited_ms = sum(_wait_ms_by_part(session).values())
    if waited_ms <= (session.active_ms or 0) / 10:
        return []
    return spans.longest_waits(SessionRange(session), MAX_SHORTENED_WAITS)


def _wait_ms_by_part(totals: Session | TurnSpan) -> dict[TimePart, int]:
    return {part: getattr(totals, f"{part}_ms") or 0 for part in WAIT_PARTS}


def build_timeline(session: Session, width: int, zoom: Zoom = None, *, real_time: bool = False) -> Timeline | None:
    """The timeline for a width in pixels, or None if the log records no times."""
    all_turns = load_turn_spans(session)
    if not all_turns:
        return None
    axis = build_axis(session, all_turns, width, zoom, real_time=real_time)
    scope = _visible_range(session, axis)
    turns = [turn for turn in all_turns if turn.end >= (scope.start or 0) and turn.start <= (scope.end or axis.end)]
    builder = TimelineBuilder(axis)

    has_few_steps = sum(turn.steps for turn in turns) <= MAX_DETAILED_STEPS
    detailed_turns = []
    for turn in turns:
        builder.add_turn(turn)
        if has_few_steps or axis.x_at(turn.end) - axis.x_at(turn.start) >= MIN_DETAILED_WIDTH:
            detailed_turns.append(turn)
        else:
            builder.add_turn_totals(turn)

    in_detailed_turns = spans.in_turns_q(detailed_turns)
    for step in spans.step_spans(scope, in_detailed_turns):
        builder.add_step(step)
    calls_and_waits = [*spans.call_spans(scope, in_detailed_turns), *spans.wait_spans(scope, in_detailed_turns)]
    for span in sorted(calls_and_waits, key=attrgetter("start")):
        builder.add_call_or_wait(span)
    for child in spans.subagents_in_range(scope):
        builder.add_subagent(child)
    return builder.finish(spans.markers(scope))


def _visible_range(session: Session, axis: Axis) -> SessionRange:
    """The range is open where an end of the axis is visible, because a compaction may come after the last turn."""
    first, last = axis.visible_times
    return SessionRange(session, first if axis.left > 0 else None, last if axis.right < axis.length else None)


class TimelineBuilder:
    """Turns periods of time into bars, and puts each bar into its lane."""

    def __init__(self, axis: Axis) -> None:
        self.axis = axis
        lane_names = {
            "turns": _("Turns"),
            "steps": _("Steps"),
            "model": _("Model"),
            "tools": _("Tools"),
            "waiting": _("Waiting"),
            "subagents": _("Subagents"),
        }
        self.lanes = {key: Lane(name, axis.width, BAR_HEIGHTS[key]) for key, name in lane_names.items()}
        # These are translated once, because a timeline has thousands of bars.
        self.phase_names = labels.phases()
        self.part_names = labels.time_parts()
        self.turn_format = _("Turn %(number)s")
        self.step_format = _("Step %(number)s")

    def _bar(self, start: int, end: int, style: str, event: int, label: str) -> Bar:
        return Bar(self.axis.x_at(start), self.axis.x_at(end), style, event, label, end - start, has_caption=True)

    def add_turn(self, turn: TurnSpan) -> None:
        name = self.turn_format % {"number": turn.number}
        label = f"{name} · {turn.prompt[:MAX_LABEL_LENGTH]}" if turn.prompt else name
        bar = self._bar(turn.start, turn.end, "turn", event_number_of(turn.id), label)
        self.lanes["turns"].add(bar._replace(short_name=str(turn.number)))

    def add_turn_totals(self, turn: TurnSpan) -> None:
        """Draw a narrow turn as one bar in each lane. A bar's height shows its share of the turn's time."""
        name = self.turn_format % {"number": turn.number}
        event = event_number_of(turn.id)
        left = self.axis.x_at(turn.start)
        right = self.axis.x_at(turn.end)
        steps_lane = self.lanes["steps"]
        steps_lane.add(Bar(left, right, "step", event, f"{name} · {steps_lane.name}: {turn.steps}"))
        wait_ms = _wait_ms_by_part(turn)
        longest_wait_part = max(wait_ms, key=lambda part: wait_ms[part])
        totals = (
            (self.lanes["model"], "assistant", turn.model_ms),
            (self.lanes["tools"], "tool", turn.tools_ms),
            (self.lanes["waiting"], longest_wait_part, sum(wait_ms.values())),
        )
        turn_ms = max(turn.end - turn.start, 1)
        for lane, style, ms in totals:
            if ms:
                fill = max(ms / turn_ms, MIN_TOTAL_FILL)
                lane.add(Bar(left, right, style, event, f"{name} · {lane.name}", ms, fill))

    def add_step(self, step: StepSpan) -> None:
        """Draw a step and the model's time in it, which is split into phases if there is room."""
        event = event_number_of(step.id)
        name = self.step_format % {"number": step.number}
        self.lanes["steps"].add(self._bar(step.start, step.end, "step", event, name))
        model_bar = self._bar(step.start, step.model.end, "assistant", event, self.part_names[TimePart.MODEL])
        if not step.first_token or model_bar.width < MIN_PHASES_WIDTH:
            self.lanes["model"].add(model_bar)
            return
        for phase, start, end in step.phases:
            self.lanes["model"].add(self._bar(start, end, phase, event, self.phase_names[phase]))

    def add_call_or_wait(self, span: ActivitySpan) -> None:
        subject = span.subject[:MAX_LABEL_LENGTH]
        if span.part is TimePart.TOOLS:
            lane = self.lanes["tools"]
            label = f"{span.name}  {' '.join(subject.split())}"
            style = "failed" if span.status in FAILED_STATUSES else "tool"
        else:
            lane = self.lanes["waiting"]
            label = f"{self.part_names[span.part]}  {subject or span.name}"
            style = span.part
        lane.add(self._bar(span.start, span.end, style, span.event, label.strip()), stacked=True)

    def add_subagent(self, child: Session) -> None:
        spawning_event = event_number_of(child.spawned_by_id or 0)
        bar = self._bar(child.started_at, child.updated_at, "session", spawning_event, str(child))
        self.lanes["subagents"].add(bar, stacked=True)

    def finish(self, markers: list[Marker]) -> Timeline:
        for lane in self.lanes.values():
            lane.merge_narrow_bars()
        return Timeline(self.axis, self.lanes, self._marker_bars(markers))

    def _marker_bars(self, markers: list[Marker]) -> list[Bar]:
        """Markers that lie close together become one, but only within a style, so that no failure is hidden."""
        groups: dict[tuple[int, str], list[Marker]] = {}
        for marker in markers:
            column = int(self._marker_x(marker) // MARKER_SPACING)
            groups.setdefault((column, MARKER_STYLES.get(marker.kind, "failed")), []).append(marker)
        names = labels.kinds() | labels.call_statuses()
        bars = []
        for (_column, style), group in groups.items():
            first = group[0]
            label = f"{names[first.kind]} {first.label}".strip()
            if len(group) > 1:
                label += f" ×{len(group)}"
            x = self._marker_x(first)
            bars.append(Bar(x, x, style, first.event, label))
        return bars

    def _marker_x(self, marker: Marker) -> float:
        """The marker's position, kept inside the drawing so that its whole shape shows."""
        return min(max(self.axis.x_at(marker.time), COLUMN_WIDTH), self.axis.width - COLUMN_WIDTH)
