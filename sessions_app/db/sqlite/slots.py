"""Sum a session up by quarter of an hour and model. No price is stored, so a change of prices rewrites nothing."""

from collections.abc import Iterable
from typing import NamedTuple

import orjson

from sessions_app.analysis.cost.rates import SIZE_TIERS, SLOT_MS, Calls
from sessions_app.db.sqlite.database import raw_connection

_PROMPT = "coalesce(input, 0) + coalesce(cache_read, 0) + coalesce(cache_write, 0)"
_SESSION = "FROM sessions_app_session WHERE id = :session"
_HAS_TOKENS = "coalesce(input, output) IS NOT NULL"
# The columns of `Calls`, as they are stored and as they are summed.
_CALLS = "model, provider, speed, start, calls, input, cache_read, cache_write, output, cache_write_1h, recorded_usd"
_SUMS = (
    "model, provider, speed, start, sum(calls), sum(input), sum(cache_read), sum(cache_write), sum(output), "
    "sum(cache_write_1h), sum(recorded_usd)"
)
_SAME_RATES = "GROUP BY model, provider, speed, start, tier, recorded_usd IS NULL"
_WORK = "active_ms, working_ms, tool_calls, failed_tool_calls"


class Work(NamedTuple):
    """Of the turns that began in a slot."""

    active_ms: int | None
    working_ms: int | None
    tool_calls: int
    failed_tool_calls: int


def _tier(prompt_size: str) -> str:
    return " + ".join(f"({prompt_size} > {size})" for size in SIZE_TIERS)


def _slot(time: str) -> str:
    return f"coalesce({time}, (SELECT started_at {_SESSION})) / {SLOT_MS} * {SLOT_MS}"


_USAGE = f"""
SELECT model, provider, speed, {_slot("time")} AS start, purpose != 'total' AS calls,
    input, cache_read, cache_write, output,
    max(min(cache_write_1h, cache_write), 0) AS cache_write_1h, nullif(recorded_usd, 0) AS recorded_usd,
    iif(purpose = 'total', -1, {_tier(_PROMPT)}) AS tier,
    NULL AS active_ms, NULL AS working_ms, 0 AS tool_calls, 0 AS failed_tool_calls
FROM sessions_app_usage WHERE id BETWEEN :own AND :last AND {_HAS_TOKENS}
"""
_FIRST_MODEL = "SELECT model FROM sessions_app_step WHERE id BETWEEN turn.id AND turn.last_id AND model > '' LIMIT 1"
_TURNS = f"""
SELECT coalesce(({_FIRST_MODEL}), (SELECT model {_SESSION})), (SELECT provider {_SESSION}), '', {_slot("started_at")},
    0, NULL, NULL, NULL, NULL, NULL, NULL, 0,
    active_ms, active_ms - coalesce(approval_ms, 0) - coalesce(estimated_wait_ms, 0),
    coalesce(tool_calls, 0), coalesce(failed_tool_calls, 0)
FROM sessions_app_turn AS turn WHERE id BETWEEN :own AND :last
"""
CLEAR = "DELETE FROM sessions_app_slot WHERE session_id = :session"
FILL = f"""
INSERT INTO sessions_app_slot (session_id, {_CALLS}, {_WORK})
SELECT :session, {_SUMS}, sum(active_ms), sum(working_ms), sum(tool_calls), sum(failed_tool_calls)
FROM ({_USAGE} UNION ALL {_TURNS}) {_SAME_RATES}
"""


def calls_between(session_id: int, first: int, last: int) -> list[Calls]:
    """Of a stretch of one session, by row id."""
    query = f"SELECT {_SUMS} FROM ({_USAGE}) {_SAME_RATES}"
    return list(map(Calls._make, raw_connection().execute(query, {"session": session_id, "own": first, "last": last})))


def slots_of(session_ids: Iterable[int]) -> list[tuple[int, Calls, Work]]:
    """Each with its session's id."""
    rows = raw_connection().execute(
        f"SELECT session_id, {_CALLS}, {_WORK} FROM sessions_app_slot "
        "WHERE session_id IN (SELECT value FROM json_each(?))",
        [orjson.dumps(list(session_ids)).decode()],
    )
    end = 1 + len(Calls._fields)
    return [(row[0], Calls._make(row[1:end]), Work._make(row[end:])) for row in rows]


def calls_of(session_ids: Iterable[int]) -> list[tuple[int, Calls]]:
    return [(pk, used) for pk, used, _work in slots_of(session_ids) if used.tokens is not None]


def earliest_calls() -> list[Calls]:
    """The first slot without a recorded cost, for each model, provider, speed and size of prompt."""
    # With min(), SQLite takes the other columns from the row that has the least value.
    rows = raw_connection().execute(
        f"SELECT {_CALLS}, min(start) FROM sessions_app_slot "
        f"WHERE recorded_usd IS NULL AND {_HAS_TOKENS} AND {_PROMPT} + coalesce(output, 0) > 0 "
        f"GROUP BY model, provider, speed, {_tier(f'({_PROMPT}) / calls')}"
    )
    return [Calls._make(row[:-1]) for row in rows]
