"""What took time in a session."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise
from operator import attrgetter, itemgetter
from typing import NamedTuple

from django.db.models import F, Q

from sessions_app.analysis.timesplit import split_time
from sessions_app.models import Approval, Event, Session, Step, ToolCall, Turn, WithTimeSplit, number_of
from sessions_app.queries.scope import Scope
from sessions_app.queries.steps import step_names
from sessions_app.transcript import FAILURES, CallStatus, Kind, Part, Relation, Span, Wait


class Stretch(NamedTuple):
    part: Part
    start: int
    end: int
    event: int
    name: str = ""  # of the tool, or the code of the failure
    subject: str = ""
    status: str = ""

    @property
    def ms(self) -> int:
        return self.end - self.start


class TurnSpan(NamedTuple):
    id: int
    last_id: int
    number: int
    start: int
    end: int
    status: str
    prompt: str
    steps: int
    model_ms: int
    tools_ms: int
    approval_ms: int
    retry_ms: int
    estimated_wait_ms: int


class StepSpan(NamedTuple):
    id: int
    number: int
    start: int
    end: int
    first_token: int | None
    text: int | None
    arguments: int | None
    replied: int | None

    @property
    def model(self) -> Stretch:
        return Stretch(Part.MODEL, self.start, self.replied or self.end, number_of(self.id))

    @property
    def phases(self) -> list[tuple[str, int, int]]:
        """Of the model's time, with their starts and ends. A log that does not time the first token has none."""
        starts = {"wait": self.start, "reasoning": self.first_token, "text": self.text, "arguments": self.arguments}
        begun = sorted(((name, time) for name, time in starts.items() if time and self.first_token), key=itemgetter(1))
        return [
            (name, start, end) for (name, start), (_, end) in pairwise([*begun, ("", self.model.end)]) if end > start
        ]


class Marker(NamedTuple):
    kind: str  # an event's kind, or a failed call's status
    time: int
    event: int
    label: str


def turn_spans(scope: Scope) -> list[TurnSpan]:
    turns = scope.rows(Turn).filter(active_ms__isnull=False)
    names = [{"start": "started_at", "end": "ended_at"}.get(name, name) for name in TurnSpan._fields]
    return [TurnSpan(*row) for row in turns.values_list(*names)]


def step_spans(scope: Scope, among: Q) -> list[StepSpan]:
    steps = scope.rows(Step).filter(among, started_at__isnull=False, ended_at__isnull=False)
    names = ("id", "number", "started_at", "ended_at", "first_token_at", "text_at", "arguments_at", "replied_at")
    return [StepSpan(*row) for row in steps.values_list(*names)]


def call_spans(scope: Scope, among: Q) -> Iterator[Stretch]:
    calls = scope.rows(ToolCall).filter(among, started_at__isnull=False)
    running = calls.annotate(running_at=F("started_at") + F("wait_ms"))  # approval comes before the work
    for pk, start, end, name, subject, status in running.values_list(
        "pk", "running_at", "ended_at", "name", "subject", "status"
    ):
        yield Stretch(Part.TOOLS, start, end or start, number_of(pk), name, subject[:200], status)


def wait_spans(scope: Scope, among: Q) -> Iterator[Stretch]:
    yield from _logged_waits(scope, among)
    yield from _described(_estimated_waits(scope, among))


def _estimated_waits(scope: Scope, among: Q) -> list[tuple[int, Wait]]:
    """Each with the row id of its event."""
    if not scope.session.estimated_wait_ms:
        return []
    stored = scope.rows(Turn).filter(among, estimated_wait_ms__gt=0).values_list("waits", flat=True)
    waits = (Wait(**fields) for of_turn in stored for fields in of_turn or ())
    in_range = (wait for wait in waits if wait.end >= (scope.start or 0) and wait.start <= (scope.end or wait.start))
    return [(scope.session.row_id(wait.event), wait) for wait in in_range]


def _described(waits: list[tuple[int, Wait]]) -> Iterator[Stretch]:
    calls = ToolCall.objects.only("name", "subject").in_bulk([pk for pk, wait in waits if wait.in_call])
    for pk, wait in waits:
        name, subject = (calls[pk].name, calls[pk].subject[:200]) if wait.in_call else ("", "")
        yield Stretch(Part.ESTIMATED_WAIT, wait.start, wait.end, wait.event, name, subject)


def _logged_waits(scope: Scope, among: Q) -> Iterator[Stretch]:
    approvals = scope.rows(Approval).filter(among, asked_at__isnull=False)
    columns = approvals.values_list("pk", "asked_at", "decided_at", "tool", "call__subject", "outcome")
    for pk, start, end, tool, subject, outcome in columns:
        yield Stretch(Part.APPROVAL, start or 0, end or start or 0, number_of(pk), tool, (subject or "")[:200], outcome)
    if scope.session.retry_ms:
        retries = Event.objects.filter(among, pk__range=scope.ids, kind=Kind.RETRY, time__isnull=False)
        for pk, start, label, detail in retries.values_list("pk", "time", "label", "detail"):
            yield Stretch(Part.RETRY, start or 0, (start or 0) + ((detail or {}).get("ms") or 0), number_of(pk), label)


