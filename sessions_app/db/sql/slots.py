"""Write and read slots. A slot is the sum of what one session used of one model in a quarter of an hour.

No price is stored, so no slot has to be written again when prices change.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sessions_app.analysis.cost.rates import SIZE_TIERS, SLOT_MS, PriceKey, SummedCalls
from sessions_app.db.store import statements

_PROMPT_SIZE = "coalesce(input, 0) + coalesce(cache_read, 0) + coalesce(cache_write, 0)"
_FROM_SESSION = "FROM sessions_app_session WHERE id = :session"
_HAS_TOKENS = "coalesce(input, output) IS NOT NULL"
# The next two lists have their columns in the order of the fields of `Calls`.
_CALL_COLUMNS = (
    "model, provider, speed, start, calls, input, cache_read, cache_write, output, cache_write_1h, recorded_usd"
)
_AMOUNTS = (
    "sum(calls), sum(input), sum(cache_read), sum(cache_write), sum(output), sum(cache_write_1h), sum(recorded_usd)"
)
_CALL_SUMS = f"model, provider, speed, start, {_AMOUNTS}"
_GROUP_BY_RATE = "GROUP BY model, provider, speed, start, tier, recorded_usd IS NULL"
_TURN_COLUMNS = "active_ms, working_ms, tool_calls, failed_tool_calls"


class TurnTotals(NamedTuple):
    """The time and the tool calls of the turns that began in one slot."""

    active_ms: int | None
    working_ms: int | None
    tool_calls: int
    failed_tool_calls: int


def _size_tier_sql(prompt_size: str) -> str:
    """Return SQL that counts the size limits that a prompt exceeds. Larger prompts can have higher prices."""
    return " + ".join(f"CAST({prompt_size} > {size} AS INTEGER)" for size in SIZE_TIERS)


def _slot_start_sql(time: str) -> str:
    """Return SQL that rounds a time down to the start of its slot. A missing time becomes the session's start."""
    return f"coalesce({time}, (SELECT started_at {_FROM_SESSION})) / {SLOT_MS} * {SLOT_MS}"


# The tokens that are cached for an hour are a part of all that were written to the cache.
_CACHE_WRITE_1H = """
CASE WHEN cache_write + cache_write_1h IS NULL THEN NULL WHEN cache_write < 0 OR cache_write_1h < 0 THEN 0
    WHEN cache_write_1h > cache_write THEN cache_write ELSE cache_write_1h END
"""
_USAGE_ROWS = f"""
SELECT model, provider, speed, {_slot_start_sql("time")} AS start, CAST(purpose != 'total' AS INTEGER) AS calls,
    input, cache_read, cache_write, output,
    {_CACHE_WRITE_1H} AS cache_write_1h, nullif(recorded_usd, 0) AS recorded_usd,
    CASE WHEN purpose = 'total' THEN -1 ELSE {_size_tier_sql(_PROMPT_SIZE)} END AS tier,
    NULL AS active_ms, NULL AS working_ms, 0 AS tool_calls, 0 AS failed_tool_calls
FROM sessions_app_usage WHERE id BETWEEN :first AND :last AND {_HAS_TOKENS}
"""
# Turns are selected with the same columns as usage, so that one GROUP BY can sum both.
_FIRST_MODEL = """
SELECT model FROM sessions_app_step WHERE id BETWEEN turn.id AND turn.last_id AND model > '' ORDER BY id LIMIT 1
"""
_TURN_ROWS = f"""
SELECT coalesce(({_FIRST_MODEL}), (SELECT model {_FROM_SESSION})), (SELECT provider {_FROM_SESSION}), '',
    {_slot_start_sql("started_at")}, 0, NULL, NULL, NULL, NULL, NULL, NULL, 0,
    active_ms, active_ms - coalesce(approval_ms, 0) - coalesce(estimated_wait_ms, 0),
    coalesce(tool_calls, 0), coalesce(failed_tool_calls, 0)
FROM sessions_app_turn AS turn WHERE id BETWEEN :first AND :last
"""
_DELETE_SLOTS = "DELETE FROM sessions_app_slot WHERE session_id = :session"
_INSERT_SLOTS = f"""
INSERT INTO sessions_app_slot (session_id, {_CALL_COLUMNS}, {_TURN_COLUMNS})
SELECT :session, {_CALL_SUMS}, sum(active_ms), sum(working_ms), sum(tool_calls), sum(failed_tool_calls)
FROM ({_USAGE_ROWS} UNION ALL {_TURN_ROWS}) AS used {_GROUP_BY_RATE}
"""


def rebuild_slots(session_id: int, first: int, last: int) -> None:
    """Replace a session's slots with the sums of its rows that have ids from `first` to `last`."""
    for statement in (_DELETE_SLOTS, _INSERT_SLOTS):
        statements.execute(statement, {"session": session_id, "first": first, "last": last})


def load_slots(session_ids: Iterable[int]) -> list[tuple[int, SummedCalls, TurnTotals]]:
    """Return every slot of these sessions as (session id, model calls, turn totals)."""
    rows = _select_slots(session_ids, f"{_CALL_COLUMNS}, {_TURN_COLUMNS}")
    calls_end = 1 + len(SummedCalls._fields)
    return [(row[0], SummedCalls._make(row[1:calls_end]), TurnTotals._make(row[calls_end:])) for row in rows]


def load_slot_calls(session_ids: Iterable[int]) -> list[tuple[int, SummedCalls]]:
    """Return (session id, model calls) for every slot of these sessions that has token counts."""
    return [(row[0], SummedCalls._make(row[1:])) for row in _select_slots(session_ids, _CALL_COLUMNS, _HAS_TOKENS)]


def _select_slots(session_ids: Iterable[int], columns: str, condition: str = "true") -> list[Any]:
    in_ids, ids = statements.in_ids(session_ids)
    query = f"SELECT session_id, {columns} FROM sessions_app_slot WHERE session_id {in_ids} AND {condition}"
    return statements.execute(query, [ids])


def price_keys() -> list[PriceKey]:
    """Return each model, provider and speed that some session has used."""
    rows = statements.execute(f"SELECT DISTINCT model, provider, speed FROM sessions_app_slot WHERE {_HAS_TOKENS}")
    return [PriceKey._make(row) for row in rows]
