"""Creating and opening the SQLite file."""

import sqlite3
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from filelock import FileLock

MIGRATIONS = Path(__file__).parents[1] / "migrations"


class StoreError(Exception):
    """The store cannot be used. The message names it and says why."""


class OwnTablesOnly:
    def allow_migrate(self, db: str, app_label: str, **hints: object) -> bool:
        return app_label == "sessions_app"


def store_path() -> Path:
    return Path(connection.settings_dict["NAME"])


def raw_connection() -> sqlite3.Connection:
    """Django's own connection, for bulk rows and FTS5, which the ORM has no fast way to."""
    connection.ensure_connection()
    db: sqlite3.Connection = connection.connection
    return db


def writer_lock() -> FileLock:
    return FileLock(store_path().with_name("import.lock"))


def prepare_store() -> None:
    """Create or migrate. The file's user_version counts its migrations, so a current store costs one query."""
    current = len(list(MIGRATIONS.glob("[0-9]*.py")))
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    if _version() == current:
        return
    with FileLock(store_path().with_name("migrate.lock")):
        if _version() > current:
            raise StoreError(f"{store_path()} was written by a newer dshviz. Upgrade dshviz to open it.")
        db = raw_connection()
        db.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL")
        call_command("migrate", verbosity=0, skip_checks=True)
        db.execute(f"PRAGMA user_version = {current}")


def _version() -> int:
    return int(raw_connection().execute("PRAGMA user_version").fetchone()[0])
