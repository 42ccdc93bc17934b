"""Estimated cost, worked out when asked so that it always follows the prices in force."""

from collections.abc import Iterable
from functools import lru_cache

from sessions_app.analysis.cost import TOKEN_KINDS, Calls, Cost
from sessions_app.models import Price, Session, Turn, Usage
from sessions_app.queries.scope import Scope
from sessions_app.store.prices import PriceBook, price_book
from sessions_app.store.sqlite import slots
from sessions_app.transcript import Purpose


def _cost(calls: Iterable[Calls]) -> Cost:
    book, cost = price_book(), Cost()
    for used in calls:
        cost.add(used.model, book.price(used))
    return cost


def session_costs(sessions: Iterable[Session]) -> dict[int, Cost]:
    book, costs = price_book(), {session.pk: Cost() for session in sessions}
    for session_id, used in slots.calls_of(costs):
        costs[session_id].add(used.model, book.price(used))
    return costs


def total_cost(*sessions: Session) -> Cost:
    return _total(price_book(), tuple((session.pk, session.changed_at) for session in sessions))


@lru_cache(maxsize=32)
def _total(book: PriceBook, versions: tuple[tuple[int, int], ...]) -> Cost:
    """Every view of a session shows it, so it is kept until the session or a price changes."""
    return _cost(used for _, used in slots.calls_of(pk for pk, _ in versions))


def turn_cost(turn: Turn) -> Cost:
    return _cost(slots.calls_between(turn.session_id, turn.pk, turn.last_id))


def scope_cost(scope: Scope, subagents: Iterable[Session] = ()) -> Cost:
    if not scope.ranged:
        return total_cost(scope.session, *subagents)
    rows = scope.rows(Usage, "time").exclude(input=None, output=None)
    own = [
        Calls(model, time or scope.session.started_at, int(purpose != Purpose.TOTAL), *tokens)
        for model, time, purpose, *tokens in rows.values_list("model", "time", "purpose", *TOKEN_KINDS)
    ]
    return _cost([*own, *(used for _, used in slots.calls_of(child.pk for child in subagents))])


def overrides() -> list[Price]:
    return list(Price.objects.order_by("model", "since"))
