"""What tokens cost. Rates are US dollars for a million tokens, and dates and hours are in UTC."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

DAY_MS = 86_400_000
# Every time zone's midnight and every change of rate falls on a quarter of an hour.
SLOT_MS = 900_000
# The prompt sizes above which vendors charge more. Calls between two of them can be priced as one.
SIZE_TIERS = (32_000, 100_000, 128_000, 200_000, 256_000, 272_000, 512_000, 524_288)
TOKEN_KINDS = ("input", "cache_read", "cache_write", "output")


class Calls(NamedTuple):
    """Model calls that share their rates."""

    model: str
    time: int
    calls: int  # 0 where the log only sums them up
    input: int | None
    cache_read: int | None
    cache_write: int | None
    output: int | None


@dataclass
class Period:
    """When a set of rates holds. `tiers` has a prompt size and the rates above it, from 0 up."""

    tiers: list[tuple[int, list[float]]]
    since: int = 0
    hours: tuple[int, int] | None = None  # minutes of the day; it may pass midnight
    weekdays_only: bool = False

    def holds(self, time: int) -> bool:
        day, minute = time // DAY_MS, time % DAY_MS // 60_000
        if time < self.since or (self.weekdays_only and (day + 3) % 7 >= 5):  # day 0 was a Thursday
            return False
        start, end = self.hours or (0, 1440)
        return start <= minute < end if start < end else not end <= minute < start


def price_of(used: Calls, periods: Sequence[Period]) -> float | None:
    """By the first period that holds."""
    for period in periods:
        if period.holds(used.time):
            fresh, read, written, output = (
                used.input or 0,
                used.cache_read or 0,
                used.cache_write or 0,
                used.output or 0,
            )
            prompt_size = (fresh + read + written) / used.calls if used.calls else 0
            rates = period.tiers[0][1]
            for size, higher in period.tiers[1:]:
                rates = higher if prompt_size > size else rates
            return (fresh * rates[0] + read * rates[1] + written * rates[2] + output * rates[3]) / 1e6
    return None


def with_cache_rates(rates: Sequence[float | None]) -> list[float]:
    """Cached tokens without a rate of their own are charged as input."""
    fresh, read, written, output = rates
    return [fresh or 0, *((fresh or 0) if rate is None else rate for rate in (read, written)), output or 0]


@dataclass(slots=True)
class Cost:
    usd: float | None = None  # of the calls that have a price
    unpriced: set[str] = field(default_factory=set)  # the models of those that have none

    def add(self, model: str, usd: float | None) -> None:
        if usd is None:
            self.unpriced.add(model)
        else:
            self.usd = (self.usd or 0) + usd

    def include(self, other: "Cost") -> None:
        if other.usd is not None:
            self.usd = (self.usd or 0) + other.usd
        self.unpriced |= other.unpriced

    def __bool__(self) -> bool:
        return self.usd is not None or bool(self.unpriced)
