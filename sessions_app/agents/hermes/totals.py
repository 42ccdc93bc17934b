"""Hermes records no single model call, only sums for a session."""

from collections.abc import Iterator
from typing import NamedTuple

from sessions_app.agents.hermes.messages import time_of
from sessions_app.lib.json_values import as_int, as_text
from sessions_app.recorder import Billing, Tokens
from sessions_app.transcript import Json

COLUMNS = [f"{name}_tokens" for name in Tokens._fields]


class Sum(NamedTuple):
    tokens: Tokens
    billing: Billing
    model: str = ""
    time: int | None = None  # of its last call


def sums(session: Json, usage: list[Json]) -> Iterator[Sum]:
    """The session's own figures repeat the main loop's rows. They add only what it used before there were such rows."""
    remainder = _counts(session)
    for row in sorted(usage, key=_last_seen):
        counts = _counts(row)
        if not row.get("task"):
            remainder = [max(left - count, 0) for left, count in zip(remainder, counts, strict=True)]
        if any(counts):
            yield Sum(Tokens(*counts), _billing(row), as_text(row.get("model")), time_of(row.get("last_seen")))
    if any(remainder):
        # Release 0.13 leaves reasoning at 0 with most providers, whatever was used.
        tokens, billing = Tokens(*remainder)._replace(reasoning=remainder[-1] or None), _billing(session)
        # The session's cost is that of all its tokens, so it does not fit a part of them.
        yield Sum(tokens, billing if remainder == _counts(session) else Billing(billing.provider))


def latest_row(usage: list[Json]) -> Json:
    """Of the main loop, and so of the session's current model."""
    main_loop = [row for row in usage if not row.get("task")]
    return max(main_loop, key=_last_seen, default={})


def _billing(row: Json) -> Billing:
    """A cost of 0 means that Hermes has no price, or that a subscription covers the calls."""
    cost = row.get("actual_cost_usd") or row.get("estimated_cost_usd")
    priced = cost and row.get("cost_status") != "unknown"
    return Billing(row.get("billing_provider"), recorded_usd=cost if priced else None)


def _counts(row: Json) -> list[int]:
    return [as_int(row.get(column)) or 0 for column in COLUMNS]


def _last_seen(row: Json) -> int:
    return time_of(row.get("last_seen")) or 0