def markers(scope: Scope) -> list[Marker]:
    kinds = (Kind.TODOS, Kind.COMPACTION, Kind.ERROR)
    events = scope.rows(Event).filter(kind__in=kinds).values_list("kind", "time", "pk", "label")
    calls = scope.rows(ToolCall).filter(status__in=FAILURES).values_list("status", "ended_at", "pk", "name")
    return [Marker(kind, time, number_of(pk), label) for kind, time, pk, label in [*events, *calls] if time]


def between(turns: list[TurnSpan]) -> Q:
    """The rows of these turns."""
    ranges: list[list[int]] = []
    for before, turn in zip([None, *turns], turns, strict=False):
        if before and before.number + 1 == turn.number:
            ranges[-1][1] = turn.last_id
        else:
            ranges.append([turn.id, turn.last_id])
    return Q(*(Q(pk__range=ids) for ids in ranges), _connector=Q.OR) if ranges else Q(pk__in=[])


def time_split(scope: Scope) -> WithTimeSplit:
    """The session's own totals, or those of a range: whole turns as stored, and cut ones worked out."""
    if not scope.ranged or scope.session.active_ms is None:
        return scope.session
    active, spent = 0, dict.fromkeys(Part, 0)
    for turn in turn_spans(scope):
        start, end = max(turn.start, scope.start or 0), min(turn.end, scope.end or turn.end)
        parts = {part: getattr(turn, f"{part}_ms") for part in Part}
        if (start, end) != (turn.start, turn.end):
            among = between([turn])
            models = (step.model for step in step_spans(scope, among))
            stretches = [*models, *call_spans(scope, among), *wait_spans(scope, among)]
            parts = split_time((Span(*stretch[:3]) for stretch in stretches), start, end)
        active += max(end - start, 0)
        spent = {part: spent[part] + parts[part] for part in Part}
    return Turn(active_ms=active, **{f"{part}_ms": ms for part, ms in spent.items()})


def longest_waits(scope: Scope, count: int) -> list[Stretch]:
    waits = scope.rows(Approval).filter(decided_at__isnull=False)
    longest = waits.order_by(F("asked_at") - F("decided_at")).values_list("pk", flat=True)[:count]
    retries = scope.rows(Event).filter(kind=Kind.RETRY).values_list("pk", flat=True)[:300]
    estimated = nlargest(count, _estimated_waits(scope, Q()), key=lambda found: found[1].end - found[1].start)
    found = [*_logged_waits(scope, Q(pk__in=[*longest, *retries])), *_described(estimated)]
    return nlargest(count, found, key=attrgetter("ms"))


def longest_spans(scope: Scope, count: int = 3) -> list[Stretch]:
    """Each net of the waits inside it, which are listed on their own."""
    calls = scope.rows(ToolCall).filter(started_at__isnull=False, ended_at__isnull=False)
    ran = calls.exclude(status=CallStatus.REJECTED)
    slow_calls = list(ran.order_by(F("started_at") + F("wait_ms") - F("ended_at"))[:count])
    found = [
        Stretch(Part.TOOLS, 0, call.duration_ms or 0, call.event_number, call.name, call.subject[:200], call.status)
        for call in slow_calls
    ]
    steps = scope.rows(Step).filter(replied_at__isnull=False, started_at__isnull=False)
    slow_steps = steps.order_by(F("started_at") - F("replied_at")).values_list("pk", flat=True)[: 2 * count]
    waits, names = longest_waits(scope, count), step_names(slow_steps)
    silences = [wait for _, wait in _estimated_waits(scope, Q()) if not wait.in_call]
    for step in step_spans(scope, Q(pk__in=list(slow_steps))):
        model = step.model
        inside = (
            _logged_waits(Scope(scope.session), Q(pk__range=(step.id, step.id + 200))) if scope.session.retry_ms else ()
        )
        retried = sum(wait.ms for wait in inside if wait.part is Part.RETRY and model.start <= wait.start < model.end)
        silent = sum(max(min(wait.end, model.end) - max(wait.start, model.start), 0) for wait in silences)
        found.append(model._replace(end=model.end - retried - silent, name=names[step.id]))
    return sorted((span for span in found + waits if span.ms > 0), key=lambda span: -span.ms)[:count]


def subagent_spans(scope: Scope) -> list[Session]:
    children = scope.session.children.filter(relation=Relation.SUBAGENT, updated_at__gte=scope.start or 1)
    return list(
        (children if scope.end is None else children.filter(started_at__lte=scope.end)).order_by("started_at")[:200]
    )
