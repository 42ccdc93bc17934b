"""Get the list prices for a model, provider and speed from genai-prices, and convert them to periods."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

from genai_prices import types

from sessions_app.analysis.cost import deepseek, names
from sessions_app.analysis.cost.lookup import ListedModel, find_by_name, find_in_list
from sessions_app.analysis.cost.rates import (
    RATE_KINDS,
    PriceKey,
    PricePeriod,
    Rates,
    day_start_ms,
    normalize_speed,
    with_cache_rates,
)
from sessions_app.analysis.cost.totals import MissingPriceReason

FREE = PricePeriod([(0, [0.0] * len(RATE_KINDS))])
# Each vendor has its own name for the setting that chooses a service tier.
SPEED_SETTINGS = ("speed", "service_tier", "processing")
# Zhipu charges more for longer prompts to these models, and genai-prices has only the lowest rate.
ZHIPU_TIERED_MODELS = ("GLM-4.5-Air", "GLM-4.7", "GLM-5", "GLM-5-Turbo", "GLM-5.1")
ZHIPU_MAX_LISTED_SIZE = 32_000


def listed_periods(key: PriceKey) -> tuple[list[PricePeriod], MissingPriceReason]:
    """Return the price periods, and the reason to show for a call that none of them can price."""
    name = names.normalize_model_name(key.model)
    if names.FREE_NAME.search(name):
        return [FREE], MissingPriceReason.MODEL
    name, provider = names.split_provider(name, key.provider)
    if list_id := names.price_list_for_provider(provider):
        listed = find_in_list(list_id, names.name_in_price_list(list_id, name))
        reason = MissingPriceReason.PROVIDER
    elif names.is_on_unlisted_host(name, provider):
        listed = None
        reason = MissingPriceReason.PROVIDER
    elif names.is_local(name, provider):
        return [FREE], MissingPriceReason.MODEL
    else:
        listed = find_by_name(name)
        reason = MissingPriceReason.MODEL
    if listed is None:
        return [], reason if key.provider else MissingPriceReason.MODEL
    speed = normalize_speed(key.speed)
    if speed != "standard":
        return _periods_at_speed(listed, speed), MissingPriceReason.SPEED

    periods = _standard_periods(listed.model)
    if listed.provider.id == "deepseek" and listed.model.id in deepseek.MODELS:
        periods = deepseek.with_peak_days(periods)
    if listed.provider.id == "zhipuai" and listed.model.id in ZHIPU_TIERED_MODELS:
        for period in periods:
            period.tiers.append((ZHIPU_MAX_LISTED_SIZE, None))
        return periods, MissingPriceReason.PROMPT_SIZE
    return periods, MissingPriceReason.MODEL


def _price_history(model: types.ModelInfo) -> list[types.ConditionalPrice]:
    return model.prices if isinstance(model.prices, list) else [types.ConditionalPrice(prices=model.prices)]


def _standard_periods(model: types.ModelInfo) -> list[PricePeriod]:
    """Return the periods at standard speed, the latest first. A model that is not billed by the token has none."""
    first, *later = _price_history(model)
    periods = []
    # genai-prices uses the last entry that applies, and the first entry when none applies.
    for entry in [*reversed(later), types.ConditionalPrice(prices=first.prices)]:
        if entry.prices.input_mtok is None:
            continue
        period = _make_period(model, entry.prices, _first_day(entry.constraint))
        if isinstance(entry.constraint, types.TimeOfDateConstraint):
            period.hours = _minute_of_day(entry.constraint.start_time), _minute_of_day(entry.constraint.end_time)
        periods.append(period)
    return periods


def _periods_at_speed(listed: ListedModel, speed: str) -> list[PricePeriod]:
    """Return the periods of a service tier, the latest first. Days before the tier had a rate are not covered."""
    model = listed.model
    context = dict.fromkeys(SPEED_SETTINGS, speed)
    variants = [variant for variant in model.price_variants or () if variant.when.items() <= context.items()]
    # genai-prices gives some resellers the maker's standard rates, but their rates for other speeds may differ.
    if not variants or model not in listed.provider.models:
        return []
    days = {_first_day(variant.constraint) for variant in variants}
    price_change_days = {_first_day(price.constraint) for price in _price_history(model)}
    days |= {day for day in price_change_days if day > min(days)}
    return [
        _make_period(model, model.get_prices(datetime.combine(day, time.min, UTC), context), day)
        for day in sorted(days, reverse=True)
    ]


def _first_day(constraint: types.StartDateConstraint | types.TimeOfDateConstraint | None) -> date:
    return constraint.start_date if isinstance(constraint, types.StartDateConstraint) else date(1970, 1, 1)


def _minute_of_day(moment: time) -> int:
    return moment.hour * 60 + moment.minute


def _make_period(model: types.ModelInfo, prices: types.ModelPrice, first_day: date) -> PricePeriod:
    listed_rates = [getattr(prices, f"{kind}_mtok") for kind in RATE_KINDS]
    sizes = {tier.start for rate in listed_rates if isinstance(rate, types.TieredPrices) for tier in rate.tiers}
    tiers: list[tuple[int, Rates | None]] = []
    for size in sorted({0, *sizes}):
        rates = [_rate_above(size, rate) for rate in listed_rates]
        tiers.append((size, with_cache_rates(model.id, rates)))
    return PricePeriod(tiers, day_start_ms(first_day))


def _rate_above(size: int, rate: Decimal | types.TieredPrices | None) -> float | None:
    """Return the rate for a prompt that is just longer than `size` tokens."""
    if isinstance(rate, types.TieredPrices):
        rate = next((tier.price for tier in reversed(rate.tiers) if tier.start <= size), rate.base)
    return None if rate is None else float(rate)
