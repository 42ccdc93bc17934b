"""Read the store with its secrets masked.

A temporary view hides the table of the same name, on one connection only. These views mask each value as it is read.
So every query and template gets masked text, and none of them can shorten a text before it is masked.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.db import models

from sessions_app.analysis.masking.masker import Masker
from sessions_app.db.sqlite.database import raw_connection
from sessions_app.lib.compression import unpack_text
from sessions_app.lib.json_values import dump, parse_or_none
from sessions_app.models import AuditRow, Block, Derived, KeptLog, Session, SideFile
from sessions_app.transcript import Kind

# These columns hold only dshviz's own fixed words, and queries filter by them.
NEVER_MASKED = {"source", "kind", "group", "status", "outcome", "purpose", "relation", "verdict", "state", "objection"}
# The import or the agent may have shortened these texts, so they can end in the middle of a secret.
TRUNCATED_COLUMNS = {
    "title",
    "first_prompt",
    "prompt",
    "error",
    "preview",
    "label",
    "command",
    "summary",
    "detail",
    "text",
}
TRUNCATED_KINDS = (Kind.TITLE, Kind.NOTICE)


@contextmanager
def read_transaction() -> Iterator[None]:
    """Make all reads in the block see the store at one moment. Unlike Django's `atomic`, it takes no write lock."""
    database = raw_connection()
    database.execute("BEGIN DEFERRED")
    try:
        yield
    finally:
        database.rollback()


def mask_reads(masker: Masker) -> None:
    """Mask every read on this connection until the current read transaction ends. Call it only inside one."""

    def masked_json(name: str, text: str) -> str:
        value = parse_or_none(text)
        if name == "notices":
            value = [notice | {"detail": masker.cut_text(notice["detail"])} for notice in value]
        return dump(masker.data(value))

    database = raw_connection()
    database.create_function("masked_text", 1, masker.text)
    database.create_function("masked_cut", 1, masker.cut_text)
    database.create_function("masked_json", 2, masked_json)
    database.create_function("masked_body", 2, lambda kind, body: masked_body(masker, kind, body).encode())
    for model in apps.get_app_config("sessions_app").get_models():
        table = model._meta.db_table
        if issubclass(model, Session | KeptLog | Derived | AuditRow):
            columns = ", ".join(f'{_masking_sql(field)} AS "{field.column}"' for field in model._meta.fields)
            database.execute(f"CREATE TEMP VIEW {table} AS SELECT {columns} FROM main.{table}")
        elif model in (Block, SideFile):  # raw lines and pictures cannot be masked, so these views are empty
            database.execute(f"CREATE TEMP VIEW {table} AS SELECT * FROM main.{table} WHERE 0")


def masked_body(masker: Masker, kind: str, body: bytes | memoryview) -> str:
    """Return the text of an event's stored body with its secrets masked."""
    text = unpack_text(body)
    arguments = parse_or_none(text) if kind == Kind.CALL else None
    if arguments is not None:
        return dump(masker.data(arguments))
    return masker.cut_text(text) if kind in TRUNCATED_KINDS else masker.text(text)


def _masking_sql(field: "models.Field[Any, Any]") -> str:
    """Return the SQL expression that gives a column's value, masked if it can contain a secret."""
    column = f'"{field.column}"'
    if field.name == "body":
        return "masked_body(kind, body)"
    if isinstance(field, models.JSONField):
        return f"iif({column} IS NULL, NULL, masked_json('{field.name}', {column}))"
    if isinstance(field, models.TextField) and field.name not in NEVER_MASKED:
        function = "masked_cut" if field.name in TRUNCATED_COLUMNS else "masked_text"
        return f"iif({column} <> '', {function}({column}), {column})"
    return column
