"""Chrome trace events, for Perfetto. Times are microseconds from the session's start."""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import gettext as _

from sessions_app.exports.document import json_object
from sessions_app.formatting import labels
from sessions_app.formatting.markup import first_line
from sessions_app.models import Session, number_of
from sessions_app.queries import spans
from sessions_app.queries.scope import Scope
from sessions_app.queries.tokens import series
from sessions_app.serializers.common import iso
from sessions_app.transcript import Json, Part

PROCESS = 1


class Slice(NamedTuple):
    name: str
    start: int
    end: int
    args: Json


def write(session: Session, masked: int | None) -> Iterator[str]:
    scope = Scope(session)
    tracks = _tracks(scope)
    origin = min([session.started_at, *(piece.start for slices in tracks.values() for piece in slices)])
    about = {"id": session.key, "source": session.source, "started_at": iso(origin), "masked_secrets": masked}
    return json_object({"displayTimeUnit": "ms", "otherData": about}, traceEvents=_events(scope, tracks, origin))


def _tracks(scope: Scope) -> dict[str, list[Slice]]:
    steps, parts = spans.step_spans(scope, Q()), labels.time_parts()
    turn_name, step_name = _("Turn %(number)s"), _("Step %(number)s")
    return {
        _("Turns"): [
            Slice(turn_name % {"number": t.number}, t.start, t.end, _about(t.id, status=t.status, prompt=t.prompt))
            for t in spans.turn_spans(scope)
        ],
        _("Steps"): [Slice(step_name % {"number": s.number}, s.start, s.end, _about(s.id)) for s in steps],
        _("Model"): [phase for step in steps for phase in _phases(step)],
        _("Tools"): [
            Slice(call.name, call.start, call.end, _about(call.event, subject=call.subject, status=call.status))
            for call in spans.call_spans(scope, Q())
        ],
        _("Waiting"): [
            Slice(parts[wait.part], wait.start, wait.end, _about(wait.event, about=wait.name, outcome=wait.status))
            for wait in spans.wait_spans(scope, Q())
        ],
        _("Subagents"): [
            Slice(first_line(str(child)), child.started_at, child.updated_at, {"id": child.key})
            for child in spans.subagent_spans(scope)
            if child.started_at
        ],
    }


def _about(event: int, **facts: str) -> Json:
    return {"event": number_of(event), **{name: fact for name, fact in facts.items() if fact}}


def _phases(step: spans.StepSpan) -> Iterator[Slice]:
    if not step.first_token:
        yield Slice(labels.time_parts()[Part.MODEL], step.start, step.model.end, _about(step.id))
    for name, start, end in step.phases:
        yield Slice(labels.phases()[name], start, end, _about(step.id))


def _events(scope: Scope, tracks: dict[str, list[Slice]], origin: int) -> Iterator[Json]:
    def event(phase: str, name: str, thread: int, time: int, args: Json, **more: object) -> Json:
        at = max(time - origin, 0) * 1000
        return {"ph": phase, "name": name, "pid": PROCESS, "tid": thread, "ts": at, "args": args, **more}

    def named(thread: int, name: str) -> Iterator[Json]:
        yield event("M", "thread_name", thread, origin, {"name": name})
        yield event("M", "thread_sort_index", thread, origin, {"sort_index": thread})

    yield event("M", "process_name", 0, origin, {"name": first_line(str(scope.session))})
    threads = count(1)
    for track, slices in tracks.items():
        for row, thread in zip(_rows(slices), threads, strict=False):
            yield from named(thread, track)
            for piece in row:
                yield event(
                    "X", piece.name, thread, piece.start, piece.args, dur=max(piece.end - piece.start, 0) * 1000
                )
    thread, names = next(threads), labels.kinds() | labels.call_statuses()
    yield from named(thread, _("Markers"))
    for marker in spans.markers(scope):
        yield event("i", names[marker.kind], thread, marker.time, _about(marker.event, about=marker.label), s="t")
    context, output, written = _("Context size"), _("Output"), 0
    for point in series(scope)[0]:
        written += point.output
        if point.time and point.context:
            yield event("C", context, 0, point.time, {"tokens": point.context})
            yield event("C", output, 0, point.time, {"tokens": written})


def _rows(slices: Iterable[Slice]) -> list[list[Slice]]:
    """Viewers drop slices that overlap on one thread, so those that ran side by side get a thread each."""
    rows: list[list[Slice]] = []
    busy: list[tuple[int, int]] = []
    free: list[int] = []
    for piece in sorted(slices, key=lambda piece: (piece.start, piece.end)):
        while busy and busy[0][0] <= piece.start:
            heappush(free, heappop(busy)[1])
        row = heappop(free) if free else len(rows)
        if row == len(rows):
            rows.append([])
        rows[row].append(piece)
        heappush(busy, (piece.end, row))
    return rows
