"""Write batches to the store. It uses plain SQL, because the speed of the single writer limits an import."""

import sqlite3
from collections.abc import Collection
from typing import Any

from sessions_app.db.audit_rows import AUDIT_COLUMNS
from sessions_app.db.batches import Batch, RawBlock
from sessions_app.db.git_rows import GIT_COLUMNS
from sessions_app.db.rows import COLUMNS, RowValues
from sessions_app.db.sqlite import projects, totals
from sessions_app.db.sqlite.database import raw_connection
from sessions_app.db.sqlite.statements import column_list, placeholders, table_name
from sessions_app.lib.json_values import dump
from sessions_app.lib.paths import project_of
from sessions_app.models import EVENT_BITS, Session, id_range_from, now_ms
from sessions_app.transcript import CallStatus, Group, Kind, Purpose, ToolKind

# The rows of these tables have ids of their own, and are found by their event.
EVENT_ROW_COLUMNS = AUDIT_COLUMNS | GIT_COLUMNS
ALL_COLUMNS = COLUMNS | EVENT_ROW_COLUMNS
# A later batch never changes a row of these tables. It can change others, such as a call that gets its result.
INSERT_ONLY_MODELS = {"Event", *EVENT_ROW_COLUMNS}
MAX_TITLE_LENGTH = 500
# These fields of the transcript's Head go unchanged into the session's row.
HEAD_FIELDS = (
    *("first_prompt", "cwd", "model", "provider", "nickname", "role", "status"),
    *("parent_key", "relation", "spawn_key", "own_from", "event_count", "answer_number"),
)

# For a type without an adapter, sqlite3 raises and catches an error for each value. That took a third of the time.
for _type in (type(None), bytes, bool, CallStatus, Group, Kind, Purpose, ToolKind):
    sqlite3.register_adapter(_type, lambda value: value)

_LATEST_CHANGES = """
SELECT (SELECT max(changed_at) FROM sessions_app_session), (SELECT max(forgotten_at) FROM sessions_app_forgotten)
"""


def next_changed_at() -> int:
    """Return the `changed_at` for a write: the current time, or more if needed to exceed every stored value.

    A client that polls by `changed_at` then misses no write. Call it inside the transaction that writes.
    """
    latest = raw_connection().execute(_LATEST_CHANGES).fetchone()
    return max(now_ms(), *((time or 0) + 1 for time in latest))


def create_session(source: str, key: str) -> int:
    """Insert an empty session, and return its id."""
    values: dict[str, Any] = {"source": source, "key": key}
    for field in Session._meta.fields:
        if field.has_default():
            default = field.get_default()
            values[field.attname] = dump(default) if isinstance(default, list | dict) else default
    return _write_row("INSERT", "Session", values)


def write_batch(session_id: int, batch: Batch, location: dict[str, Any]) -> None:
    """Write a batch's raw lines, rows and checkpoint, and update the session's row and totals.

    `location` has the session's fields that say where its log is. The caller adds the batch to the search index.
    """
    delete_derived(session_id, batch.first_event)
    _write_archive(session_id, batch)
    is_first_batch = batch.first_event == 1
    for model_name, rows in batch.rows.items():
        # REPLACE is slower than INSERT, because SQLite keeps a journal for the statement.
        verb = "INSERT" if is_first_batch or model_name in INSERT_ONLY_MODELS else "REPLACE"
        _write_rows(verb, model_name, ALL_COLUMNS[model_name], session_id, rows)
    update_session(session_id, **_session_fields(batch), **location)
    totals.update_turn_totals(session_id, _first_event_affecting_totals(batch))
    # The session's totals read all of its rows, so the batches in the middle of a long log skip them.
    is_last_batch = bool(batch.checkpoint.version)
    if is_first_batch or is_last_batch:
        totals.update_session_totals(session_id, batch.head.own_from)
        projects.unify_spelling(session_id)


def update_session(session_id: int, **values: object) -> None:
    """Set these columns of a session's row. `changed_at` advances only if it is among them."""
    assignments = ", ".join(f"{name} = ?" for name in values)
    statement = f"UPDATE sessions_app_session SET {assignments} WHERE id = ?"
    raw_connection().execute(statement, (*values.values(), session_id))


def delete_derived(session_id: int, first_event: int = 1) -> None:
    """Delete a session's derived rows and audit rows from this event on. Its raw lines stay."""
    db = raw_connection()
    ids = id_range_from(session_id, first_event)
    for model_name in COLUMNS:
        db.execute(f"DELETE FROM {table_name(model_name)} WHERE id BETWEEN ? AND ?", ids)
    for model_name in EVENT_ROW_COLUMNS:
        db.execute(f"DELETE FROM {table_name(model_name)} WHERE event_id BETWEEN ? AND ?", ids)


def _write_archive(session_id: int, batch: Batch) -> None:
    """Write a batch's raw lines, side files and checkpoint."""
    checkpoint = batch.checkpoint
    blocks = [(checkpoint.revision, *block) for block in batch.blocks]
    _write_rows("REPLACE", "Block", ("revision", *RawBlock._fields), session_id, blocks)
    _write_rows("INSERT OR IGNORE", "SideFile", ("name", "data"), session_id, batch.side_files.items())
    json_values = {"facts": dump(checkpoint.facts), "volume": dump(batch.head.volume)}
    _write_row("REPLACE", "KeptLog", {"session_id": session_id, **vars(checkpoint), **json_values})


def _session_fields(batch: Batch) -> dict[str, Any]:
    """Return the values that a batch sets in its session's row."""
    head = batch.head
    values = {
        **{name: getattr(head, name) for name in HEAD_FIELDS},
        "title": head.title[:MAX_TITLE_LENGTH] or head.first_prompt or head.inherited_prompt,
        "project": project_of(head.cwd),
        "started_at": head.started_at or 0,
        "updated_at": head.updated_at or head.started_at or 0,
        "undone": dump(head.undone),
        "notices": dump(head.notices),
        "damaged": bool(head.notices),
        "audit_due": True,
        "changed_at": next_changed_at(),
    }
    if "MessageKey" in batch.rows:
        values["uncompared"] = True
    return values


def _first_event_affecting_totals(batch: Batch) -> int:
    """Return the number of the batch's earliest turn, call or usage. It can belong to an earlier batch's events."""
    numbers = (row[0] for model_name in ("Turn", "ToolCall", "Usage") for row in batch.rows.get(model_name, ()))
    return min(numbers, default=batch.first_event)


def _write_row(verb: str, model_name: str, values: dict[str, Any]) -> int:
    """Insert or replace one row, and return its id."""
    statement = f"{verb} INTO {table_name(model_name)} ({column_list(values)}) VALUES ({placeholders(len(values))})"
    return raw_connection().execute(statement, [*values.values()]).lastrowid or 0


def _write_rows(
    verb: str, model_name: str, columns: tuple[str, ...], session_id: int, rows: Collection[RowValues]
) -> None:
    """Insert or replace rows of one session. The event numbers in their id columns become row ids."""
    if not rows:
        return
    # The first parameter is the session's id.
    as_row_id = f"(?1 << {EVENT_BITS}) + ?"
    values = ", ".join(as_row_id if column == "id" or column.endswith("_id") else "?" for column in columns)
    statement = f"{verb} INTO {table_name(model_name)} (session_id, {column_list(columns)}) VALUES (?1, {values})"
    prepend_session_id = (session_id,).__add__
    raw_connection().executemany(statement, map(prepend_session_id, rows))
