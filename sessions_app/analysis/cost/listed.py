"""The list prices of a model at its provider and speed, as plain periods."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

from genai_prices import types

from sessions_app.analysis.cost import deepseek, names
from sessions_app.analysis.cost.lookup import Entry, find_by_name, find_in
from sessions_app.analysis.cost.rates import RATE_KINDS, Period, PriceKey, speed_name, start_of, with_cache_rates
from sessions_app.analysis.cost.totals import Reason

FREE = Period([(0, [0.0] * len(RATE_KINDS))])
# Each vendor has its own name for the setting that chooses a service tier.
SPEED_SETTINGS = ("speed", "service_tier", "processing")
# Zhipu charges more for longer prompts to these models, and genai-prices has only the lowest rate.
ZHIPU_TIERED = ("GLM-4.5-Air", "GLM-4.7", "GLM-5", "GLM-5-Turbo", "GLM-5.1")
ZHIPU_LISTED_SIZE = 32_000


def listed_periods(key: PriceKey) -> tuple[list[Period], Reason]:
    """With the reason to give for a call that none of the periods can price."""
    name = names.plain_name(key.model)
    if names.FREE_NAME.search(name):
        return [FREE], Reason.MODEL
    name, provider = names.split_provider(name, key.provider)
    if list_id := names.list_of_provider(provider):
        entry, reason = find_in(list_id, names.spelling_in(list_id, name)), Reason.PROVIDER
    elif names.is_on_unlisted_host(name, provider):
        entry, reason = None, Reason.PROVIDER
    elif names.is_local(name, provider):
        return [FREE], Reason.MODEL
    else:
        entry, reason = find_by_name(name), Reason.MODEL
    if entry is None:
        return [], reason if key.provider else Reason.MODEL
    if (speed := speed_name(key.speed)) != "standard":
        return _periods_at_speed(entry, speed), Reason.SPEED

    periods = _standard_periods(entry.model)
    if entry.provider.id == "deepseek" and entry.model.id in deepseek.MODELS:
        periods = deepseek.with_peak_days(periods)
    if entry.provider.id == "zhipuai" and entry.model.id in ZHIPU_TIERED:
        for period in periods:
            period.tiers.append((ZHIPU_LISTED_SIZE, None))
        return periods, Reason.PROMPT_SIZE
    return periods, Reason.MODEL


def _dated_prices(model: types.ModelInfo) -> list[types.ConditionalPrice]:
    return model.prices if isinstance(model.prices, list) else [types.ConditionalPrice(prices=model.prices)]


def _standard_periods(model: types.ModelInfo) -> list[Period]:
    """Empty for a model that is not billed by the token."""
    first, *later = _dated_prices(model)
    periods = []
    # The last entry that holds wins, and the first stands in when none does.
    for entry in [*reversed(later), types.ConditionalPrice(prices=first.prices)]:
        if entry.prices.input_mtok is None:
            continue
        period = _period(model, entry.prices, _first_day(entry.constraint))
        if isinstance(entry.constraint, types.TimeOfDateConstraint):
            start, end = entry.constraint.start_time, entry.constraint.end_time
            period.hours = start.hour * 60 + start.minute, end.hour * 60 + end.minute
        periods.append(period)
    return periods


def _periods_at_speed(entry: Entry, speed: str) -> list[Period]:
    """They begin on the first day for which that speed has a listed rate."""
    model, context = entry.model, dict.fromkeys(SPEED_SETTINGS, speed)
    variants = [variant for variant in model.price_variants or () if variant.when.items() <= context.items()]
    # A reseller that borrows its standard rates from the maker's list may charge otherwise for speed.
    if not variants or model not in entry.provider.models:
        return []
    days = {_first_day(variant.constraint) for variant in variants}
    changes = {_first_day(price.constraint) for price in _dated_prices(model)}
    days |= {day for day in changes if day > min(days)}
    return [
        _period(model, model.get_prices(datetime.combine(day, time.min, UTC), context), day)
        for day in sorted(days, reverse=True)
    ]


def _first_day(constraint: types.StartDateConstraint | types.TimeOfDateConstraint | None) -> date:
    return constraint.start_date if isinstance(constraint, types.StartDateConstraint) else date(1970, 1, 1)


def _period(model: types.ModelInfo, prices: types.ModelPrice, first_day: date) -> Period:
    rates = [getattr(prices, f"{kind}_mtok") for kind in RATE_KINDS]
    sizes = {tier.start for rate in rates if isinstance(rate, types.TieredPrices) for tier in rate.tiers}
    return Period(
        [(size, with_cache_rates(model.id, [_above(size, rate) for rate in rates])) for size in sorted({0, *sizes})],
        start_of(first_day),
    )


def _above(size: int, rate: Decimal | types.TieredPrices | None) -> float | None:
    if isinstance(rate, types.TieredPrices):
        rate = next((tier.price for tier in reversed(rate.tiers) if tier.start <= size), rate.base)
    return None if rate is None else float(rate)
