"""Read a session's token totals. Hermes does not record the usage of single model calls."""

from collections.abc import Iterator
from typing import NamedTuple

from sessions_app.agents.hermes.messages import parse_time
from sessions_app.lib.json_values import as_int, as_text
from sessions_app.recorder import Billing, Tokens
from sessions_app.transcript import Json

TOKEN_COLUMNS = [f"{name}_tokens" for name in Tokens._fields]


class UsageTotal(NamedTuple):
    tokens: Tokens
    billing: Billing
    model: str = ""
    time: int | None = None  # the time of the last call


def usage_totals(session: Json, usage: list[Json]) -> Iterator[UsageTotal]:
    """Yield a total for each usage row, and one for the tokens that no row covers.

    The session's own counts include its main rows (those without a task). Any remainder is from before an upgrade
    added the usage table.
    """
    remainder = _token_counts(session)
    for row in sorted(usage, key=_last_call_time):
        counts = _token_counts(row)
        if not row.get("task"):
            remainder = [max(left - count, 0) for left, count in zip(remainder, counts, strict=True)]
        if any(counts):
            yield UsageTotal(
                Tokens(*counts), _parse_billing(row), as_text(row.get("model")), parse_time(row.get("last_seen"))
            )
    if any(remainder):
        # Release 0.13 leaves reasoning at 0 with most providers, whatever was used.
        tokens = Tokens(*remainder)._replace(reasoning=remainder[-1] or None)
        billing = _parse_billing(session)
        # The session's recorded cost covers all its tokens, so it cannot be used for only a part of them.
        yield UsageTotal(tokens, billing if remainder == _token_counts(session) else Billing(billing.provider))


def latest_main_row(usage: list[Json]) -> Json:
    """Return the latest usage row that is not for a side task. It names the session's current model."""
    main_loop = [row for row in usage if not row.get("task")]
    return max(main_loop, key=_last_call_time, default={})


def _parse_billing(row: Json) -> Billing:
    """Return the provider and the cost. A cost of 0 is dropped, since it means an unknown price or a subscription."""
    cost = row.get("actual_cost_usd") or row.get("estimated_cost_usd")
    has_price = cost and row.get("cost_status") != "unknown"
    return Billing(row.get("billing_provider"), recorded_usd=cost if has_price else None)


def _token_counts(row: Json) -> list[int]:
    return [as_int(row.get(column)) or 0 for column in TOKEN_COLUMNS]


def _last_call_time(row: Json) -> int:
    return parse_time(row.get("last_seen")) or 0
