"""The periods of time in a session: turns, model calls, tool calls and waits."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise
from operator import attrgetter, itemgetter
from typing import NamedTuple

from django.db.models import F, Q

from sessions_app.analysis.timesplit import split_time
from sessions_app.models import Approval, Event, Session, Step, ToolCall, Turn, WithTimeSplit, event_number_of
from sessions_app.queries.bounds import end_of_step
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.steps import step_names
from sessions_app.transcript import FAILED_STATUSES, CallStatus, Kind, Outcome, Relation, Span, TimePart, Wait

MAX_SUBJECT_LENGTH = 200
MAX_SUBAGENTS = 200


class ActivitySpan(NamedTuple):
    """A period that was spent on one thing: a model call, a tool call or a wait."""

    part: TimePart
    start: int
    end: int
    event: int
    name: str = ""  # the tool's name, or the error code of a retry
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
    """The times of one step. The last four say when its tokens, text and arguments began and when its reply ended."""

    id: int
    number: int
    start: int
    end: int
    first_token: int | None
    text: int | None
    arguments: int | None
    replied: int | None

    @property
    def model(self) -> ActivitySpan:
        """The part of the step in which the model was answering."""
        return ActivitySpan(TimePart.MODEL, self.start, self.replied or self.end, event_number_of(self.id))

    @property
    def phases(self) -> list[tuple[str, int, int]]:
        """The name, start and end of each phase of the model's answer. Empty if the first token was not timed."""
        if not self.first_token:
            return []
        starts = {"wait": self.start, "reasoning": self.first_token, "text": self.text, "arguments": self.arguments}
        in_order = sorted(((name, time) for name, time in starts.items() if time), key=itemgetter(1))
        boundaries = [*in_order, ("end", self.model.end)]
        return [(name, start, end) for (name, start), (_next, end) in pairwise(boundaries) if end > start]


class Marker(NamedTuple):
    """A single moment on the timeline."""

    kind: str  # an event's kind, or a failed call's status
    time: int
    event: int
    label: str


def turn_spans(scope: SessionRange) -> list[TurnSpan]:
    """Return the turns whose times are known."""
    turns = scope.rows(Turn).filter(active_ms__isnull=False)
    renamed = {"start": "started_at", "end": "ended_at"}
    columns = [renamed.get(name, name) for name in TurnSpan._fields]
    return [TurnSpan(*row) for row in turns.values_list(*columns)]


def step_spans(scope: SessionRange, condition: Q) -> list[StepSpan]:
    """Return the steps that meet the condition and whose times are known."""
    steps = scope.rows(Step).filter(condition, started_at__isnull=False, ended_at__isnull=False)
    columns = ("id", "number", "started_at", "ended_at", "first_token_at", "text_at", "arguments_at", "replied_at")
    return [StepSpan(*row) for row in steps.values_list(*columns)]


def call_spans(scope: SessionRange, condition: Q) -> Iterator[ActivitySpan]:
    """Yield the time in which each tool call ran. It starts after the call's wait for approval."""
    calls = scope.rows(ToolCall).filter(condition, started_at__isnull=False)
    calls = calls.annotate(running_at=F("started_at") + F("wait_ms"))
    columns = ("pk", "running_at", "ended_at", "name", "subject", "status")
    for pk, start, end, name, subject, status in calls.values_list(*columns):
        yield ActivitySpan(
            TimePart.TOOLS, start, end or start, event_number_of(pk), name, subject[:MAX_SUBJECT_LENGTH], status
        )


def wait_spans(scope: SessionRange, condition: Q) -> Iterator[ActivitySpan]:
    """Yield the waits for approvals, the waits before retries, and the estimated waits for the user."""
    yield from _approval_spans(scope, condition)
    yield from _retry_spans(scope, condition)
    yield from _estimated_wait_spans(scope.session, _estimated_waits(scope, condition))


def _approval_spans(scope: SessionRange, condition: Q) -> Iterator[ActivitySpan]:
    approvals = scope.rows(Approval).filter(condition, asked_at__isnull=False)
    columns = ("pk", "asked_at", "decided_at", "tool", "call__subject", "outcome")
    for pk, start, end, tool, subject, outcome in approvals.values_list(*columns):
        short_subject = (subject or "")[:MAX_SUBJECT_LENGTH]
        yield ActivitySpan(TimePart.APPROVAL, start, end or start, event_number_of(pk), tool, short_subject, outcome)


