"""The JSON that says why a session cost what it did."""

from typing_extensions import TypedDict

from sessions_app.analysis.cost.cache_misses import CacheMiss
from sessions_app.analysis.cost.context import Origin
from sessions_app.analysis.cost.model_calls import ModelCall
from sessions_app.analysis.cost.totals import Charge, Cost
from sessions_app.queries.cost_causes import CostCauses, NamedPart, cost_causes, name_parts
from sessions_app.queries.costs import range_cost
from sessions_app.queries.scope import SessionRange
from sessions_app.serializers.common import round_usd

MAX_SUBJECT_LENGTH = 200


class CostByKindOut(TypedDict):
    """US dollars, which add up to `cost_usd`. `unsplit` is a recorded cost for a model that has no known rates."""

    input: float
    cache_write: float
    cache_read: float
    output: float
    unsplit: float


class OriginOut(TypedDict):
    origin: Origin
    carried_tokens: int
    cost_usd: float | None


class ContextPartOut(OriginOut):
    """An estimate. `steps` prompts held these `tokens`, which makes `carried_tokens` in all."""

    event: int
    step: str
    tool: str | None
    subject: str | None
    tokens: int
    steps: int


class CacheMissOut(TypedDict):
    """`extra_usd` is an estimate of what the `tokens` cost above the rate for a cache read."""

    event: int
    step: str
    tokens: int
    extra_usd: float | None
    pause_ms: int | None
    model_changed: bool


class StepCostOut(TypedDict):
    event: int
    step: str
    purpose: str
    tokens: int | None
    cost_usd: float | None


class CostOut(TypedDict):
    """Each list has the largest entries first. Subagents are left out."""

    cost_usd: float | None
    unpriced_models: list[str]
    cost_by_kind: CostByKindOut | None
    context_by_origin: list[OriginOut]
    context_parts: list[ContextPartOut]
    cache_miss_count: int
    cache_miss_usd: float | None
    cache_misses: list[CacheMissOut]
    costliest_steps: list[StepCostOut]


def cost_out(scope: SessionRange, limit: int) -> CostOut:
    cost = range_cost(scope)
    causes = cost_causes(scope)
    by_origin = sorted(causes.totals_by_origin.items(), key=lambda entry: -entry[1].carried_tokens)
    return CostOut(
        cost_usd=round_usd(cost.usd),
        unpriced_models=sorted(cost.unpriced),
        cost_by_kind=cost_by_kind_out(cost),
        context_by_origin=[_origin_out(causes, origin, *total) for origin, total in by_origin],
        context_parts=[_part_out(causes, named) for named in name_parts(scope.session, causes.largest_parts[:limit])],
        cache_miss_count=len(causes.misses),
        cache_miss_usd=round_usd(causes.missed_usd),
        cache_misses=[_miss_out(miss) for miss in causes.misses[:limit]],
        costliest_steps=[_step_out(call) for call in causes.costliest_calls[:limit]],
    )


def cost_by_kind_out(cost: Cost) -> CostByKindOut | None:
    if cost.charge is None:
        return None
    _total, fresh, cache_write, cache_read, output, unsplit = (round_usd(usd) or 0 for usd in cost.charge)
    return CostByKindOut(input=fresh, cache_write=cache_write, cache_read=cache_read, output=output, unsplit=unsplit)


def _origin_out(causes: CostCauses, origin: Origin, carried_tokens: float, usd: float) -> OriginOut:
    cost_usd = round_usd(usd) if causes.is_priced_by_kind else None
    return OriginOut(origin=origin, carried_tokens=round(carried_tokens), cost_usd=cost_usd)


def _part_out(causes: CostCauses, named: NamedPart) -> ContextPartOut:
    part, step_name, call = named
    return ContextPartOut(
        **_origin_out(causes, part.origin, part.carried_tokens, part.usd),
        event=part.event,
        step=step_name,
        tool=call.name if call else None,
        subject=call.subject[:MAX_SUBJECT_LENGTH] if call else None,
        tokens=round(part.tokens),
        steps=part.steps,
    )


def _miss_out(miss: CacheMiss) -> CacheMissOut:
    return CacheMissOut(
        event=miss.call.event,
        step=miss.call.name,
        tokens=miss.tokens,
        extra_usd=round_usd(miss.extra_usd),
        pause_ms=miss.pause_ms,
        model_changed=miss.model_changed,
    )


def _step_out(call: ModelCall) -> StepCostOut:
    cost_usd = round_usd(call.price.usd) if isinstance(call.price, Charge) else None
    return StepCostOut(
        event=call.event, step=call.name, purpose=call.purpose, tokens=call.used.tokens, cost_usd=cost_usd
    )
