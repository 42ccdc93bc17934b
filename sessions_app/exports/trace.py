"""The trace export, in Chrome's trace event format, which Perfetto opens."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from heapq import heappop, heappush
from typing import NamedTuple

from django.utils.translation import gettext as _

from sessions_app.exports.json_stream import stream_json_object
from sessions_app.formatting import labels
from sessions_app.formatting.markup import first_line
from sessions_app.models import Session, event_number_of
from sessions_app.queries import spans
from sessions_app.queries.export_rows import all_call_spans, all_step_spans, all_wait_spans
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.tokens import all_model_calls
from sessions_app.serializers.common import iso_time
from sessions_app.transcript import Json, Purpose, TimePart

PROCESS_ID = 1
NO_THREAD = 0  # for events that belong to the whole process


class TraceEventType(StrEnum):
    METADATA = "M"
    SLICE = "X"
    INSTANT = "i"
    COUNTER = "C"


class Slice(NamedTuple):
    """One bar in a trace viewer. Its times are Unix milliseconds."""

    name: str
    start: int
    end: int
    args: Json


def write(session: Session, masked_count: int | None) -> Iterator[str]:
    scope = SessionRange(session)
    tracks = _slices_by_track(scope)
    slice_starts = (item.start for slices in tracks.values() for item in slices)
    start_time = min([session.started_at, *slice_starts])
    about = {
        "id": session.key,
        "source": session.source,
        "started_at": iso_time(start_time),
        "masked_secrets": masked_count,
    }
    events = TraceEvents(scope, start_time).all_events(tracks)
    return stream_json_object({"displayTimeUnit": "ms", "otherData": about}, traceEvents=events)


def _slices_by_track(scope: SessionRange) -> dict[str, list[Slice]]:
    steps = all_step_spans(scope)
    return {
        _("Turns"): [_turn_slice(turn) for turn in spans.turn_spans(scope)],
        _("Steps"): [_step_slice(step) for step in steps],
        _("Model"): [item for step in steps for item in _model_slices(step)],
        _("Tools"): [_call_slice(call) for call in all_call_spans(scope)],
        _("Waiting"): [_wait_slice(wait) for wait in all_wait_spans(scope)],
        _("Subagents"): [_subagent_slice(child) for child in spans.subagents_in_range(scope) if child.started_at],
    }


def _turn_slice(turn: spans.TurnSpan) -> Slice:
    name = _("Turn %(number)s") % {"number": turn.number}
    return Slice(name, turn.start, turn.end, _args(turn.id, status=turn.status, prompt=turn.prompt))


def _step_slice(step: spans.StepSpan) -> Slice:
    return Slice(_("Step %(number)s") % {"number": step.number}, step.start, step.end, _args(step.id))


def _model_slices(step: spans.StepSpan) -> list[Slice]:
    """The phases of the model's time, or one slice for all of it if the log does not time the first token."""
    if not step.first_token:
        return [Slice(labels.time_parts()[TimePart.MODEL], step.start, step.model.end, _args(step.id))]
    return [Slice(labels.phases()[phase], start, end, _args(step.id)) for phase, start, end in step.phases]


def _call_slice(call: spans.ActivitySpan) -> Slice:
    return Slice(call.name, call.start, call.end, _args(call.event, subject=call.subject, status=call.status))


def _wait_slice(wait: spans.ActivitySpan) -> Slice:
    name = labels.time_parts()[wait.part]
    return Slice(name, wait.start, wait.end, _args(wait.event, about=wait.name, outcome=wait.status))


def _subagent_slice(child: Session) -> Slice:
    return Slice(first_line(str(child)), child.started_at, child.updated_at, {"id": child.key})


def _args(event_id: int, **facts: str) -> Json:
    """What a viewer shows for a selected slice: the event's number, and the facts that are not empty."""
    return {"event": event_number_of(event_id), **{name: fact for name, fact in facts.items() if fact}}


class TraceEvents:
    """Makes the trace's events. Their times are microseconds since `start_time`."""

    def __init__(self, scope: SessionRange, start_time: int) -> None:
        self.scope = scope
        self.start_time = start_time

    def all_events(self, tracks: dict[str, list[Slice]]) -> Iterator[Json]:
        yield self._metadata("process_name", NO_THREAD, {"name": first_line(str(self.scope.session))})
        thread = 1
        for track_name, slices in tracks.items():
            for thread_slices in _split_into_threads(slices):
                yield from self._thread_header(thread, track_name)
                yield from self._slice_events(thread, thread_slices)
                thread += 1
        yield from self._thread_header(thread, _("Markers"))
        yield from self._marker_events(thread)
        yield from self._counter_events()

    def _thread_header(self, thread: int, name: str) -> Iterator[Json]:
        yield self._metadata("thread_name", thread, {"name": name})
        yield self._metadata("thread_sort_index", thread, {"sort_index": thread})

    def _slice_events(self, thread: int, slices: list[Slice]) -> Iterator[Json]:
        for item in slices:
            event = self._event(TraceEventType.SLICE, item.name, thread, item.start, item.args)
            yield event | {"dur": _microseconds(item.end - item.start)}

    def _marker_events(self, thread: int) -> Iterator[Json]:
        names = labels.kinds() | labels.call_statuses()
        for marker in spans.markers(self.scope):
            args = _args(marker.event, about=marker.label)
            event = self._event(TraceEventType.INSTANT, names[marker.kind], thread, marker.time, args)
            yield event | {"s": "t"}  # the marker is drawn on its own thread only

    def _counter_events(self) -> Iterator[Json]:
        """The context size, and the running total of output tokens."""
        output_tokens = 0
        for usage in all_model_calls(self.scope):
            output_tokens += usage.output or 0
            if usage.time and usage.prompt_size and usage.purpose == Purpose.REPLY:
                for name, tokens in ((_("Context size"), usage.prompt_size), (_("Output"), output_tokens)):
                    yield self._event(TraceEventType.COUNTER, name, NO_THREAD, usage.time, {"tokens": tokens})

    def _metadata(self, name: str, thread: int, args: Json) -> Json:
        return self._event(TraceEventType.METADATA, name, thread, self.start_time, args)

    def _event(self, event_type: TraceEventType, name: str, thread: int, time: int, args: Json) -> Json:
        timestamp = _microseconds(time - self.start_time)
        return {"ph": event_type, "name": name, "pid": PROCESS_ID, "tid": thread, "ts": timestamp, "args": args}


def _microseconds(ms: int) -> int:
    return max(ms, 0) * 1000


def _split_into_threads(slices: Iterable[Slice]) -> list[list[Slice]]:
    """Lists of slices that do not overlap, because viewers drop slices that overlap on one thread."""
    threads: list[list[Slice]] = []
    busy_threads: list[tuple[int, int]] = []  # a heap of (end of its last slice, index)
    free_threads: list[int] = []  # a heap of indexes
    for item in sorted(slices, key=lambda item: (item.start, item.end)):
        while busy_threads and busy_threads[0][0] <= item.start:
            _end, index = heappop(busy_threads)
            heappush(free_threads, index)
        if free_threads:
            index = heappop(free_threads)
        else:
            index = len(threads)
            threads.append([])
        threads[index].append(item)
        heappush(busy_threads, (item.end, index))
    return threads