def _retry_spans(scope: SessionRange, condition: Q) -> Iterator[ActivitySpan]:
    """Yield the delay of each retry in the range's turns, even if it starts outside the time range."""
    if not scope.session.retry_ms:
        return
    retries = Event.objects.filter(condition, pk__range=scope.ids, kind=Kind.RETRY, time__isnull=False)
    for pk, time, label, detail in retries.values_list("pk", "time", "label", "detail"):
        start = time or 0
        delay_ms = (detail or {}).get("ms") or 0
        yield ActivitySpan(TimePart.RETRY, start, start + delay_ms, event_number_of(pk), label)


def _estimated_waits(scope: SessionRange, turn_condition: Q) -> list[Wait]:
    """Return the estimated waits for the user that overlap the time range."""
    if not scope.session.estimated_wait_ms:
        return []
    turns = scope.rows(Turn).filter(turn_condition, estimated_wait_ms__gt=0)
    waits = (Wait(**fields) for turn_waits in turns.values_list("waits", flat=True) for fields in turn_waits or ())
    return [wait for wait in waits if wait.end >= (scope.start or 0) and wait.start <= (scope.end or wait.start)]


def _estimated_wait_spans(session: Session, waits: list[Wait]) -> Iterator[ActivitySpan]:
    """Turn the waits into spans. A wait inside a tool call gets that call's name and subject."""
    call_ids = [session.row_id(wait.event) for wait in waits if wait.in_call]
    calls = ToolCall.objects.only("name", "subject").in_bulk(call_ids)
    for wait in waits:
        span = ActivitySpan(TimePart.ESTIMATED_WAIT, wait.start, wait.end, wait.event)
        if wait.in_call:
            call = calls[session.row_id(wait.event)]
            span = span._replace(name=call.name, subject=call.subject[:MAX_SUBJECT_LENGTH])
        yield span


def markers(scope: SessionRange) -> list[Marker]:
    """Return the todo updates, compactions, errors, failed calls and refusals whose moment lies in the range."""
    kinds = (Kind.TODOS, Kind.COMPACTION, Kind.ERROR)
    events = scope.rows(Event).filter(kind__in=kinds).values_list("kind", "time", "pk", "label")
    calls = scope.rows(ToolCall).filter(ToolCall.OWN_FAILURE).values_list("status", "ended_at", "pk", "name")
    rows = [*events, *calls, *_refusals_without_failed_call(scope)]
    timed = (Marker(kind, time, event_number_of(pk), label) for kind, time, pk, label in rows if time)
    return [marker for marker in timed if scope.includes(marker.time)]


def _refusals_without_failed_call(scope: SessionRange) -> list[tuple[str, int | None, int, str]]:
    if not scope.session.approvals:
        return []
    refusals = scope.rows(Approval).filter(outcome=Outcome.DENIED).exclude(call__status__in=FAILED_STATUSES)
    return [(CallStatus.REJECTED, *row) for row in refusals.values_list("decided_at", "pk", "tool")]


def in_turns_q(turns: list[TurnSpan]) -> Q:
    """Match the rows of these turns. Consecutive turns share one id range, which keeps the SQL short."""
    if not turns:
        return Q(pk__in=[])
    id_ranges = [[turns[0].id, turns[0].last_id]]
    for previous, turn in pairwise(turns):
        if turn.number == previous.number + 1:
            id_ranges[-1][1] = turn.last_id
        else:
            id_ranges.append([turn.id, turn.last_id])
    return Q(*(Q(pk__range=id_range) for id_range in id_ranges), _connector=Q.OR)


def time_split(scope: SessionRange) -> WithTimeSplit:
    """Return how the active time in the range divides into model, tools, approvals, retries and estimated waits."""
    if not scope.ranged or scope.session.active_ms is None:
        return scope.session
    active_ms = 0
    totals = dict.fromkeys(TimePart, 0)
    for turn in turn_spans(scope):
        start = max(turn.start, scope.start or 0)
        end = min(turn.end, scope.end or turn.end)
        active_ms += max(end - start, 0)
        turn_parts = _split_turn(scope, turn, start, end)
        for part in TimePart:
            totals[part] += turn_parts[part]
    return Turn(active_ms=active_ms, **{f"{part}_ms": ms for part, ms in totals.items()})


