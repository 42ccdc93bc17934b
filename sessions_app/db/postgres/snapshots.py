"""Read the store at one moment, and with its secrets masked.

The server cannot run our masker, so values are masked as they arrive, before the ORM or any other code sees them. The
server says which table and column each value comes from. A text that it has computed is masked as if it were cut short.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.postgres import types
from psycopg.pq.abc import PGresult
from psycopg.rows import tuple_row

from sessions_app.db.masking import HIDDEN_MODELS, Content, content_of, masked_body, masked_json, masked_models
from sessions_app.db.postgres.statements import execute, raw_connection
from sessions_app.models import Event

if TYPE_CHECKING:
    from sessions_app.analysis.masking.masker import Masker

Mask = Callable[[Any], Any]
_COLUMNS = """
SELECT name, attname, attrelid, attnum FROM unnest(?::text[]) AS name
JOIN pg_attribute ON attrelid = name::regclass WHERE attnum > 0
"""
# How a body is masked depends on its event's kind, which a query may not ask for.
_BODY_WITH_KIND = "CASE WHEN body = '' THEN body ELSE convert_to(kind || ' ', 'UTF8') || body END AS body"


@contextmanager
def read_transaction() -> Iterator[None]:
    db = raw_connection()
    db.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
    try:
        yield
    finally:
        db.row_factory = tuple_row
        db.prepare_threshold = 1
        with suppress(psycopg.OperationalError):  # a lost connection has no transaction
            db.rollback()


def mask_reads(masker: "Masker") -> None:
    db = raw_connection()
    db.prepare_threshold = None  # a statement that was prepared earlier would bypass the views
    db.execute(_views().encode())
    masks = _masks_by_column(masker)
    masks_by_type: dict[int, Mask] = {
        types["text"].oid: masker.cut_text,
        types["jsonb"].oid: partial(masked_json, masker, ""),
        types["bytea"].oid: partial(_body, masker),
    }

    def mask_for(result: PGresult, position: int) -> Mask | None:
        table = result.ftable(position)
        return masks.get((table, result.ftablecol(position))) if table else masks_by_type.get(result.ftype(position))

    def masking_rows(cursor: psycopg.Cursor[Any]) -> Callable[[Sequence[Any]], tuple[Any, ...]]:
        result = cursor.pgresult
        return partial(
            _masked_row, [mask_for(result, position) for position in range(result.nfields)] if result else []
        )

    db.row_factory = masking_rows


def _masked_row(masks: list[Mask | None], row: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(mask(value) if mask and value else value for mask, value in zip(masks, row, strict=True))


def _views() -> str:
    """Return the SQL for temporary views, which hide the tables of the same name until the transaction ends."""
    event_columns = (_BODY_WITH_KIND if field.name == "body" else f'"{field.column}"' for field in Event._meta.fields)
    queries = {Event._meta.db_table: f"SELECT {', '.join(event_columns)} FROM {Event._meta.db_table}"}
    for model in HIDDEN_MODELS:
        queries[model._meta.db_table] = f"SELECT * FROM {model._meta.db_table} WHERE false"
    return "; ".join(f"CREATE TEMP VIEW {table} AS {query}" for table, query in queries.items())


def _masks_by_column(masker: "Masker") -> dict[tuple[int, int], Mask | None]:
    """Return the function that masks each column, by the server's numbers for its table and for the column."""
    models = {model._meta.db_table: model for model in masked_models()}
    fields = {(table, field.column): field for table, model in models.items() for field in model._meta.fields}
    masks: dict[tuple[int, int], Mask | None] = {}
    for table, column, table_number, column_number in execute(_COLUMNS, [list(models)]):
        by_content: dict[Content, Mask] = {
            Content.TEXT: masker.text,
            Content.CUT_TEXT: masker.cut_text,
            Content.JSON: partial(masked_json, masker, column),
            Content.BODY: partial(_body, masker),
        }
        if field := fields.get((table, column)):
            masks[table_number, column_number] = by_content.get(content_of(field))
    return masks


def _body(masker: "Masker", kind_and_body: bytes) -> bytes:
    kind, _, body = kind_and_body.partition(b" ")
    return masked_body(masker, kind.decode(), body).encode()
