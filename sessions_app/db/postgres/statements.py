"""Run SQL on the psycopg connection that Django uses, so that it is part of Django's transactions."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import orjson
import psycopg
from django.apps import apps
from django.db import connections

from sessions_app.db.interface import Parameters
from sessions_app.db.names import column_list, holds_row_id, placeholders
from sessions_app.db.postgres import driver
from sessions_app.db.rows import RowValues
from sessions_app.models import row_id

# An entry of an index holds 2,700 bytes at most. Only a garbled path or name is longer than this.
MAX_INDEXED_BYTES = 2600


def raw_connection() -> driver.Connection:
    wrapper = connections["default"]
    wrapper.close_if_health_check_failed()
    wrapper.ensure_connection()
    db: driver.Connection = wrapper.connection
    return db


def execute(statement: str, parameters: Parameters = ()) -> list[Any]:
    return driver.fetch(raw_connection(), statement, parameters)


def execute_many(statement: str, rows: Iterable[Sequence[object]]) -> None:
    rows = list(rows)
    if len(rows) == 1:
        execute(statement, rows[0])
    elif rows:
        with psycopg.RawCursor(raw_connection()) as cursor:
            cursor.executemany(driver.numbered(statement)[0], rows)


def insert_rows(
    table: str, columns: Sequence[str], session_id: int, rows: Iterable[RowValues], unique: Sequence[str] = ()
) -> None:
    stored_rows = _as_stored(table, columns, session_id, rows)
    target = f"{table} ({column_list(columns)}, session_id)"
    if unique:
        changes = ", ".join(f'"{column}" = excluded."{column}"' for column in columns if column not in unique)
        values = placeholders(len(columns) + 1)
        execute_many(
            f"INSERT INTO {target} VALUES ({values}) ON CONFLICT ({column_list(unique)}) DO UPDATE SET {changes}",
            stored_rows,
        )
    else:
        with raw_connection().cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN".encode()) as copy:
            for row in stored_rows:
                copy.write_row(row)


def _as_stored(table: str, columns: Sequence[str], session_id: int, rows: Iterable[RowValues]) -> Iterable[list[Any]]:
    """Yield each row with row ids in place of event numbers, with texts that fit their index, and with its session."""
    id_positions = [position for position, column in enumerate(columns) if holds_row_id(column)]
    text_positions = [position for position, column in enumerate(columns) if (table, column) in _indexed_texts()]
    first_id = row_id(session_id, 0)
    for row in rows:
        values: list[Any] = [*row, session_id]
        for position in id_positions:
            if values[position] is not None:
                values[position] += first_id
        for position in text_positions:
            if len(values[position] or "") > MAX_INDEXED_BYTES // 4:
                values[position] = values[position].encode()[:MAX_INDEXED_BYTES].decode(errors="ignore")
        yield values


@cache
def _indexed_texts() -> set[tuple[str, str | None]]:
    fields = (field for model in apps.get_app_config("sessions_app").get_models() for field in model._meta.fields)
    indexed = (field for field in fields if vars(field)["db_index"] and field.get_internal_type() == "TextField")
    return {(field.model._meta.db_table, field.column) for field in indexed}


def in_ids(ids: Iterable[int]) -> tuple[str, object]:
    return "= ANY(?::bigint[])", id_array(ids)


def id_array(ids: Iterable[int]) -> str:
    """Write numbers as an array. psycopg takes many times as long for a long list."""
    return "{" + orjson.dumps(list(ids)).decode()[1:-1] + "}"


def value_by_id(column: str, values: Mapping[int, int]) -> tuple[str, list[Any]]:
    # A jsonb object has sorted keys, so a look-up does not read all of it.
    return f"(%s::jsonb -> {column}::text)::bigint", [orjson.dumps(values, option=orjson.OPT_NON_STR_KEYS).decode()]
