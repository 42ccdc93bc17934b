"""Small reads that every list of sessions makes. The ORM would take longer to build them than they take to run."""

from collections.abc import Iterable

from sessions_app.db.store import statements
from sessions_app.models import EVENT_BITS
from sessions_app.transcript import Kind

_BASE_ID = f"(session.id << {EVENT_BITS})"
_WORK_AFTER_ANSWER = f"""
SELECT 1 FROM sessions_app_event WHERE kind IN ('{Kind.CALL}', '{Kind.PROMPT}')
AND id > {_BASE_ID} + session.answer_number AND id <= {_BASE_ID} + session.event_count
"""


def ending_with_answer(session_ids: Iterable[int]) -> set[int]:
    """Return those of the sessions in which no call or prompt follows the last reply."""
    in_ids, ids = statements.in_ids(session_ids)
    query = f"SELECT id FROM sessions_app_session AS session WHERE id {in_ids} AND NOT EXISTS ({_WORK_AFTER_ANSWER})"
    return {session_id for (session_id,) in statements.execute(query, [ids])}


def last_write_time() -> int:
    """Return when the store last wrote to any session, or 0 if it has no sessions."""
    return _number("SELECT max(changed_at) FROM sessions_app_session")


def last_forget_time() -> int:
    """Return when a session was last forgotten, or 0 if none was."""
    return _number("SELECT max(forgotten_at) FROM sessions_app_forgotten")


def last_activity_before(status: str, time: int) -> int:
    """Return the latest `updated_at` before this time among the sessions with this status, or 0 if there is none."""
    return _number("SELECT max(updated_at) FROM sessions_app_session WHERE status = ? AND updated_at < ?", status, time)


def _number(query: str, *values: object) -> int:
    return statements.execute(query, values)[0][0] or 0
