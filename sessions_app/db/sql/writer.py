"""Write batches to the store. It uses plain SQL, because the speed of the writer limits an import."""

from collections.abc import Collection, Sequence
from typing import Any

from sessions_app.db.audit_rows import AUDIT_COLUMNS
from sessions_app.db.batches import Batch, RawBlock
from sessions_app.db.git_rows import GIT_COLUMNS
from sessions_app.db.names import column_list, placeholders, table_name
from sessions_app.db.rows import COLUMNS, RowValues
from sessions_app.db.sql import projects, totals
from sessions_app.db.store import statements
from sessions_app.lib.json_values import dump
from sessions_app.lib.paths import project_of
from sessions_app.models import Session, id_range_from, now_ms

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

_ADD_SIDE_FILE = "INSERT INTO sessions_app_sidefile (session_id, name, data) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
_LATEST_CHANGES = """
SELECT (SELECT max(changed_at) FROM sessions_app_session), (SELECT max(forgotten_at) FROM sessions_app_forgotten)
"""


def next_changed_at() -> int:
    """Return the `changed_at` for a write: the current time, or more if needed to exceed every stored value.

    A client that polls by `changed_at` then misses no write. Call it inside the transaction that writes.
    """
    latest = statements.execute(_LATEST_CHANGES)[0]
    return max(now_ms(), *((time or 0) + 1 for time in latest))


def create_session(source: str, key: str, owner: str) -> int:
    """Insert an empty session, and return its id."""
    values: dict[str, Any] = {}
    for field in Session._meta.fields:
        if field.has_default():
            default = field.get_default()
            values[field.attname] = dump(default) if isinstance(default, list | dict) else default
    values |= {"source": source, "key": key, "owner": owner}
    insert = f"INSERT INTO sessions_app_session ({column_list(values)}) VALUES ({placeholders(len(values))})"
    statements.execute(insert, [*values.values()])
    query = "SELECT id FROM sessions_app_session WHERE source = ? AND key = ? AND owner = ?"
    return int(statements.execute(query, (source, key, owner))[0][0])


def write_batch(session_id: int, batch: Batch, location: dict[str, Any], *, is_new: bool) -> None:
    """Write a batch's raw lines, rows and checkpoint, and update the session's row and totals.

    `location` has the session's fields that say where its log is. The caller adds the batch to the search index.
    """
    # The session's row comes first, because its lock keeps another process from auditing the other rows meanwhile.
    update_session(session_id, **_session_fields(batch), **location)
    if not is_new:
        delete_derived(session_id, batch.first_event)
    _write_archive(session_id, batch)
    is_first_batch = batch.first_event == 1
    for model_name, rows in batch.rows.items():
        unique = () if is_first_batch or model_name in INSERT_ONLY_MODELS else ("id",)
        _write_rows(model_name, ALL_COLUMNS[model_name], session_id, rows, unique)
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
    statements.execute(statement, (*values.values(), session_id))


def delete_derived(session_id: int, first_event: int = 1) -> None:
    """Delete a session's derived rows and audit rows from this event on. Its raw lines stay."""
    ids = id_range_from(session_id, first_event)
    for model_name in COLUMNS:
        statements.execute(f"DELETE FROM {table_name(model_name)} WHERE id BETWEEN ? AND ?", ids)
    for model_name in EVENT_ROW_COLUMNS:
        statements.execute(f"DELETE FROM {table_name(model_name)} WHERE event_id BETWEEN ? AND ?", ids)


def _write_archive(session_id: int, batch: Batch) -> None:
    """Write a batch's raw lines, side files and checkpoint."""
    checkpoint = batch.checkpoint
    blocks = [(checkpoint.revision, *block) for block in batch.blocks]
    _write_rows("Block", ("revision", *RawBlock._fields), session_id, blocks, ("session_id", "revision", "first_line"))
    if batch.side_files:
        statements.execute_many(_ADD_SIDE_FILE, [(session_id, *file) for file in batch.side_files.items()])
    values = vars(checkpoint) | {"facts": dump(checkpoint.facts), "volume": dump(batch.head.volume)}
    _write_rows("KeptLog", list(values), session_id, [tuple(values.values())], ("session_id",))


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


def _write_rows(
    model_name: str, columns: Sequence[str], session_id: int, rows: Collection[RowValues], unique: Sequence[str] = ()
) -> None:
    if rows:
        statements.insert_rows(table_name(model_name), columns, session_id, rows, unique)
