"""Narrow many candidates of a search by their kind, in one query that reads none of their text."""

from collections.abc import Collection, Iterable

from sessions_app.db.names import placeholders
from sessions_app.db.store import statements


def ids_of_kinds(event_ids: Iterable[int], kinds: Collection[str]) -> list[int]:
    """Return those of the ids whose event has one of these kinds, in order."""
    in_ids, ids = statements.in_ids(event_ids)
    # The added empty text keeps the planner from using an index on the kind.
    query = f"SELECT id FROM sessions_app_event WHERE id {in_ids} AND kind || '' IN ({placeholders(len(kinds))})"
    return sorted(event_id for (event_id,) in statements.execute(query, [ids, *kinds]))
