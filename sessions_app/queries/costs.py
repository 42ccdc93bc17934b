"""Estimated cost, worked out when asked so that it always follows the prices in force."""

from collections.abc import Iterable
from functools import lru_cache

from sessions_app.analysis.cost.rates import TOKEN_KINDS, Calls
from sessions_app.analysis.cost.totals import Cost
from sessions_app.db.prices import PriceBook, price_book
from sessions_app.db.sqlite import slots
from sessions_app.db.sqlite.version import until_the_store_changes
from sessions_app.models import Price, Session, Turn, Usage
from sessions_app.queries.memory import BySession
from sessions_app.queries.scope import Scope
from sessions_app.transcript import Purpose


def _cost(calls: Iterable[Calls]) -> Cost:
    book, cost = price_book(), Cost()
    for used in calls:
        cost.add(book.price(used))
    return cost


def session_costs(sessions: Iterable[Session]) -> dict[int, Cost]:
    return _costs(price_book()).of({session.pk: session.changed_at for session in sessions})


@until_the_store_changes
def microdollars() -> dict[int, int]:
    """Of every session that has a price, to sort by."""
    costs = _costs(price_book()).of(dict(Session.objects.values_list("pk", "changed_at")))
    return {pk: int(cost.usd * 1e6) for pk, cost in costs.items() if cost.usd is not None}


@lru_cache(maxsize=1)
def _costs(book: PriceBook) -> BySession[Cost]:
    def work_out(session_ids: list[int]) -> dict[int, Cost]:
        costs = {pk: Cost() for pk in session_ids}
        for pk, used in slots.calls_of(costs):
            costs[pk].add(book.price(used))
        return costs

    return BySession(work_out)


def total_cost(*sessions: Session) -> Cost:
    total = Cost()
    for cost in session_costs(sessions).values():
        total.include(cost)
    return total


def turn_cost(turn: Turn) -> Cost:
    return _cost(slots.calls_between(turn.session_id, turn.pk, turn.last_id))


def scope_cost(scope: Scope, subagents: Iterable[Session] = ()) -> Cost:
    if not scope.ranged:
        return total_cost(scope.session, *subagents)
    rows = scope.rows(Usage).exclude(input=None, output=None)
    columns = ("model", "provider", "speed", "time", "purpose", *TOKEN_KINDS, "cache_write_1h", "recorded_usd")
    own = [
        Calls(model, provider, speed, time or scope.session.started_at, int(purpose != Purpose.TOTAL), *amounts)
        for model, provider, speed, time, purpose, *amounts in rows.values_list(*columns)
    ]
    cost = _cost(own)
    cost.include(total_cost(*subagents))
    return cost


def overrides() -> list[Price]:
    return list(Price.objects.order_by("model", "provider", "speed", "since"))
