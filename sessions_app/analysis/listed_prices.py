"""The prices that genai-prices ships, as plain periods. Importing this module takes over half a second."""

from contextlib import suppress
from datetime import UTC, datetime, time
from decimal import Decimal

from genai_prices import types
from genai_prices.data_snapshot import get_snapshot

from sessions_app.analysis.cost import TOKEN_KINDS, Period, with_cache_rates


def listed_periods(model: str) -> list[Period]:
    """Empty for a model that is unknown, or not billed by the token."""
    if not (found := _find(model)):
        return []
    prices = found.prices if isinstance(found.prices, list) else [types.ConditionalPrice(prices=found.prices)]
    # The last entry that holds wins, and the first stands in when none does.
    entries = [*reversed(prices[1:]), types.ConditionalPrice(prices=prices[0].prices)]
    return [_period(entry) for entry in entries if entry.prices.input_mtok is not None or model.endswith(":free")]


def _find(model: str) -> types.ModelInfo | None:
    vendor, _, name = model.partition("/")
    for reference, provider in [(name, vendor), (model, "openrouter"), (model, None)] if name else [(model, None)]:
        with suppress(LookupError):
            return get_snapshot().find_provider_model(reference, None, provider, None)[1]
    return None


def _period(entry: types.ConditionalPrice) -> Period:
    rates = [getattr(entry.prices, f"{kind}_mtok") for kind in TOKEN_KINDS]
    sizes = {tier.start for rate in rates if isinstance(rate, types.TieredPrices) for tier in rate.tiers}
    period = Period([(size, with_cache_rates([_above(size, rate) for rate in rates])) for size in sorted({0, *sizes})])
    match entry.constraint:
        case types.StartDateConstraint(start_date=day):
            period.since = int(datetime.combine(day, time.min, UTC).timestamp() * 1000)
        case types.TimeOfDateConstraint(start_time=start, end_time=end):
            period.hours = start.hour * 60 + start.minute, end.hour * 60 + end.minute
    return period


def _above(size: int, rate: Decimal | types.TieredPrices | None) -> float | None:
    if isinstance(rate, types.TieredPrices):
        rate = next((tier.price for tier in reversed(rate.tiers) if tier.start <= size), rate.base)
    return None if rate is None else float(rate)
