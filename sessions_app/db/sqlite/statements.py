"""Run SQL on the sqlite3 connection itself, because the speed of the single writer limits an import."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sessions_app.db.interface import Parameters
from sessions_app.db.names import column_list, holds_row_id
from sessions_app.db.rows import RowValues
from sessions_app.db.sqlite.database import raw_connection
from sessions_app.lib.json_values import dump
from sessions_app.models import EVENT_BITS
from sessions_app.transcript import CallStatus, Group, Kind, Purpose, ToolKind

# For a type without an adapter, sqlite3 raises and catches an error for each value. That took a third of the time.
for _type in (type(None), bytes, bool, CallStatus, Group, Kind, Purpose, ToolKind):
    sqlite3.register_adapter(_type, lambda value: value)


def execute(statement: str, parameters: Parameters = ()) -> list[Any]:
    return raw_connection().execute(statement, parameters).fetchall()


def execute_many(statement: str, rows: Iterable[Sequence[object]]) -> None:
    raw_connection().executemany(statement, rows)


def insert_rows(
    table: str, columns: Sequence[str], session_id: int, rows: Iterable[RowValues], unique: Sequence[str] = ()
) -> None:
    # REPLACE is slower than INSERT, because SQLite keeps a journal for the statement.
    verb = "REPLACE" if unique else "INSERT"
    # The first parameter is the session's id.
    values = ", ".join(f"(?1 << {EVENT_BITS}) + ?" if holds_row_id(column) else "?" for column in columns)
    prepend_session_id = (session_id,).__add__
    statement = f"{verb} INTO {table} (session_id, {column_list(columns)}) VALUES (?1, {values})"
    execute_many(statement, map(prepend_session_id, rows))


def in_ids(ids: Iterable[int]) -> tuple[str, object]:
    return "IN (SELECT value FROM json_each(?))", dump(list(ids))


def value_by_id(column: str, values: Mapping[int, int]) -> tuple[str, list[Any]]:
    raw_connection().create_function("value_by_id", 1, values.get)
    return f"value_by_id({column})", []
