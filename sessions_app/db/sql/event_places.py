"""Look up events by their raw line. Readers record some events late, so the events of a line need not be together."""

from collections.abc import Iterable

from sessions_app.db.store import statements
from sessions_app.models import EVENT_BITS

# A database uses the index "event_line" only where a query has exactly this expression.
_SESSION_ID = f"(id >> {EVENT_BITS})"
_PLACES = f"""
    SELECT id, line, kind, (
        SELECT count(*) FROM sessions_app_event
        WHERE {_SESSION_ID} = (event.id >> {EVENT_BITS}) AND line = event.line
            AND kind || '' = event.kind AND +id <= event.id
    )
    FROM sessions_app_event AS event
"""
_EVENTS_FROM_LINE = f"""
    SELECT id, kind FROM sessions_app_event WHERE {_SESSION_ID} = ?1 AND line = (
        SELECT line FROM sessions_app_event WHERE {_SESSION_ID} = ?1 AND line >= ?2 ORDER BY line LIMIT 1
    )
    ORDER BY id
"""


def read_places(event_ids: Iterable[int]) -> list[tuple[int, int, str, int]]:
    """Return each event's id, its line, its kind, and its position among that line's events of that kind."""
    in_ids, ids = statements.in_ids(event_ids)
    return statements.execute(f"{_PLACES} WHERE id {in_ids}", [ids])


def events_from_line(session_id: int, line: int) -> list[tuple[int, str]]:
    """Return the id and the kind of each event of this line, or else of the next line that has events."""
    return statements.execute(_EVENTS_FROM_LINE, (session_id, line))
