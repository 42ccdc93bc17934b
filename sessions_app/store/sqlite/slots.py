"""Sum a session up by quarter of an hour and model. No price is stored, so a change of prices rewrites nothing."""

from collections.abc import Iterable

import orjson

from sessions_app.analysis.cost import SIZE_TIERS, SLOT_MS, Calls
from sessions_app.store.sqlite.database import raw_connection

_PROMPT = "coalesce(input, 0) + coalesce(cache_read, 0) + coalesce(cache_write, 0)"
_TIER = f"iif(purpose = 'total', -1, {' + '.join(f'({_PROMPT} > {size})' for size in SIZE_TIERS)})"
_SESSION = "FROM sessions_app_session WHERE id = :session"
_TOKENS = "sum(input), sum(cache_read), sum(cache_write), sum(output)"


def _slot(time: str) -> str:
    return f"coalesce({time}, (SELECT started_at {_SESSION})) / {SLOT_MS} * {SLOT_MS}"


def _model(steps: str) -> str:
    return (
        f"coalesce((SELECT model FROM sessions_app_step AS step WHERE {steps} AND model > '' LIMIT 1), "
        f"(SELECT model {_SESSION}))"
    )


_USAGE = f"""
SELECT model, {_slot("time")} AS start, purpose != 'total' AS calls, input, cache_read, cache_write, output,
    {_TIER} AS tier, NULL AS active_ms, 0 AS tool_calls, 0 AS failed
FROM sessions_app_usage WHERE id BETWEEN :own AND :last AND coalesce(input, output) IS NOT NULL
"""
CLEAR = "DELETE FROM sessions_app_slot WHERE session_id = :session"
FILL = f"""
INSERT INTO sessions_app_slot
    (session_id, model, start, calls, input, cache_read, cache_write, output, active_ms, tool_calls, failed_tool_calls)
SELECT :session, model, start, sum(calls), {_TOKENS}, sum(active_ms), sum(tool_calls), sum(failed) FROM (
    {_USAGE}
    UNION ALL
    SELECT {_model("step.id BETWEEN turn.id AND turn.last_id")}, {_slot("started_at")}, 0, NULL, NULL, NULL, NULL, 0,
        active_ms, coalesce(tool_calls, 0), coalesce(failed_tool_calls, 0)
    FROM sessions_app_turn AS turn WHERE id BETWEEN :own AND :last
) GROUP BY model, start, tier
"""


def calls_between(session_id: int, first: int, last: int) -> list[Calls]:
    """Of a stretch of one session, by row id."""
    query = f"SELECT model, start, sum(calls), {_TOKENS} FROM ({_USAGE}) GROUP BY model, start, tier"
    return list(map(Calls._make, raw_connection().execute(query, {"session": session_id, "own": first, "last": last})))


def slots_of(session_ids: Iterable[int]) -> list[tuple[int, Calls, int | None, int, int]]:
    """Each with its active time, tool calls and failed tool calls."""
    rows = raw_connection().execute(
        "SELECT session_id, model, start, calls, input, cache_read, cache_write, output, active_ms, tool_calls, "
        "failed_tool_calls FROM sessions_app_slot WHERE session_id IN (SELECT value FROM json_each(?))",
        [orjson.dumps(list(session_ids)).decode()],
    )
    return [(row[0], Calls._make(row[1:8]), row[8], row[9], row[10]) for row in rows]


def calls_of(session_ids: Iterable[int]) -> list[tuple[int, Calls]]:
    return [(pk, used) for pk, used, *_ in slots_of(session_ids) if used.input is not None or used.output is not None]
