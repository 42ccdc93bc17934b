"""The JSON for the tokens that one session used."""

from typing_extensions import TypedDict

from sessions_app.models import Turn, Usage
from sessions_app.queries import tokens
from sessions_app.queries.scope import SessionRange
from sessions_app.queries.steps import step_names
from sessions_app.serializers.common import Items, Tokens, iso_time, tokens_out


class ModelCallOut(Tokens):
    event: int
    step: str
    time: str | None
    purpose: str
    model: str | None


class TurnTokensOut(Tokens):
    event: int
    number: int
    context: int | None


class VolumeOut(TypedDict):
    type: str
    group: str
    lines: int
    size: int


class TokensOut(Items[ModelCallOut]):
    turns: list[TurnTokensOut]
    usage: Tokens
    usage_with_subagents: Tokens
    cache_hit_rate: float | None
    context_window: int | None
    compaction_events: list[int]
    speed: tokens.Speed
    volume: list[VolumeOut]


def token_report(scope: SessionRange, cursor: str | None, limit: int) -> TokensOut:
    """Return one page of model calls, the turns that they lie in, and the totals of the whole range."""
    page = tokens.list_model_calls(scope, cursor, limit)
    names = step_names(usage.step_id for usage in page.items)
    own = tokens.own_tokens(scope)
    turns = tokens.turns_cut_to_range(scope, tokens.turns_of_model_calls(scope.session, page.items))
    return TokensOut(
        items=[_model_call_out(usage, names.get(usage.step_id, "")) for usage in page.items],
        next_cursor=page.next_cursor,
        turns=[_turn_tokens_out(turn) for turn in turns],
        usage=tokens_out(own),
        usage_with_subagents=tokens_out(tokens.total_tokens(scope, *tokens.subagent_ranges(scope))),
        cache_hit_rate=tokens.cache_hit_rate(own),
        context_window=tokens.context_window(scope),
        compaction_events=tokens.compaction_numbers(scope),
        speed=tokens.speed_totals(scope),
        volume=[_volume_out(entry) for entry in tokens.log_volumes(scope.session)],
    )


def _model_call_out(usage: Usage, step_name: str) -> ModelCallOut:
    return ModelCallOut(
        event=usage.event_number,
        step=step_name,
        time=iso_time(usage.time),
        purpose=usage.purpose,
        model=usage.model or None,
        **tokens_out(usage),
    )


def _turn_tokens_out(turn: Turn) -> TurnTokensOut:
    return TurnTokensOut(event=turn.event_number, number=turn.number, context=turn.context, **tokens_out(turn))


def _volume_out(entry: tokens.LogVolume) -> VolumeOut:
    return VolumeOut(type=entry.type, group=entry.group, lines=entry.lines, size=entry.size)
