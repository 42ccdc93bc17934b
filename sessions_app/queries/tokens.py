"""Where the tokens went."""

from collections.abc import Iterable
from typing import NamedTuple, cast

from django.db.models import Count, F, Q, Sum
from typing_extensions import TypedDict

from sessions_app.agents import SOURCES
from sessions_app.analysis.cost.rates import TOKEN_KINDS
from sessions_app.models import Event, KeptLog, Session, Step, ToolCall, Turn, Usage, WithTokens, number_of
from sessions_app.queries.scope import Scope
from sessions_app.queries.sessions import subagents_of
from sessions_app.transcript import Kind, Purpose

FIELDS = (*TOKEN_KINDS, "reasoning")
_SUMS = {f"sum_{name}": Sum(name) for name in FIELDS}
MOST_STEPS_TO_DRAW = 600


class Point(NamedTuple):
    """One model call, or one turn of a long session."""

    event: int
    time: int | None
    purpose: str
    input: int
    cache_read: int
    cache_write: int
    output: int
    reasoning: int
    context: int


def total_of(parts: Iterable[WithTokens]) -> WithTokens:
    columns = zip(*([getattr(part, name) for name in FIELDS] for part in parts), strict=True)
    known = ([value for value in column if value is not None] for column in columns)
    return Usage(**{name: sum(values) if values else None for name, values in zip(FIELDS, known, strict=False)})


def by_purpose(scope: Scope) -> list[tuple[Usage, int]]:
    """The totals for each purpose and model, with the number of calls."""
    groups = scope.rows(Usage).values_list("purpose", "model").annotate(calls=Count("pk"), **_SUMS)
    return [
        (Usage(purpose=purpose, model=model, **dict(zip(FIELDS, sums, strict=True))), calls)
        for purpose, model, calls, *sums in groups.order_by("-calls")
    ]


def own_total(scope: Scope) -> WithTokens:
    return total_of(usage for usage, _ in by_purpose(scope)) if scope.ranged else scope.session


def descendants(session: Session) -> list[Session]:
    return [child for children in subagents_of([session]).values() for child in children]


def cache_hit_rate(tokens: WithTokens) -> float | None:
    return tokens.cache_read / tokens.prompt_size if tokens.cache_read is not None and tokens.prompt_size else None


def series(scope: Scope) -> tuple[list[Point], bool]:
    """The points to draw, and whether they are turns."""
    turns = scope.rows(Turn)
    size = turns.aggregate(turns=Count("pk"), steps=Sum("steps"))
    if by_turn := (size["steps"] or 0) > MOST_STEPS_TO_DRAW and size["turns"] >= 60:
        rows = turns.exclude(output=None).values_list("pk", "started_at", *FIELDS, "context")
        return [Point(number_of(pk), time, Purpose.REPLY, *(n or 0 for n in rest)) for pk, time, *rest in rows], by_turn
    usages = scope.rows(Usage).exclude(purpose=Purpose.TOTAL)
    points = []
    for pk, step, time, purpose, *counts in usages.values_list("pk", "step", "time", "purpose", *FIELDS):
        counts = [count or 0 for count in counts]
        context = sum(counts[:3]) if purpose == Purpose.REPLY else 0
        points.append(Point._make((number_of(step if step and context else pk), time, purpose, *counts, context)))
    return points, by_turn


def context_window(scope: Scope) -> int | None:
    return scope.rows(Step).values_list("context_window", flat=True).last()


def compactions(scope: Scope) -> list[int]:
    return [number_of(pk) for pk in scope.rows(Event).filter(kind=Kind.COMPACTION).values_list("pk", flat=True)]


class Volume(NamedTuple):
    type: str
    group: str
    lines: int
    size: int


def volume(session: Session) -> list[Volume]:
    """Lines and bytes by the agent's event type, the largest first."""
    tallies, source = KeptLog.objects.values_list("volume", flat=True).get(pk=session.pk), SOURCES[session.source]()
    found = [Volume(type, source.group_of(type), lines, size) for type, (lines, size) in tallies.items()]
    return sorted(found, key=lambda row: -row.size)


class Speed(TypedDict):
    """Plain sums, as DSH defines its own statistics: waits are included, and overlapping calls each count."""

    model_ms: int | None
    first_token_ms: int | None
    first_token_steps: int
    decode_ms: int | None
    decode_tokens: int | None
    tool_ms: int | None


def speed(scope: Scope) -> Speed:
    answered = scope.rows(Step).filter(replied_at__isnull=False)
    steps = answered.aggregate(
        model_ms=Sum(F("replied_at") - F("started_at")),
        first_token_ms=Sum(F("first_token_at") - F("started_at")),
        first_token_steps=Count("pk", filter=Q(first_token_at__isnull=False)),
    )
    billed = scope.rows(Usage).filter(purpose=Purpose.REPLY, step__first_token_at__isnull=False)
    decoding = billed.aggregate(
        decode_ms=Sum(F("step__replied_at") - F("step__first_token_at")), decode_tokens=Sum("output")
    )
    calls = scope.rows(ToolCall).filter(parent=None)
    return cast(Speed, steps | decoding | calls.aggregate(tool_ms=Sum(F("ended_at") - F("started_at"))))
