"""Totals are written at import, so that no page has to add up a session."""

from sessions_app.db.sqlite import projects, slots
from sessions_app.db.sqlite.database import raw_connection
from sessions_app.models import ids_from, row_id

_FAILED = "status IN ('nonzero', 'error', 'rejected')"
_TOKENS = "sum(input), sum(cache_read), sum(cache_write), sum(output), sum(reasoning)"
_OWN = "id BETWEEN :own AND :last"

TURNS = f"""
UPDATE sessions_app_turn AS turn SET
    (tool_calls, failed_tool_calls) = (
        SELECT count(*), count(*) FILTER (WHERE {_FAILED}) FROM sessions_app_toolcall
        WHERE id BETWEEN turn.id AND turn.last_id AND parent_id IS NULL),
    (input, cache_read, cache_write, output, reasoning, context) = (
        SELECT {_TOKENS},
            max(input + coalesce(cache_read, 0) + coalesce(cache_write, 0)) FILTER (WHERE purpose = 'reply')
        FROM sessions_app_usage WHERE id BETWEEN turn.id AND turn.last_id)
WHERE id <= :last
    AND id >= coalesce((SELECT max(id) FROM sessions_app_turn WHERE id BETWEEN :first AND :changed), :first)
"""
SESSION = f"""
UPDATE sessions_app_session SET
    (turns, steps, active_ms, model_ms, tools_ms, approval_ms, retry_ms, estimated_wait_ms, idle_ms) = (
        SELECT count(*), coalesce(sum(steps), 0), sum(active_ms), sum(model_ms), sum(tools_ms), sum(approval_ms),
            sum(retry_ms), sum(estimated_wait_ms), max(max(ended_at) - min(started_at) - sum(active_ms), 0)
        FROM sessions_app_turn WHERE {_OWN}),
    (tool_calls, failed_tool_calls) = (
        SELECT count(*) FILTER (WHERE parent_id IS NULL), count(*) FILTER (WHERE parent_id IS NULL AND {_FAILED})
        FROM sessions_app_toolcall WHERE {_OWN}),
    (input, cache_read, cache_write, output, reasoning) = (SELECT {_TOKENS} FROM sessions_app_usage WHERE {_OWN}),
    approvals = (SELECT count(*) FROM sessions_app_approval WHERE {_OWN}),
    todo_snapshots = (SELECT count(*) FROM sessions_app_todosnapshot WHERE {_OWN}),
    compactions = (SELECT count(*) FROM sessions_app_event WHERE kind = 'compaction' AND {_OWN})
WHERE id = :session
"""


def refresh_turns(session_id: int, earliest_change: int) -> None:
    first, last = ids_from(session_id)
    raw_connection().execute(TURNS, {"first": first, "changed": row_id(session_id, earliest_change), "last": last})


def refresh_session(session_id: int, own_from: int) -> None:
    own, last = ids_from(session_id, own_from)
    for statement in (SESSION, slots.CLEAR, slots.FILL):
        raw_connection().execute(statement, {"session": session_id, "own": own, "last": last})
    projects.unify_spelling(session_id)
