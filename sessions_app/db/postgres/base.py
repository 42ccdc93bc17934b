"""Django's backend for PostgreSQL, changed so that the same models and queries mean what they mean on SQLite.

Django finds this module by its name.
"""

from importlib import import_module
from typing import Any

from django.db import OperationalError
from django.db.backends.base.operations import BaseDatabaseOperations
from django.db.backends.postgresql import base, features, operations, schema

from sessions_app.db.postgres.driver import configure

# This released migration creates SQLite's search tables. The migration in this package creates ours.
SQLITE_ONLY_STATEMENTS = import_module("sessions_app.migrations.0002_search").SEARCH


class Features(features.DatabaseFeatures):
    minimum_database_version = (15,)
    allows_group_by_selected_pks = False  # a masked read replaces a table with a view, which has no primary key


class Operations(operations.DatabaseOperations):
    compiler_module = "sessions_app.db.postgres.compiler"
    cast_data_types = {**operations.DatabaseOperations.cast_data_types, "TextField": "text"}
    adapt_json_value = BaseDatabaseOperations.adapt_json_value

    def integer_field_range(self, internal_type: str) -> tuple[int, int]:
        return super().integer_field_range("BigIntegerField" if internal_type == "IntegerField" else internal_type)


class SchemaEditor(schema.DatabaseSchemaEditor):
    def execute(self, sql: Any, params: Any = ()) -> None:
        if sql not in SQLITE_ONLY_STATEMENTS:
            super().execute(sql, params)

    def _field_indexes_sql(self, model: Any, field: Any) -> list[Any]:
        """End an index with the row's id, as SQLite does. Queries seek by a value and a range of ids together."""
        editor: Any = self
        if not editor._field_should_be_indexed(model, field):
            return []
        return [editor._create_index_sql(model, fields=[field, model._meta.pk])]


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = Features
    ops_class = Operations
    SchemaEditorClass = SchemaEditor
    data_types = {
        **base.DatabaseWrapper.data_types,
        "IntegerField": "bigint",  # a row's id needs 64 bits
        "TextField": 'text COLLATE "C"',  # texts are ordered by their bytes, whatever the server's language is
        "JSONField": "text",  # jsonb would change the order of keys, and refuse some texts
    }
    held_locks = 0  # how many of the locks in locks.py this connection holds

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if self.held_locks:
            # The locks ended with the old connection, so the work that they protected must not go on.
            raise OperationalError("the connection was lost")
        return configure(super().get_new_connection(conn_params))

    def ensure_connection(self) -> None:
        """Also replace a lost connection. Django does that only between requests, and commands run for longer."""
        if self.connection is not None and self.connection.closed and not self.in_atomic_block:
            self.close()
        super().ensure_connection()
