"""Estimated cost, worked out when asked so that it always follows the prices in force."""

from collections.abc import Iterable
from functools import lru_cache

from sessions_app.analysis.cost import TOKEN_KINDS, Calls, Cost
from sessions_app.models import Price, Session, Turn, Usage
from sessions_app.queries.scope import Scope
from sessions_app.store.prices import PriceBook, price_book
from sessions_app.store.sqlite import slots
from sessions_app.store.sqlite.version import until_the_store_changes
from sessions_app.transcript import Purpose


def _cost(calls: Iterable[Calls]) -> Cost:
    book, cost = price_book(), Cost()
    for used in calls:
        cost.add(used.model, book.price(used))
    return cost


def session_costs(sessions: Iterable[Session]) -> dict[int, Cost]:
    return _costs({session.pk: session.changed_at for session in sessions})


@until_the_store_changes
def microdollars() -> dict[int, int]:
    """Of every session that has a price, to sort by."""
    costs = _costs(dict(Session.objects.values_list("pk", "changed_at")))
    return {pk: int(cost.usd * 1e6) for pk, cost in costs.items() if cost.usd is not None}


def _costs(changed_at: dict[int, int]) -> dict[int, Cost]:
    """Each is kept until its session or a price changes."""
    book = price_book()
    known = _known(book)
    if fresh := {pk: Cost() for pk, time in changed_at.items() if pk not in known or known[pk][0] != time}:
        for pk, used in slots.calls_of(fresh):
            fresh[pk].add(used.model, book.price(used))
        known.update({pk: (changed_at[pk], cost) for pk, cost in fresh.items()})
    return {pk: known[pk][1] for pk in changed_at}


@lru_cache(maxsize=1)
def _known(book: PriceBook) -> dict[int, tuple[int, Cost]]:
    return {}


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
    own = [
        Calls(model, time or scope.session.started_at, int(purpose != Purpose.TOTAL), *tokens)
        for model, time, purpose, *tokens in rows.values_list("model", "time", "purpose", *TOKEN_KINDS)
    ]
    return _cost([*own, *(used for _, used in slots.calls_of(child.pk for child in subagents))])


def overrides() -> list[Price]:
    return list(Price.objects.order_by("model", "since"))
