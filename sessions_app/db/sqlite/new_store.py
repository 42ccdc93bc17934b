"""Create the tables of a new store from the models. Running every migration instead takes ten times as long.

A test checks that both ways give the same store.
"""

from importlib import import_module

from django.apps import apps
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from sessions_app.db.store_format import known_migrations

APP = "sessions_app"


def create_tables() -> None:
    """Create all tables and record every migration as applied, in one transaction."""
    recorder = MigrationRecorder(connection)
    with connection.schema_editor() as editor:
        editor.create_model(recorder.migration_qs.model)
        for model in apps.get_app_config(APP).get_models():
            editor.create_model(model)
        for statement in _statements_without_models():
            editor.execute(statement)
        recorder.migration_qs.bulk_create(recorder.Migration(app=APP, name=name) for name in sorted(known_migrations()))


def _statements_without_models() -> list[str]:
    """Return the SQL with which the migrations create the tables that have no model."""
    search = import_module(f"{APP}.migrations.0002_search").SEARCH
    derivation = import_module(f"{APP}.migrations.0006_numbered_events").CREATE_DERIVATION
    return [*search, *derivation.split(";")]
