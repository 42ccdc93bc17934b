"""Find the sessions that contain the same messages, which is how unmarked forks are recognised."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sessions_app.db.store import statements
from sessions_app.models import EVENT_BITS, id_range_from

_SESSIONS_SHARING_MESSAGES = f"""
SELECT DISTINCT theirs.id >> {EVENT_BITS} FROM sessions_app_messagekey AS ours
JOIN sessions_app_messagekey AS theirs ON theirs.digest = ours.digest AND theirs.id NOT BETWEEN :first AND :last
JOIN sessions_app_session AS session ON session.id = theirs.id >> {EVENT_BITS}
WHERE ours.id BETWEEN :first AND :last
AND session.owner = (SELECT owner FROM sessions_app_session WHERE id = :first >> {EVENT_BITS})
"""
_MESSAGES = """
SELECT digest, id, coalesce(time, 0), secondhand FROM sessions_app_messagekey
WHERE id BETWEEN :first AND :last ORDER BY id
"""


class StoredMessage(NamedTuple):
    digest: int  # copies of a message have the same digest
    id: int
    time: int
    secondhand: bool  # the log suggests that it was copied from another session


def find_sessions_sharing_messages(session_id: int) -> set[int]:
    """Return the ids of the same owner's other sessions that contain any of this session's messages."""
    return {other_id for (other_id,) in _select_for_session(_SESSIONS_SHARING_MESSAGES, session_id)}


def load_messages(session_id: int) -> list[StoredMessage]:
    """Return a session's messages in order. A message that occurs twice is returned only the first time."""
    by_digest: dict[int, StoredMessage] = {}
    for message in map(StoredMessage._make, _select_for_session(_MESSAGES, session_id)):
        by_digest.setdefault(message.digest, message)
    return list(by_digest.values())


def load_sessions(session_ids: Iterable[int]) -> list[Any]:
    """Return each session's id, owner, agent, key, parent's key and first own event, and its facts as JSON text."""
    in_ids, ids = statements.in_ids(session_ids)
    query = f"""
        SELECT id, owner, source, key, parent_key, own_from, facts FROM sessions_app_session
        JOIN sessions_app_keptlog ON session_id = id WHERE id {in_ids}
    """
    return statements.execute(query, [ids])


def mark_compared(ids_and_times: list[tuple[int, int]]) -> None:
    """Clear `uncompared` in each session that has this id and still has this `changed_at`."""
    statement = "UPDATE sessions_app_session SET uncompared = false WHERE id = ? AND changed_at + 0 = ?"
    statements.execute_many(statement, ids_and_times)


def _select_for_session(query: str, session_id: int) -> list[Any]:
    first, last = id_range_from(session_id)
    return statements.execute(query, {"first": first, "last": last})
