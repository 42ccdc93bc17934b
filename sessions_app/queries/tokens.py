"""The token counts and the speed of one session."""

from collections.abc import Iterable
from typing import NamedTuple, cast

from django.db.models import Count, F, Q, Sum
from typing_extensions import TypedDict

from sessions_app.agents.unknown import source_named
from sessions_app.analysis.cost.rates import TOKEN_KINDS
from sessions_app.models import Event, KeptLog, Session, Step, ToolCall, Turn, Usage, WithTokens, event_number_of
from sessions_app.queries.paging import Page, load_page
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.sessions import subagents_by_parent
from sessions_app.transcript import Kind, Purpose

TOKEN_FIELDS = (*TOKEN_KINDS, "reasoning")
# A chart shows turns in place of model calls if there are too many steps and enough turns.
MAX_CHARTED_STEPS = 600
MIN_CHARTED_TURNS = 60


class TokenPoint(NamedTuple):
    """One point of a token chart: a model call, or a turn of a long session."""

    event: int
    time: int | None
    purpose: str
    input: int
    cache_read: int
    cache_write: int
    output: int
    reasoning: int
    context: int  # the size of the prompt


def sum_tokens(parts: Iterable[WithTokens]) -> WithTokens:
    """Add up each kind of token. A kind that none of the parts records stays None."""
    totals: dict[str, int] = {}
    for part in parts:
        for name in TOKEN_FIELDS:
            value = getattr(part, name)
            if value is not None:
                totals[name] = totals.get(name, 0) + value
    return Usage(**totals)


def tokens_by_purpose(scope: SessionRange) -> list[tuple[Usage, int]]:
    """Return the token totals and the number of calls for each purpose and model, the most calls first."""
    sums = {f"sum_{name}": Sum(name) for name in TOKEN_FIELDS}
    groups = scope.rows(Usage).values_list("purpose", "model").annotate(calls=Count("pk"), **sums)
    return [
        (Usage(purpose=purpose, model=model, **dict(zip(TOKEN_FIELDS, counts, strict=True))), calls)
        for purpose, model, calls, *counts in groups.order_by("-calls")
    ]


def own_tokens(scope: SessionRange) -> WithTokens:
    """Return the tokens used in the range, without subagents."""
    if not scope.ranged:
        return scope.session
    return sum_tokens(usage for usage, _calls in tokens_by_purpose(scope))


def all_subagents(session: Session) -> list[Session]:
    """Return the session's subagents at any depth."""
    return [child for children in subagents_by_parent([session]).values() for child in children]


def cache_hit_rate(tokens: WithTokens) -> float | None:
    """Return the share of prompt tokens that came from the cache, or None if the log does not say."""
    return tokens.cache_read / tokens.prompt_size if tokens.cache_read is not None and tokens.prompt_size else None


def list_model_calls(scope: SessionRange, cursor: str | None, limit: int) -> Page[Usage]:
    return load_page(scope.rows(Usage), cursor, limit)


def turns_of_model_calls(session: Session, model_calls: list[Usage]) -> list[Turn]:
    """Return the turns from that of the first model call to that of the last."""
    if not model_calls:
        return []
    return list(Turn.own(session).filter(pk__lte=model_calls[-1].pk, last_id__gte=model_calls[0].pk))


def chart_points(scope: SessionRange) -> tuple[list[TokenPoint], bool]:
    """Return the points of the token charts, and whether each point is a turn and not a model call."""
    counts = scope.rows(Turn).aggregate(turns=Count("pk"), steps=Sum("steps"))
    by_turn = (counts["steps"] or 0) > MAX_CHARTED_STEPS and counts["turns"] >= MIN_CHARTED_TURNS
    return _turn_points(scope) if by_turn else _model_call_points(scope), by_turn


def _turn_points(scope: SessionRange) -> list[TokenPoint]:
    rows = scope.rows(Turn).exclude(output=None).values_list("pk", "started_at", *TOKEN_FIELDS, "context")
    return [
        TokenPoint(event_number_of(pk), time, Purpose.REPLY, *(count or 0 for count in counts))
        for pk, time, *counts in rows
    ]


def _model_call_points(scope: SessionRange) -> list[TokenPoint]:
    usages = scope.rows(Usage).exclude(purpose=Purpose.TOTAL)
    points = []
    for pk, step_id, time, purpose, *recorded in usages.values_list("pk", "step", "time", "purpose", *TOKEN_FIELDS):
        fresh, cache_read, cache_write, output, reasoning = (count or 0 for count in recorded)
        context = fresh + cache_read + cache_write if purpose == Purpose.REPLY else 0
        event = event_number_of(step_id if step_id and context else pk)
        points.append(TokenPoint(event, time, purpose, fresh, cache_read, cache_write, output, reasoning, context))
    return points


def context_window(scope: SessionRange) -> int | None:
    """Return the size of the model's context window at the last step."""
    return scope.rows(Step).values_list("context_window", flat=True).last()


def compaction_numbers(scope: SessionRange) -> list[int]:
    """Return the event number of each compaction."""
    return [event_number_of(pk) for pk in scope.rows(Event).filter(kind=Kind.COMPACTION).values_list("pk", flat=True)]


class LogVolume(NamedTuple):
    """How many lines and bytes of the log one of the agent's event types takes."""

    type: str
    group: str
    lines: int
    size: int


def log_volumes(session: Session) -> list[LogVolume]:
    """Return the volume of each of the agent's event types, the largest first."""
    by_type = KeptLog.objects.values_list("volume", flat=True).get(pk=session.pk)
    source = source_named(session.source)
    volumes = [LogVolume(name, source.group_of(name), lines, size) for name, (lines, size) in by_type.items()]
    return sorted(volumes, key=lambda entry: -entry.size)


class Speed(TypedDict):
    """Plain sums, as DSH defines its own statistics: waits are included, and overlapping calls each count."""

    model_ms: int | None
    first_token_ms: int | None
    first_token_steps: int
    decode_ms: int | None
    decode_tokens: int | None
    tool_ms: int | None


def speed_totals(scope: SessionRange) -> Speed:
    """Add up the times and tokens from which the model's and the tools' speeds are computed."""
    answered = scope.rows(Step).filter(replied_at__isnull=False)
    step_totals = answered.aggregate(
        model_ms=Sum(F("replied_at") - F("started_at")),
        first_token_ms=Sum(F("first_token_at") - F("started_at")),
        first_token_steps=Count("pk", filter=Q(first_token_at__isnull=False)),
    )
    timed_replies = scope.rows(Usage).filter(purpose=Purpose.REPLY, step__first_token_at__isnull=False)
    decode_totals = timed_replies.aggregate(
        decode_ms=Sum(F("step__replied_at") - F("step__first_token_at")), decode_tokens=Sum("output")
    )
    tool_totals = scope.rows(ToolCall).filter(parent=None).aggregate(tool_ms=Sum(F("ended_at") - F("started_at")))
    return cast(Speed, step_totals | decode_totals | tool_totals)
