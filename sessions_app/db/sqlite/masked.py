"""Read the store with its secrets masked.

SQLite prefers a temporary view to a table of the same name, on one connection only. Such views mask each value as it
is read, so every query and template is covered, and none can cut a text before it is masked.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from django.apps import apps
from django.db import models

from sessions_app.analysis.masking.masker import Masker
from sessions_app.db.sqlite.database import raw_connection
from sessions_app.lib.compression import unpack
from sessions_app.lib.json_values import dump, parse_or_none
from sessions_app.models import AuditRow, Block, Derived, KeptLog, Session, SideFile
from sessions_app.transcript import Kind

# Our own words, which queries filter by.
VOCABULARY = {"source", "kind", "group", "status", "outcome", "purpose", "relation", "verdict", "state", "objection"}
# Cut at import, or by the agent.
CUT_COLUMNS = {"title", "first_prompt", "prompt", "error", "preview", "label", "command", "summary", "detail", "text"}
CUT_KINDS = (Kind.TITLE, Kind.NOTICE)


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads agree with each other while an import goes on. Django's atomic would take the write lock."""
    database = raw_connection()
    database.execute("BEGIN DEFERRED")
    try:
        yield
    finally:
        database.rollback()


def mask_reads(masker: Masker) -> None:
    """Call this inside a snapshot. It holds until that ends."""

    def masked_json(name: str, text: str) -> str:
        value = parse_or_none(text)
        if name == "notices":
            value = [notice | {"detail": masker.cut_text(notice["detail"])} for notice in value]
        return dump(masker.data(value))

    database = raw_connection()
    database.create_function("masked_text", 1, lru_cache(1024)(masker.text))
    database.create_function("masked_cut", 1, lru_cache(1024)(masker.cut_text))
    database.create_function("masked_json", 2, masked_json)
    database.create_function("masked_body", 2, lambda kind, body: masked_body(masker, kind, body).encode())
    for model in apps.get_models():
        table = model._meta.db_table
        if issubclass(model, Session | KeptLog | Derived | AuditRow):
            columns = ", ".join(f'{_masked(field)} AS "{field.column}"' for field in model._meta.fields)
            database.execute(f"CREATE TEMP VIEW {table} AS SELECT {columns} FROM main.{table}")
        elif model in (Block, SideFile):  # raw lines and pictures cannot be masked, so they are out of reach
            database.execute(f"CREATE TEMP VIEW {table} AS SELECT * FROM main.{table} WHERE 0")


def masked_body(masker: Masker, kind: str, body: bytes | memoryview) -> str:
    text = unpack(body)
    if kind == Kind.CALL and (arguments := parse_or_none(text)) is not None:
        return dump(masker.data(arguments))
    return masker.cut_text(text) if kind in CUT_KINDS else masker.text(text)


def _masked(field: "models.Field[Any, Any]") -> str:
    column = f'"{field.column}"'
    if field.name == "body":
        return "masked_body(kind, body)"
    if isinstance(field, models.JSONField):
        return f"iif({column} IS NULL, NULL, masked_json('{field.name}', {column}))"
    if isinstance(field, models.TextField) and field.name not in VOCABULARY:
        return f"iif({column} <> '', masked_{'cut' if field.name in CUT_COLUMNS else 'text'}({column}), {column})"
    return column
