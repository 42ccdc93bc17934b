"""Which sessions hold the same messages."""

from typing import Any, NamedTuple

from sessions_app.db.sqlite.database import raw_connection
from sessions_app.models import EVENT_BITS, ids_from

RELATIVES = f"""
SELECT DISTINCT theirs.id >> {EVENT_BITS} FROM sessions_app_messagekey AS ours
JOIN sessions_app_messagekey AS theirs ON theirs.digest = ours.digest AND theirs.id NOT BETWEEN :first AND :last
WHERE ours.id BETWEEN :first AND :last
"""
MESSAGES = """
SELECT digest, min(id), coalesce(time, 0), secondhand FROM sessions_app_messagekey
WHERE id BETWEEN :first AND :last GROUP BY +digest ORDER BY min(id)
"""


class Message(NamedTuple):
    digest: int
    id: int
    time: int
    secondhand: bool


def relatives_of(session_id: int) -> set[int]:
    return {relative for (relative,) in _rows(RELATIVES, session_id)}


def messages_of(session_id: int) -> list[Message]:
    return [Message(*row) for row in _rows(MESSAGES, session_id)]


def _rows(query: str, session_id: int) -> list[Any]:
    first, last = ids_from(session_id)
    return raw_connection().execute(query, {"first": first, "last": last}).fetchall()
