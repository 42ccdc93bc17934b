"""Read and write the rows of failed calls in plain SQL. Every import does this, as it does for the audit."""

from collections.abc import Iterable
from typing import NamedTuple

from sessions_app.analysis.failures.fixes import Attempt, Fix
from sessions_app.analysis.failures.grouping import Failure
from sessions_app.db.sql.audit import select_audit_rows
from sessions_app.db.store import statements
from sessions_app.lib.compression import unpack_text
from sessions_app.lib.json_values import parse_or_none
from sessions_app.models import IdRange
from sessions_app.transcript import Json


class Loss(NamedTuple):
    """What one failed call took. None means that the log does not record it."""

    ms: int | None = None
    tokens: int | None = None


class FailureOutcome(NamedTuple):
    failure_id: int
    counted: bool
    loss: Loss
    fix: Fix | None


def load_failures(ids: IdRange) -> list[Failure]:
    return [Failure(*row) for row in select_audit_rows("Failure", ids)]


def load_attempts(ids: IdRange, limit: int) -> list[Attempt]:
    """Return the first calls in a range."""
    query = """
        SELECT id, turn_id, kind, name, subject, status, preview,
            EXISTS (SELECT 1 FROM sessions_app_failure WHERE call_id = call.id),
            EXISTS (
                SELECT 1 FROM sessions_app_run
                WHERE call_id = call.id AND checked AND NOT secondhand AND verdict != 'unknown')
        FROM sessions_app_toolcall AS call WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?
    """
    return [Attempt(*row) for row in statements.execute(query, (*ids, limit))]


def load_arguments(call_id: int) -> Json:
    """Return a call's arguments by name. A tool that takes plain text has one argument."""
    (body,) = statements.execute("SELECT body FROM sessions_app_event WHERE id = ?", (call_id,))[0]
    text = unpack_text(body)
    arguments = parse_or_none(text)
    return arguments if isinstance(arguments, dict) else {"input": text}


def find_outer_calls(ids: IdRange) -> set[int]:
    """Return the ids of the calls whose code made a call that has a failure."""
    query = """
        SELECT parent_id FROM sessions_app_failure JOIN sessions_app_toolcall AS call ON call.id = call_id
        WHERE event_id BETWEEN ? AND ? AND parent_id IS NOT NULL
    """
    return {call_id for (call_id,) in statements.execute(query, ids)}


def load_loss(call_id: int, last_id: int) -> tuple[Loss, int]:
    """Return what a call took, and the id at which its step ends. `last_id` is the session's last id.

    A call takes its own run time, and an equal share of the time and tokens of the model call that made it.
    """
    call_query = """
        SELECT step_id, call.ended_at - call.started_at - wait_ms,
            coalesce(replied_at, call.started_at) - step.started_at,
            coalesce((SELECT min(id) - 1 FROM sessions_app_step WHERE id BETWEEN ?1 + 1 AND ?2), ?2)
        FROM sessions_app_toolcall AS call LEFT JOIN sessions_app_step AS step ON step.id = step_id WHERE call.id = ?1
    """
    step_id, run_ms, model_ms, step_end = statements.execute(call_query, (call_id, last_id))[0]
    run_ms = run_ms and max(run_ms, 0)
    if step_id is None:
        return Loss(run_ms), call_id
    step_query = """
        SELECT (SELECT count(*) FROM sessions_app_toolcall WHERE id BETWEEN ?1 AND ?2 AND parent_id IS NULL),
            sum(coalesce(input, 0) + coalesce(cache_read, 0) + coalesce(cache_write, 0) + coalesce(output, 0))
        FROM sessions_app_usage WHERE id BETWEEN ?1 AND ?2 AND step_id = ?1 AND purpose = 'reply'
    """
    call_count, tokens = statements.execute(step_query, (step_id, step_end))[0]
    shares = max(call_count, 1)
    ms = None if run_ms is None else run_ms + max(model_ms or 0, 0) // shares
    return Loss(ms, tokens // shares if tokens else None), step_end


def save_outcomes(outcomes: Iterable[FailureOutcome]) -> None:
    statement = """
        UPDATE sessions_app_failure
        SET counted = ?, lost_ms = ?, lost_tokens = ?, fix_kind = ?, fix_text = ?, fix_call_id = ? WHERE id = ?
    """
    rows = [(counted, *loss, *(fix or ("", "", None)), pk) for pk, counted, loss, fix in outcomes]
    statements.execute_many(statement, rows)
