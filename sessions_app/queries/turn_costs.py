"""The estimated cost of each of several turns."""

from bisect import bisect_right
from collections.abc import Iterable

from sessions_app.analysis.cost.totals import Cost
from sessions_app.db.prices import price_book
from sessions_app.models import Session, Turn, Usage
from sessions_app.queries.costs import usage_rows
from sessions_app.queries.scope import SessionRange


def costs_by_turn(session: Session, turns: Iterable[Turn], *, within: SessionRange | None = None) -> dict[int, Cost]:
    """The cost of each turn by its id, or of its calls `within` a time range. One query reads all the usage."""
    last_ids = {turn.pk: turn.last_id for turn in turns}
    if not last_ids:
        return {}
    turn_ids = sorted(last_ids)
    costs = {turn_id: Cost() for turn_id in turn_ids}
    prices = price_book()
    usages = Usage.objects.filter(pk__range=(turn_ids[0], last_ids[turn_ids[-1]]))
    if within:
        usages = within.within(usages, *Usage.TIME_FIELDS)
    for calls, (usage_id,) in usage_rows(session, usages, "pk"):
        turn_id = turn_ids[bisect_right(turn_ids, usage_id) - 1]
        if usage_id <= last_ids[turn_id]:
            costs[turn_id].add(prices.price(calls))
    return costs
