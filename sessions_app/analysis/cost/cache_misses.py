"""Find the steps that paid the full rate for a context which the step before had already sent."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sessions_app.analysis.cost.model_calls import ModelCall, Reply
from sessions_app.analysis.cost.rates import SummedCalls
from sessions_app.analysis.cost.totals import Charge, MissingPrice

# Caches work in blocks, so the end of a prompt is often sent again. A miss loses more than both of these.
MIN_LOST_TOKENS = 4096
MIN_LOST_SHARE = 0.1
SHORTEST_CACHE_LIFE_MS = 300_000

PriceFunction = Callable[[SummedCalls], Charge | MissingPrice | None]


class CacheMiss(NamedTuple):
    call: ModelCall
    tokens: int  # that could have come from the cache
    extra_usd: float | None  # what they cost above the rate for a cache read
    pause_ms: int | None  # the time since the step before, if a cache may have expired in it
    model_changed: bool


def find_cache_misses(replies: Sequence[Reply], price: PriceFunction) -> Iterator[CacheMiss]:
    """Yield the misses in the range. A model that never reads from a cache has none."""
    models_with_cache = {call.used.model for call, _previous in replies if call.used.cache_read}
    for call, previous in replies:
        used = call.used
        if not (previous and call.in_range and used.model in models_with_cache) or used.cache_read is None:
            continue
        reusable_tokens = min(previous.used.prompt_tokens, used.prompt_tokens)
        lost_tokens = reusable_tokens - used.cache_read
        if lost_tokens >= max(MIN_LOST_TOKENS, reusable_tokens * MIN_LOST_SHARE):
            gap_ms = used.time - previous.used.time
            yield CacheMiss(
                call=call,
                tokens=lost_tokens,
                extra_usd=_extra_price(call, lost_tokens, price),
                pause_ms=gap_ms if gap_ms >= SHORTEST_CACHE_LIFE_MS else None,
                model_changed=used.model != previous.used.model,
            )


def _extra_price(call: ModelCall, lost_tokens: int, price: PriceFunction) -> float | None:
    """Compare the call with the same call after a cache hit. A recorded cost falls by the same share as the rates."""
    missed = call.used._replace(recorded_usd=None)
    rewritten_tokens = min(lost_tokens, missed.cache_write or 0)
    hit = missed._replace(
        cache_read=(missed.cache_read or 0) + lost_tokens,
        cache_write=(missed.cache_write or 0) - rewritten_tokens,
        input=(missed.input or 0) - (lost_tokens - rewritten_tokens),
    )
    missed_price, hit_price = price(missed), price(hit)
    if not (isinstance(missed_price, Charge) and isinstance(hit_price, Charge) and missed_price.usd):
        return None
    return call.charge.usd * max(1 - hit_price.usd / missed_price.usd, 0)
