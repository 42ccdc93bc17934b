"""What tokens cost. Rates are US dollars for a million tokens, and dates and hours are in UTC."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

DAY_MS = 86_400_000
# Every time zone's midnight and every change of rate falls on a quarter of an hour.
SLOT_MS = 900_000
# The prompt sizes above which vendors charge more. Calls between two of them can be priced as one.
SIZE_TIERS = (32_000, 100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000, 524_288)
TOKEN_KINDS = ("input", "cache_read", "cache_write", "output")
RATE_KINDS = ("input", "cache_read", "cache_write", "cache_write_1h", "output")
STANDARD_SPEEDS = ("", "standard", "default", "auto")

Rates = list[float]  # in the order of RATE_KINDS


class PriceKey(NamedTuple):
    """What chooses a price, in the log's own spelling."""

    model: str
    provider: str
    speed: str


class Calls(NamedTuple):
    """Model calls that share their rates. Either all of them have a recorded cost, or none has."""

    model: str
    provider: str
    speed: str
    time: int
    calls: int  # 0 where the log only sums them up
    input: int | None
    cache_read: int | None
    cache_write: int | None
    output: int | None
    cache_write_1h: int | None  # a part of `cache_write`
    recorded_usd: float | None

    @property
    def key(self) -> PriceKey:
        return PriceKey(self.model, self.provider, self.speed)

    @property
    def prompt_tokens(self) -> int:
        return (self.input or 0) + (self.cache_read or 0) + (self.cache_write or 0)

    @property
    def tokens(self) -> int | None:
        return None if self.input is None and self.output is None else self.prompt_tokens + (self.output or 0)


@dataclass
class Period:
    """When a set of rates holds. `tiers` has a prompt size and the rates above it, from 0 up; None is not known."""

    tiers: list[tuple[int, Rates | None]]
    since: int = 0
    until: int | None = None
    hours: tuple[int, int] | None = None  # minutes of the day; it may pass midnight
    weekdays_only: bool = False

    def holds(self, time: int) -> bool:
        if time < self.since or (self.until is not None and time >= self.until):
            return False
        day, minute = time // DAY_MS, time % DAY_MS // 60_000
        if self.weekdays_only and (day + 3) % 7 >= 5:  # day 0 was a Thursday
            return False
        start, end = self.hours or (0, 1440)
        return start <= minute < end if start < end else not end <= minute < start

    def rates_for(self, prompt_size: float) -> Rates | None:
        return next(rates for size, rates in reversed(self.tiers) if size == 0 or prompt_size > size)


def price_of(used: Calls, periods: Sequence[Period]) -> float | None:
    """By the first period that holds."""
    period = next((period for period in periods if period.holds(used.time)), None)
    rates = period.rates_for(used.prompt_tokens / used.calls if used.calls else 0) if period else None
    if rates is None:
        return None
    written = used.cache_write or 0
    for_an_hour = min(max(used.cache_write_1h or 0, 0), written)
    counts = (used.input or 0, used.cache_read or 0, written - for_an_hour, for_an_hour, used.output or 0)
    return sum(count * rate for count, rate in zip(counts, rates, strict=True)) / 1e6


def with_cache_rates(model: str, rates: Sequence[float | None]) -> Rates:
    """Cached tokens without a rate of their own are charged as input."""
    fresh, read, written, for_an_hour, output = rates
    fresh = fresh or 0
    read = fresh if read is None else read
    written = fresh if written is None else written
    if for_an_hour is None:
        # Anthropic charges twice the input rate, and some lists of its resellers leave that out.
        for_an_hour = 2 * fresh if "claude" in model.lower() else written
    return [fresh, read, written, for_an_hour, output or 0]


def speed_name(speed: str) -> str:
    """Logs have several words for the standard speed."""
    speed = speed.lower()
    return "standard" if speed in STANDARD_SPEEDS else speed


def start_of(day: date) -> int:
    return (day - date(1970, 1, 1)).days * DAY_MS
