"""Price model calls. The user's own prices come first, then the cost that the log records, then list prices."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sessions_app.analysis.cost.rates import (
    RATE_KINDS,
    PriceKey,
    PricePeriod,
    SummedCalls,
    day_start_ms,
    normalize_speed,
    price_of,
    with_cache_rates,
)
from sessions_app.analysis.cost.totals import Charge, MissingPrice, MissingPriceReason, split_recorded_cost
from sessions_app.db.caching import cache_until_store_changes
from sessions_app.db.listed_prices import load_listed_periods
from sessions_app.db.sql.slots import price_keys
from sessions_app.db.store import database
from sessions_app.models import Price


class ModelPrices(NamedTuple):
    """The prices of one model, at one provider and speed."""

    own: list[PricePeriod]  # set by the user
    listed: list[PricePeriod]
    reason: MissingPriceReason  # shown for a call that neither list covers


class PriceBook:
    """Finds the price of model calls. It looks up each model only once."""

    def __init__(self, own_prices: list[Price], cache_file: Path) -> None:
        self.own_prices = sorted(own_prices, key=_most_specific_first)
        self.cache_file = cache_file
        self._prices_by_key: dict[PriceKey, ModelPrices] = {}

    def periods(self, key: PriceKey) -> ModelPrices:
        """Return the user's prices and the list prices for a model, each with the period in which it applies."""
        if key not in self._prices_by_key:
            matching = [price for price in self.own_prices if _applies_to(price, key)]
            own = [period for price in matching for period in _periods_of(price, key.model)]
            self._prices_by_key[key] = ModelPrices(own, *load_listed_periods(key, self.cache_file))
        return self._prices_by_key[key]

    def price(self, calls: SummedCalls) -> Charge | MissingPrice | None:
        """Return the cost, or why it is unknown. Calls without a price and without tokens give None."""
        own, listed, reason = self.periods(calls.key)
        charge = price_of(calls, own) if own else None
        if charge is None:
            charge = price_of(calls, listed)
            # An agent that has no price for a model records 0, so 0 does not mean free.
            if calls.recorded_usd:
                return split_recorded_cost(calls.recorded_usd, charge)
        if charge is not None or not calls.tokens:
            return charge
        provider = calls.provider if reason == MissingPriceReason.PROVIDER else ""
        speed = calls.speed if reason == MissingPriceReason.SPEED else ""
        return MissingPrice(calls.model, reason, provider, speed)


# A page asks for every cost that it shows. The cache makes that 0.01 ms instead of a query of 0.15 ms.
@cache_until_store_changes
def price_book() -> PriceBook:
    """Return the current prices. It is the same object until the user changes a price, so it can be a cache key."""
    return _price_book_for(database.data_folder(), tuple(Price.objects.values_list()))


# This keeps the book and its look-ups through an import's commits. A new book takes twice as long to price a store.
@lru_cache(maxsize=1)
def _price_book_for(folder: Path, price_rows: tuple[object, ...]) -> PriceBook:
    """Build the price book of a store. `price_rows` is only the cache key."""
    return PriceBook(list(Price.objects.all()), folder / "listed-prices.json")


def look_up_used_models() -> None:
    """Find the prices of all models in the store now, so that no page has to wait for those of a new one."""
    for key in price_keys():
        price_book().periods(key)


def _most_specific_first(price: Price) -> tuple[int, ...]:
    """Return a sort key: exact and longer model names first, then a given speed, a given provider, the newest."""
    return "*" in price.model, -len(price.model), not price.speed, not price.provider, -_start_time(price), -price.pk


def _applies_to(price: Price, key: PriceKey) -> bool:
    """Return whether a user's price is for this model, provider and speed."""
    if price.provider and price.provider.lower() != key.provider.lower():
        return False
    if price.speed and normalize_speed(price.speed) != normalize_speed(key.speed):
        return False
    pattern = price.model.lower()
    model = key.model.lower()
    return model.startswith(pattern[:-1]) if pattern.endswith("*") else model == pattern


def _start_time(price: Price) -> int:
    return day_start_ms(price.since) if price.since else 0


def _periods_of(price: Price, model: str) -> list[PricePeriod]:
    """Turn a user's price into periods: one for each range of peak hours, then one for all other times."""
    usual_rates = [getattr(price, kind) for kind in RATE_KINDS]
    peak_rates = with_cache_rates(model, [_peak_rate(price, kind) for kind in RATE_KINDS])
    since = _start_time(price)
    peak_periods = [
        PricePeriod([(0, peak_rates)], since, hours=hours, weekdays_only=price.weekdays_only)
        for hours in _parse_hour_ranges(price.peak_hours)
    ]
    return [*peak_periods, PricePeriod([(0, with_cache_rates(model, usual_rates))], since)]


def _peak_rate(price: Price, kind: str) -> float | None:
    """Return the peak rate for one kind of token, or the usual rate if the user gave none."""
    rate: float | None = getattr(price, f"peak_{kind}")
    return getattr(price, kind) if rate is None else rate


def _parse_hour_ranges(text: str) -> list[tuple[int, int]]:
    """Turn a text such as "01:00-04:00, 06:00-10:00" into pairs of minutes after midnight."""
    minutes = [int(hour) * 60 + int(minute) for hour, minute in re.findall(r"(\d+):(\d+)", text)]
    return list(zip(minutes[::2], minutes[1::2], strict=True))
