"""Read the store with its secrets masked.

A temporary view hides the table of the same name, on one connection only. These views mask each value as it is read.
So every query and template gets masked text, and none of them can shorten a text before it is masked.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from django.db import models

from sessions_app.db.masking import HIDDEN_MODELS, Content, content_of, masked_body, masked_json, masked_models
from sessions_app.db.sqlite.database import raw_connection

if TYPE_CHECKING:
    from sessions_app.analysis.masking.masker import Masker


@contextmanager
def read_transaction() -> Iterator[None]:
    # Django's `atomic` would take the write lock.
    database = raw_connection()
    database.execute("BEGIN DEFERRED")
    try:
        yield
    finally:
        database.rollback()


def mask_reads(masker: "Masker") -> None:
    database = raw_connection()
    database.create_function("masked_text", 1, masker.text)
    database.create_function("masked_cut", 1, masker.cut_text)
    database.create_function("masked_json", 2, partial(masked_json, masker))
    database.create_function("masked_body", 2, lambda kind, body: masked_body(masker, kind, body).encode())
    for model in masked_models():
        table = model._meta.db_table
        columns = ", ".join(f'{_masking_sql(field)} AS "{field.column}"' for field in model._meta.fields)
        database.execute(f"CREATE TEMP VIEW {table} AS SELECT {columns} FROM main.{table}")
    for model in HIDDEN_MODELS:
        table = model._meta.db_table
        database.execute(f"CREATE TEMP VIEW {table} AS SELECT * FROM main.{table} WHERE 0")


def _masking_sql(field: "models.Field[Any, Any]") -> str:
    """Return the SQL expression that gives a column's value, masked if it can contain a secret."""
    column = f'"{field.column}"'
    return {
        Content.NO_SECRET: column,
        Content.TEXT: f"iif({column} <> '', masked_text({column}), {column})",
        Content.CUT_TEXT: f"iif({column} <> '', masked_cut({column}), {column})",
        Content.JSON: f"iif({column} IS NULL, NULL, masked_json('{field.name}', {column}))",
        Content.BODY: "masked_body(kind, body)",
    }[content_of(field)]
