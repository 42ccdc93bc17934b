"""Estimated costs. They are computed on each read and never stored, so they follow the current prices."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from django.db.models import QuerySet

from sessions_app.analysis.cost.rates import TOKEN_KINDS, SummedCalls
from sessions_app.analysis.cost.totals import Cost, MissingPrice
from sessions_app.db.prices import PriceBook, price_book
from sessions_app.db.sql import slots
from sessions_app.models import Price, Session, Usage
from sessions_app.queries.memory import SessionCache
from sessions_app.queries.scope import SessionRange
from sessions_app.transcript import Purpose


def session_costs(sessions: Iterable[Session]) -> dict[int, Cost]:
    """Return each session's cost, without its subagents, by session id."""
    return _cost_cache(price_book()).get({session.pk: session.changed_at for session in sessions})


def microdollars_by_session() -> dict[int, int]:
    """Return the cost of every priced session as a whole number, for sorting."""
    return {pk: int(cost.usd * 1e6) for pk, cost in _all_costs().items() if cost.usd is not None}


def unpriced_models() -> list[MissingPrice]:
    """Return the models in the whole store that have calls without a price."""
    return sorted({missing for cost in _all_costs().values() for missing in cost.missing})


def _all_costs() -> dict[int, Cost]:
    return _cost_cache(price_book()).get(dict(Session.objects.values_list("pk", "changed_at")))


@lru_cache(maxsize=1)
def _cost_cache(book: PriceBook) -> SessionCache[Cost]:
    """Return the cache of session costs for these prices. It saves 5 to 8 ms on a list of 100 sessions."""

    def compute_costs(session_ids: list[int]) -> dict[int, Cost]:
        costs = {pk: Cost() for pk in session_ids}
        for pk, model_calls in slots.load_slot_calls(costs):
            costs[pk].add(book.price(model_calls))
        return costs

    return SessionCache(compute_costs)


def total_cost(*sessions: Session) -> Cost:
    total = Cost()
    for cost in session_costs(sessions).values():
        total.include(cost)
    return total


def range_cost(*scopes: SessionRange) -> Cost:
    """Return the cost of the model calls in these ranges."""
    cost = total_cost(*(scope.session for scope in scopes if not scope.ranged))
    for scope in scopes:
        if scope.ranged:
            cost.include(usage_cost(scope.session, scope.rows(Usage)))
    return cost


def usage_cost(session: Session, usages: QuerySet[Usage]) -> Cost:
    book = price_book()
    cost = Cost()
    for used, _values in usage_rows(session, usages):
        cost.add(book.price(used))
    return cost


def usage_rows(session: Session, usages: QuerySet[Usage], *extra: str) -> Iterator[tuple[SummedCalls, tuple[Any, ...]]]:
    """Yield each usage row that has tokens in the form that can be priced, with the values of the extra columns."""
    columns = ("model", "provider", "speed", "time", "purpose", *TOKEN_KINDS, "cache_write_1h", "recorded_usd")
    for row in usages.exclude(input=None, output=None).values_list(*columns, *extra):
        model, provider, speed, time, purpose, *amounts = row[: len(columns)]
        call_count = 0 if purpose == Purpose.TOTAL else 1
        yield SummedCalls(model, provider, speed, time or session.started_at, call_count, *amounts), row[len(columns) :]


def list_user_prices() -> list[Price]:
    """Return the prices that the user has set on the Settings page."""
    return list(Price.objects.order_by("model", "provider", "speed", "since"))
