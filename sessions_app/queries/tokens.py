"""The token counts and the speed of one session."""

from collections.abc import Iterable, Iterator
from copy import copy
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


def total_tokens(*scopes: SessionRange) -> WithTokens:
    return sum_tokens(map(own_tokens, scopes))


def count_steps(scope: SessionRange) -> int:
    return scope.rows(Step).count() if scope.ranged else scope.session.steps


def all_subagents(session: Session) -> list[Session]:
    """Return the session's subagents at any depth."""
    return [child for children in subagents_by_parent([session]).values() for child in children]


def subagent_ranges(scope: SessionRange) -> list[SessionRange]:
    """Return the part of each subagent, at any depth, that lies in the time range."""
    ranges = []
    for child in all_subagents(scope.session):
        if _holds_whole(scope, child.started_at, child.updated_at):
            ranges.append(SessionRange(child))
        elif child.updated_at >= (scope.start or 0) and child.started_at <= (scope.end or child.started_at):
            ranges.append(SessionRange(child, scope.start, scope.end))
    return ranges


def _holds_whole(scope: SessionRange, start: int | None, end: int | None) -> bool:
    return not scope.ranged or (scope.includes(start) and scope.includes(end))


def turns_cut_to_range(scope: SessionRange, turns: Iterable[Turn]) -> list[Turn]:
    """Return the turns. Those that the range cuts become copies with only the tokens that were used inside it."""
    return [turn if _holds_whole(scope, turn.started_at, turn.ended_at) else _cut_turn(scope, turn) for turn in turns]


def _cut_turn(scope: SessionRange, turn: Turn) -> Turn:
    usages = list(scope.within(Usage.objects.filter(pk__range=(turn.pk, turn.last_id)), *Usage.TIME_FIELDS))
    totals = sum_tokens(usages)
    cut = copy(turn)
    for name in TOKEN_FIELDS:
        setattr(cut, name, getattr(totals, name))
    cut.context = max((usage.prompt_size for usage in usages if usage.purpose == Purpose.REPLY), default=None)
    return cut


def cache_hit_rate(tokens: WithTokens) -> float | None:
    """Return the share of prompt tokens that came from the cache, or None if the log does not say."""
    return tokens.cache_read / tokens.prompt_size if tokens.cache_read is not None and tokens.prompt_size else None


def list_model_calls(scope: SessionRange, cursor: str | None, limit: int) -> Page[Usage]:
    return load_page(scope.rows(Usage), cursor, limit)


def all_model_calls(scope: SessionRange) -> Iterator[Usage]:
    return scope.rows(Usage).exclude(purpose=Purpose.TOTAL).iterator()


def turns_of_model_calls(session: Session, model_calls: list[Usage]) -> list[Turn]:
    """Return the turns from that of the first model call to that of the last."""
    if not model_calls:
        return []
    return list(Turn.own(session).filter(pk__lte=model_calls[-1].pk, last_id__gte=model_calls[0].pk))


def largest_context(session: Session) -> int | None:
    """Return the size in tokens of the largest prompt that the session sent."""
    sizes = Turn.objects.filter(pk__range=session.all_ids).exclude(context=None).values_list("context", flat=True)
    return sizes.order_by("-context").first()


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
