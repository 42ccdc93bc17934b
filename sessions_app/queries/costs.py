"""Estimated costs. They are computed on each read and never stored, so they follow the current prices."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from django.db.models import QuerySet

from sessions_app.analysis.cost.rates import TOKEN_KINDS, SummedCalls
from sessions_app.analysis.cost.totals import Cost
from sessions_app.db.prices import PriceBook, price_book
from sessions_app.db.sqlite import slots
from sessions_app.models import Price, Session, Usage
from sessions_app.queries.memory import SessionCache
from sessions_app.queries.scope import SessionRange
from sessions_app.transcript import Purpose


def session_costs(sessions: Iterable[Session]) -> dict[int, Cost]:
    """Return each session's cost, without its subagents, by session id."""
    return _cost_cache(price_book()).get({session.pk: session.changed_at for session in sessions})


def microdollars_by_session() -> dict[int, int]:
    """Return the cost of every priced session as a whole number, for sorting."""
    costs = _cost_cache(price_book()).get(dict(Session.objects.values_list("pk", "changed_at")))
    return {pk: int(cost.usd * 1e6) for pk, cost in costs.items() if cost.usd is not None}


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


def range_cost(scope: SessionRange, subagents: Iterable[Session] = ()) -> Cost:
    """Return the cost of the model calls in the range, plus the whole cost of these subagents."""
    if not scope.ranged:
        return total_cost(scope.session, *subagents)
    cost = _price_calls(calls for _, calls in model_calls_in(scope.session, scope.rows(Usage)))
    cost.include(total_cost(*subagents))
    return cost


def model_calls_in(session: Session, usages: QuerySet[Usage]) -> Iterator[tuple[int, SummedCalls]]:
    """Return each usage row that has tokens, with its id, in the form that can be priced."""
    columns = ("pk", "model", "provider", "speed", "time", "purpose", *TOKEN_KINDS, "cache_write_1h", "recorded_usd")
    rows = usages.exclude(input=None, output=None).values_list(*columns)
    for usage_id, model, provider, speed, time, purpose, *amounts in rows:
        call_count = 0 if purpose == Purpose.TOTAL else 1
        yield usage_id, SummedCalls(model, provider, speed, time or session.started_at, call_count, *amounts)


def _price_calls(model_calls: Iterable[SummedCalls]) -> Cost:
    book = price_book()
    cost = Cost()
    for entry in model_calls:
        cost.add(book.price(entry))
    return cost


def list_user_prices() -> list[Price]:
    """Return the prices that the user has set on the Settings page."""
    return list(Price.objects.order_by("model", "provider", "speed", "since"))
