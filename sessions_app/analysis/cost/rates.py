"""What tokens cost. Rates are US dollars for a million tokens, and dates and hours are in UTC."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from sessions_app.analysis.cost.totals import Charge
from sessions_app.lib.durations import DAY, MINUTE

# Usage is summed by quarter hours, because every local midnight and every change of rate falls on one.
SLOT_MS = 900_000
# The prompt sizes above which vendors charge more. Calls between two of them can be priced as one.
SIZE_TIERS = (32_000, 100_000, 128_000, 199_999, 200_000, 256_000, 272_000, 512_000, 524_288)
TOKEN_KINDS = ("input", "cache_read", "cache_write", "output")
RATE_KINDS = ("input", "cache_read", "cache_write", "cache_write_1h", "output")
STANDARD_SPEEDS = ("", "standard", "default", "auto")

Rates = list[float]  # in the order of RATE_KINDS


class PriceKey(NamedTuple):
    """The three things that select a price, spelled as in the log."""

    model: str
    provider: str
    speed: str


class SummedCalls(NamedTuple):
    """The summed usage of model calls that have the same rates. All of them have a recorded cost, or none has."""

    model: str
    provider: str
    speed: str
    time: int
    calls: int  # 0 if the log gives only a total, so the number of calls is not known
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
class PricePeriod:
    """A set of rates, and the times at which it applies."""

    # Each tier is a prompt size and the rates above that size, or None if they are not known. The first size is 0.
    tiers: list[tuple[int, Rates | None]]
    since: int = 0
    until: int | None = None
    hours: tuple[int, int] | None = None  # the start and end as minutes of the day; the range may pass midnight
    weekdays_only: bool = False

    def applies_at(self, time: int) -> bool:
        if time < self.since or (self.until is not None and time >= self.until):
            return False
        if self.weekdays_only and (time // DAY + 3) % 7 >= 5:  # Monday is 0, and 1 January 1970 was a Thursday
            return False
        if not self.hours:
            return True
        minute = time % DAY // MINUTE
        start, end = self.hours
        return start <= minute < end if start < end else not end <= minute < start

    def rates_for(self, prompt_size: float) -> Rates | None:
        for size, rates in reversed(self.tiers):
            if size == 0 or prompt_size > size:
                return rates
        return None


def price_of(used: SummedCalls, periods: Sequence[PricePeriod]) -> Charge | None:
    """Return the cost by the first period that applies, or None if the rates are not known."""
    for period in periods:
        if period.applies_at(used.time):
            break
    else:
        return None
    average_prompt_size = used.prompt_tokens / used.calls if used.calls else 0
    rates = period.rates_for(average_prompt_size)
    if rates is None:
        return None
    cache_write = used.cache_write or 0
    cache_write_1h = min(max(used.cache_write_1h or 0, 0), cache_write)
    input_rate, read_rate, write_rate, write_1h_rate, output_rate = rates
    input_usd = (used.input or 0) * input_rate / 1e6
    read_usd = (used.cache_read or 0) * read_rate / 1e6
    write_usd = (cache_write - cache_write_1h) * write_rate / 1e6
    write_1h_usd = cache_write_1h * write_1h_rate / 1e6
    output_usd = (used.output or 0) * output_rate / 1e6
    usd = input_usd + read_usd + write_usd + write_1h_usd + output_usd
    return Charge(usd, input_usd, write_usd + write_1h_usd, read_usd, output_usd)


def with_cache_rates(model: str, rates: Sequence[float | None]) -> Rates:
    """Fill in the missing rates. Cached tokens without a rate of their own are charged as input."""
    input_rate, cache_read, cache_write, cache_write_1h, output_rate = rates
    input_rate = input_rate or 0
    if cache_read is None:
        cache_read = input_rate
    if cache_write is None:
        cache_write = input_rate
    if cache_write_1h is None:
        # Anthropic charges twice the input rate, and some lists of its resellers leave that out.
        cache_write_1h = 2 * input_rate if "claude" in model.lower() else cache_write
    return [input_rate, cache_read, cache_write, cache_write_1h, output_rate or 0]


def normalize_speed(speed: str) -> str:
    """Return the speed in lower case, with "standard" for each of the words that mean the standard speed."""
    speed = speed.lower()
    return "standard" if speed in STANDARD_SPEEDS else speed


def day_start_ms(day: date) -> int:
    """Return the start of a UTC day in Unix milliseconds."""
    return (day - date(1970, 1, 1)).days * DAY
