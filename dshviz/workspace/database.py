"""The workspace's own SQLite file. It is apart from the store, so that a long import never blocks saving."""

import pkgutil
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Model
from filelock import FileLock

from dshviz.workspace import migrations
from sessions_app.db.sqlite import packed_databases
from sessions_app.db.sqlite.database import store_path

# This is the name of the database in the settings, and also the label of the app.
DATABASE = "workspace"


class WorkspaceRouter:
    """A database router that keeps the workspace's tables, and no others, in the workspace's file."""

    def db_for_read(self, model: type[Model], **hints: object) -> str | None:
        return DATABASE if model._meta.app_label == DATABASE else None

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, **hints: object) -> bool | None:
        return db == app_label if DATABASE in (db, app_label) else None


def atomic() -> transaction.Atomic:
    """Return a transaction on the workspace. It takes the write lock at once, so writers run one after another."""
    return transaction.atomic(using=DATABASE)


def database_path() -> Path:
    return Path(connections[DATABASE].settings_dict["NAME"])


def migrate_on_connect(connection: BaseDatabaseWrapper, **_: Any) -> None:
    """Create or migrate the workspace's tables, so that only commands that use them pay for it."""
    if connection.alias != DATABASE or _is_migrated(connection):
        return
    with FileLock(database_path().with_name("workspace.lock")):
        if not _is_migrated(connection):  # another thread or process may have done it while we waited
            if not settings.USES_POSTGRES and not connection.introspection.table_names():
                packed_databases.unpack(store_path(), database_path().name, connection.connection)
            connection.connection.execute("PRAGMA journal_mode = WAL")
            call_command("migrate", DATABASE, database=DATABASE, verbosity=0, skip_checks=True)


def _is_migrated(connection: BaseDatabaseWrapper) -> bool:
    # Importing the migration code takes longer than most commands do.
    from django.db.migrations.recorder import MigrationRecorder

    applied = {name for app, name in MigrationRecorder(connection).applied_migrations() if app == DATABASE}
    return all(module.name in applied for module in pkgutil.iter_modules(migrations.__path__))
