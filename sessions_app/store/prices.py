"""The prices in force: the user's own, then the listed ones."""

import re
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime, time
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import orjson

from sessions_app.analysis.cost import TOKEN_KINDS, Calls, Period, price_of, with_cache_rates
from sessions_app.models import Price, Slot
from sessions_app.store.sqlite.database import store_path
from sessions_app.store.sqlite.version import until_the_store_changes


class PriceBook:
    def __init__(self, overrides: list[Price], copy: Path) -> None:
        # An exact name comes before a pattern, a longer pattern before a shorter, and a later date before an earlier.
        self.overrides = sorted(
            overrides, key=lambda price: ("*" in price.model, -len(price.model), -_since(price), -price.pk)
        )
        self.copy = copy
        self._periods: dict[str, list[Period]] = {}

    def periods(self, model: str) -> list[Period]:
        if model not in self._periods:
            own = [period for price in self.overrides if _names(price.model, model) for period in _periods_of(price)]
            self._periods[model] = own + _listed(model, self.copy)
        return self._periods[model]

    def price(self, used: Calls) -> float | None:
        return price_of(used, self.periods(used.model))


@until_the_store_changes
def price_book() -> PriceBook:
    """The same object until an override changes. Asking is cheap enough to do for every figure."""
    return _book(store_path(), tuple(Price.objects.values_list()))


@lru_cache(maxsize=1)
def _book(store: Path, rows: tuple[object, ...]) -> PriceBook:
    return PriceBook(list(Price.objects.all()), store.with_name("listed-prices.json"))


def unpriced_models() -> list[str]:
    """Those in use that no price names."""
    billed = Slot.objects.exclude(input=None, output=None)
    book, models = price_book(), list(billed.order_by("model").values_list("model", flat=True).distinct())
    return [model for model in models if not book.periods(model) and model]


def _names(pattern: str, model: str) -> bool:
    pattern, model = pattern.lower(), model.lower()
    return model.startswith(pattern[:-1]) if pattern.endswith("*") else model == pattern


def _since(price: Price) -> int:
    return int(datetime.combine(price.since, time.min, UTC).timestamp() * 1000) if price.since else 0


def _periods_of(price: Price) -> list[Period]:
    usual = [getattr(price, kind) for kind in TOKEN_KINDS]
    given = [getattr(price, f"peak_{kind}") for kind in TOKEN_KINDS]
    peak = with_cache_rates([base if rate is None else rate for rate, base in zip(given, usual, strict=True)])
    minutes = [int(hour) * 60 + int(minute) for hour, minute in re.findall(r"(\d+):(\d+)", price.peak_hours)]
    spans = zip(minutes[::2], minutes[1::2], strict=True)
    return [
        *(Period([(0, peak)], _since(price), hours, price.weekdays_only) for hours in spans),
        Period([(0, with_cache_rates(usual))], _since(price)),
    ]


def _listed(model: str, copy: Path) -> list[Period]:
    """genai-prices is slow to load, so its answers are kept in a file until it is installed anew."""
    spec = find_spec("genai_prices")
    assert spec and spec.origin
    edition = Path(spec.origin).with_name("data.py").stat()
    stamp, known = f"{edition.st_mtime_ns}-{edition.st_size}", {}
    with suppress(OSError, ValueError, KeyError):  # a missing, torn or outdated copy is made again
        known = orjson.loads(copy.read_bytes())[stamp]
    if model not in known:
        from sessions_app.analysis.listed_prices import listed_periods

        known[model] = [asdict(period) for period in listed_periods(model)]
        with suppress(OSError):  # on a full disk, the price is still known
            copy.write_bytes(orjson.dumps({stamp: known}))
    return [Period(**period) for period in known[model]]
