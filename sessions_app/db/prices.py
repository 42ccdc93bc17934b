"""The prices in force: the user's own, then the cost that the log records, then the listed ones."""

import re
from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import orjson

from sessions_app.analysis import cost
from sessions_app.analysis.cost.rates import (
    RATE_KINDS,
    Calls,
    Period,
    PriceKey,
    price_of,
    speed_name,
    start_of,
    with_cache_rates,
)
from sessions_app.analysis.cost.totals import MissingPrice, Reason
from sessions_app.db.sqlite.database import store_path
from sessions_app.db.sqlite.slots import earliest_calls
from sessions_app.db.sqlite.version import until_the_store_changes
from sessions_app.models import Price


class Periods(NamedTuple):
    own: list[Period]
    listed: list[Period]
    reason: Reason  # for a call that neither can price


class PriceBook:
    def __init__(self, overrides: list[Price], copy: Path) -> None:
        self.overrides = sorted(overrides, key=_precedence)
        self.copy = copy
        self._periods: dict[PriceKey, Periods] = {}

    def periods(self, key: PriceKey) -> Periods:
        if key not in self._periods:
            fitting = [price for price in self.overrides if _fits(price, key)]
            own = [period for price in fitting for period in _periods_of(price, key.model)]
            self._periods[key] = Periods(own, *_listed(key, self.copy))
        return self._periods[key]

    def price(self, used: Calls) -> float | MissingPrice | None:
        """None where there is nothing to price."""
        own, listed, reason = self.periods(used.key)
        usd = price_of(used, own)
        if usd is None:
            # An agent that has no price for a model records 0, so 0 does not mean free.
            usd = used.recorded_usd or price_of(used, listed)
        if usd is not None or not used.tokens:
            return usd
        provider = used.provider if reason == Reason.PROVIDER else ""
        return MissingPrice(used.model, reason, provider, used.speed if reason == Reason.SPEED else "")


@until_the_store_changes
def price_book() -> PriceBook:
    """The same object until an override changes. Asking is cheap enough to do for every figure."""
    return _book(store_path(), tuple(Price.objects.values_list()))


@lru_cache(maxsize=1)
def _book(store: Path, rows: tuple[object, ...]) -> PriceBook:
    return PriceBook(list(Price.objects.all()), store.with_name("listed-prices.json"))


def unpriced_models() -> list[MissingPrice]:
    """Of the whole store. A price that has begun never ends, so the earliest calls of each kind are enough."""
    prices = map(price_book().price, earliest_calls())
    return sorted({price for price in prices if isinstance(price, MissingPrice)})


def _precedence(price: Price) -> tuple[int, ...]:
    """The closest fit comes first: by the model's name, then the speed, then the provider, then the latest date."""
    return "*" in price.model, -len(price.model), not price.speed, not price.provider, -_since(price), -price.pk


def _fits(price: Price, key: PriceKey) -> bool:
    if price.provider and price.provider.lower() != key.provider.lower():
        return False
    if price.speed and speed_name(price.speed) != speed_name(key.speed):
        return False
    pattern, model = price.model.lower(), key.model.lower()
    return model.startswith(pattern[:-1]) if pattern.endswith("*") else model == pattern


def _since(price: Price) -> int:
    return start_of(price.since) if price.since else 0


def _periods_of(price: Price, model: str) -> list[Period]:
    usual = [getattr(price, kind) for kind in RATE_KINDS]
    given = [getattr(price, f"peak_{kind}") for kind in RATE_KINDS]
    peak = with_cache_rates(model, [base if rate is None else rate for rate, base in zip(given, usual, strict=True)])
    minutes = [int(hour) * 60 + int(minute) for hour, minute in re.findall(r"(\d+):(\d+)", price.peak_hours)]
    spans = zip(minutes[::2], minutes[1::2], strict=True)
    return [
        *(Period([(0, peak)], _since(price), hours=hours, weekdays_only=price.weekdays_only) for hours in spans),
        Period([(0, with_cache_rates(model, usual))], _since(price)),
    ]


def _listed(key: PriceKey, copy: Path) -> tuple[list[Period], Reason]:
    """genai-prices is slow to load, so its answers are kept in a file until it or dshviz is installed anew."""
    stamp, name, known = _edition(), orjson.dumps(list(key)).decode(), {}
    with suppress(OSError, ValueError, KeyError):  # a missing, torn or outdated copy is made again
        known = orjson.loads(copy.read_bytes())[stamp]
    if name not in known:
        from sessions_app.analysis.cost.listed import listed_periods

        found, reason = listed_periods(key)
        known[name] = [asdict(period) for period in found], reason
        with suppress(OSError):  # on a full disk, the price is still known
            copy.write_bytes(orjson.dumps({stamp: known}))
    periods, reason = known[name]
    return [Period(**period) for period in periods], Reason(reason)


def _edition() -> str:
    """Changes with the list prices, and with the code that reads them."""
    spec = find_spec("genai_prices")
    assert spec and spec.origin
    files = [Path(spec.origin).with_name("data.py"), *sorted(Path(cost.__file__).parent.glob("*.py"))]
    return " ".join(f"{stat.st_mtime_ns}-{stat.st_size}" for stat in map(Path.stat, files))
