"""Write batches. Plain SQL throughout, because the one writer is what limits an import."""

import sqlite3
import time
from collections.abc import Collection
from functools import cache
from typing import Any

from sessions_app.db.audit_rows import AUDIT_COLUMNS
from sessions_app.db.batches import Batch, Job, RawBlock
from sessions_app.db.rows import COLUMNS, Row
from sessions_app.db.sqlite import totals
from sessions_app.db.sqlite.database import raw_connection
from sessions_app.lib.json_values import dump
from sessions_app.lib.paths import project_of
from sessions_app.models import EVENT_BITS, Session, ids_from
from sessions_app.transcript import CallStatus, Group, Kind, Purpose, ToolKind

ALL_COLUMNS = COLUMNS | AUDIT_COLUMNS
NEVER_AMENDED = {"Event", *AUDIT_COLUMNS}
# For a type with no adapter, sqlite3 raises and catches an error for each value. That is a third of the time to write.
for _type in (type(None), bytes, bool, CallStatus, Group, Kind, Purpose, ToolKind):
    sqlite3.register_adapter(_type, lambda value: value)


def next_change() -> int:
    """The time, made to rise with every write so that polling by it misses nothing. Ask inside the transaction."""
    (latest,) = raw_connection().execute("SELECT max(changed_at) FROM sessions_app_session").fetchone()
    return max(time.time_ns() // 1_000_000, (latest or 0) + 1)


def write(job: Job, session_id: int | None, batch: Batch) -> int:
    """Returns the session's id, which a first batch creates. The caller adds the batch to the index."""
    new = batch.first_event == 1
    if session_id is None:
        session_id = _put("INSERT", "session", {**_session_defaults(), "source": job.source, "key": job.key})
    else:
        delete_derived(session_id, batch.first_event)
    point = batch.checkpoint
    _write_rows(
        "REPLACE",
        "Block",
        ("revision", *RawBlock._fields),
        session_id,
        [(point.revision, *block) for block in batch.blocks],
    )
    _write_rows("INSERT OR IGNORE", "SideFile", ("name", "data"), session_id, batch.files.items())
    for model, rows in batch.rows.items():
        verb = "INSERT" if new or model in NEVER_AMENDED else "REPLACE"  # REPLACE pays for a statement journal
        _write_rows(verb, model, ALL_COLUMNS[model], session_id, rows)

    kept = {**vars(point), "facts": dump(point.facts), "volume": dump(batch.head.volume)}
    _put("REPLACE", "keptlog", {"session_id": session_id, **kept})
    update_session(session_id, **_session_values(job, batch))
    earliest = min((row[0] for model in ("Turn", "ToolCall", "Usage") for row in batch.rows.get(model, ())), default=0)
    totals.refresh_turns(session_id, earliest or batch.first_event)
    # These pass over the whole session, so the batches in the middle of a long log go without.
    if new or point.version:
        totals.refresh_session(session_id, batch.head.own_from)
    return session_id


def update_session(session_id: int, **values: object) -> None:
    assignments = ", ".join(f"{name} = ?" for name in values)
    statement = f"UPDATE sessions_app_session SET {assignments} WHERE id = ?"
    raw_connection().execute(statement, (*values.values(), session_id))


def delete_derived(session_id: int, first_event: int = 1) -> None:
    ids = ids_from(session_id, first_event)
    for model in COLUMNS:
        raw_connection().execute(f"DELETE FROM {_table(model)} WHERE id BETWEEN ? AND ?", ids)
    for model in AUDIT_COLUMNS:
        raw_connection().execute(f"DELETE FROM {_table(model)} WHERE event_id BETWEEN ? AND ?", ids)


def _session_values(job: Job, batch: Batch) -> dict[str, Any]:
    head = batch.head
    copied = (
        "first_prompt cwd model provider nickname role status parent_key relation spawn_key own_from event_count "
        "answer_number"
    )
    return {
        **{name: getattr(head, name) for name in copied.split()},
        "title": head.title[:500] or head.first_prompt or head.inherited_prompt,
        "project": project_of(head.cwd),
        "started_at": head.started_at or 0,
        "updated_at": head.updated_at or head.started_at or 0,
        "undone": dump(head.undone),
        "notices": dump(head.notices),
        "damaged": bool(head.notices),
        "audit_due": True,
        "changed_at": next_change(),
        **({"uncompared": True} if "MessageKey" in batch.rows else {}),
        **(whereabouts(job) if job.log else {}),
        # A file of many sessions says nothing of the size of one.
        **({"file_size": batch.checkpoint.size} if job.log and not job.log.resumable else {}),
    }


def whereabouts(job: Job) -> dict[str, Any]:
    assert job.log
    return {"path": str(job.log.path), "machine": job.machine, "file_size": job.size, "missing": False}


@cache
def _session_defaults() -> dict[str, Any]:
    defaults = {field.attname: field.get_default() for field in Session._meta.fields if field.has_default()}
    return {name: dump(value) if isinstance(value, list | dict) else value for name, value in defaults.items()}


def _table(model: str) -> str:
    return f"sessions_app_{model.lower()}"


def _put(verb: str, model: str, values: dict[str, Any]) -> int:
    names, marks = ", ".join(f'"{name}"' for name in values), ", ".join("?" * len(values))
    cursor = raw_connection().execute(f"{verb} INTO {_table(model)} ({names}) VALUES ({marks})", [*values.values()])
    return cursor.lastrowid or 0


def _write_rows(verb: str, model: str, columns: tuple[str, ...], session_id: int, rows: Collection[Row]) -> None:
    if rows:
        raw_connection().executemany(_statement(verb, model, columns), map((session_id,).__add__, rows))


@cache
def _statement(verb: str, model: str, columns: tuple[str, ...]) -> str:
    """The session's id is the first value, and turns each event's number into a row's id."""
    names = ", ".join(f'"{column}"' for column in columns)
    marks = (f"(?1 << {EVENT_BITS}) + ?" if column == "id" or column.endswith("_id") else "?" for column in columns)
    return f"{verb} INTO {_table(model)} (session_id, {names}) VALUES (?1, {', '.join(marks)})"