def _split_turn(scope: SessionRange, turn: TurnSpan, start: int, end: int) -> dict[TimePart, int]:
    """Return the milliseconds of each part between two times in a turn. A whole turn has them stored."""
    if (start, end) == (turn.start, turn.end):
        return {part: getattr(turn, f"{part}_ms") for part in TimePart}
    in_turn = in_turns_q([turn])
    model_spans = (step.model for step in step_spans(scope, in_turn))
    spans = [*model_spans, *call_spans(scope, in_turn), *wait_spans(scope, in_turn)]
    return split_time((Span(span.part, span.start, span.end) for span in spans), start, end)


def longest_spans(scope: SessionRange, count: int = 3) -> list[ActivitySpan]:
    """Return the longest tool calls, model calls and waits. A call's time leaves out the waits inside it."""
    spans = [*_longest_tool_calls(scope, count), *_longest_model_calls(scope, count), *longest_waits(scope, count)]
    return nlargest(count, (span for span in spans if span.ms > 0), key=attrgetter("ms"))


def longest_waits(scope: SessionRange, count: int) -> list[ActivitySpan]:
    """Return the longest waits of any kind, the longest first."""
    decided = scope.rows(Approval).filter(decided_at__isnull=False)
    approval_ids = decided.order_by(F("asked_at") - F("decided_at")).values_list("pk", flat=True)[:count]
    retry_ids = scope.rows(Event).filter(kind=Kind.RETRY).values("pk")
    estimated = nlargest(count, _estimated_waits(scope, Q()), key=lambda wait: wait.end - wait.start)
    waits = [
        *_approval_spans(scope, Q(pk__in=list(approval_ids))),
        *_retry_spans(scope, Q(pk__in=retry_ids)),
        *_estimated_wait_spans(scope.session, estimated),
    ]
    return nlargest(count, waits, key=attrgetter("ms"))


def _longest_tool_calls(scope: SessionRange, count: int) -> Iterator[ActivitySpan]:
    """Yield the tool calls that ran longest. Only the length of these spans is real: each starts at 0."""
    timed = scope.rows(ToolCall).filter(started_at__isnull=False, ended_at__isnull=False)
    longest_first = timed.exclude(status=CallStatus.REJECTED).order_by(F("started_at") + F("wait_ms") - F("ended_at"))
    for call in longest_first[:count]:
        subject = call.subject[:MAX_SUBJECT_LENGTH]
        yield ActivitySpan(TimePart.TOOLS, 0, call.duration_ms or 0, call.event_number, call.name, subject, call.status)


def _longest_model_calls(scope: SessionRange, count: int) -> Iterator[ActivitySpan]:
    """Yield the longest model calls, each shortened by the retry delays and the long silences inside it."""
    answered = scope.rows(Step).filter(replied_at__isnull=False, started_at__isnull=False)
    # Twice as many are loaded, because some become short once their waits are taken out.
    step_ids = list(answered.order_by(F("started_at") - F("replied_at")).values_list("pk", flat=True)[: 2 * count])
    names = step_names(step_ids)
    silences = [wait for wait in _estimated_waits(scope, Q()) if not wait.in_call]
    for step in step_spans(scope, Q(pk__in=step_ids)):
        span = step.model
        silent_ms = sum(max(min(wait.end, span.end) - max(wait.start, span.start), 0) for wait in silences)
        yield span._replace(end=span.end - _retry_delay_ms(scope.session, step) - silent_ms, name=names[step.id])


def _retry_delay_ms(session: Session, step: StepSpan) -> int:
    """Add up the delays of the retries in the step's model call."""
    if not session.retry_ms:
        return 0
    retries = _retry_spans(SessionRange(session), Q(pk__range=(step.id, end_of_step(step.id))))
    return sum(retry.ms for retry in retries if step.model.start <= retry.start < step.model.end)


def subagents_in_range(scope: SessionRange) -> list[Session]:
    """Return the direct subagents that were active in the time range, in the order in which they started."""
    subagents = scope.session.children.filter(relation=Relation.SUBAGENT, updated_at__gte=scope.start or 1)
    if scope.end is not None:
        subagents = subagents.filter(started_at__lte=scope.end)
    return list(subagents.order_by("started_at")[:MAX_SUBAGENTS])
