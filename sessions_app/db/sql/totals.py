"""Write the totals of turns and sessions during the import, so that no page has to add them up."""

from sessions_app.db.sql import slots
from sessions_app.db.store import statements
from sessions_app.models import id_range_from, row_id
from sessions_app.transcript import FAILED_STATUSES

_FAILURE_LIST = ", ".join(f"'{status}'" for status in FAILED_STATUSES)
_FAILED = f"status IN ({_FAILURE_LIST})"
_TOKEN_SUMS = "sum(input), sum(cache_read), sum(cache_write), sum(output), sum(reasoning)"
_IDLE_MS = "max(ended_at) - min(started_at) - sum(active_ms)"
_OWN = "id BETWEEN :own AND :last"

_UPDATE_TURNS = f"""
UPDATE sessions_app_turn AS turn SET
    (tool_calls, failed_tool_calls) = (
        SELECT count(*), count(*) FILTER (WHERE {_FAILED}) FROM sessions_app_toolcall
        WHERE id BETWEEN turn.id AND turn.last_id AND parent_id IS NULL),
    (input, cache_read, cache_write, output, reasoning, context) = (
        SELECT {_TOKEN_SUMS},
            max(input + coalesce(cache_read, 0) + coalesce(cache_write, 0)) FILTER (WHERE purpose = 'reply')
        FROM sessions_app_usage WHERE id BETWEEN turn.id AND turn.last_id)
WHERE id <= :last
    AND id >= coalesce((SELECT max(id) FROM sessions_app_turn WHERE id BETWEEN :first AND :changed), :first)
"""
_UPDATE_SESSION = f"""
UPDATE sessions_app_session SET
    (turns, steps, active_ms, model_ms, tools_ms, approval_ms, retry_ms, estimated_wait_ms, idle_ms) = (
        SELECT count(*), coalesce(sum(steps), 0), sum(active_ms), sum(model_ms), sum(tools_ms), sum(approval_ms),
            sum(retry_ms), sum(estimated_wait_ms), CASE WHEN {_IDLE_MS} < 0 THEN 0 ELSE {_IDLE_MS} END
        FROM sessions_app_turn WHERE {_OWN}),
    (tool_calls, failed_tool_calls) = (
        SELECT count(*) FILTER (WHERE parent_id IS NULL), count(*) FILTER (WHERE parent_id IS NULL AND {_FAILED})
        FROM sessions_app_toolcall WHERE {_OWN}),
    (input, cache_read, cache_write, output, reasoning) = (SELECT {_TOKEN_SUMS} FROM sessions_app_usage WHERE {_OWN}),
    branch = coalesce((
        SELECT branch FROM sessions_app_checkout WHERE event_id BETWEEN :first AND :last
        ORDER BY event_id DESC, id DESC LIMIT 1), ''),
    approvals = (SELECT count(*) FROM sessions_app_approval WHERE {_OWN}),
    todo_snapshots = (SELECT count(*) FROM sessions_app_todosnapshot WHERE {_OWN}),
    compactions = (SELECT count(*) FROM sessions_app_event WHERE kind = 'compaction' AND {_OWN})
WHERE id = :session
"""


def update_turn_totals(session_id: int, first_changed_event: int) -> None:
    """Recompute the totals of the turn that contains this event, and of all later turns."""
    first, last = id_range_from(session_id)
    changed = row_id(session_id, first_changed_event)
    statements.execute(_UPDATE_TURNS, {"first": first, "changed": changed, "last": last})


def update_session_totals(session_id: int, own_from: int) -> None:
    """Recompute a session's totals and slots. Events before `own_from` are copies of the parent's and do not count."""
    own, last = id_range_from(session_id, own_from)
    ids = {"session": session_id, "first": row_id(session_id, 1), "own": own, "last": last}
    statements.execute(_UPDATE_SESSION, ids)
    slots.rebuild_slots(session_id, own, last)
