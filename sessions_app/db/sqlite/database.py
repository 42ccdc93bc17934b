"""Creating and opening the SQLite file."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection, connections
from filelock import FileLock

MIGRATIONS = Path(__file__).parents[2] / "migrations"
_MAKE_ROOM = "Nothing stored is lost. Make room on the disk and run the command again."
_RESTORE = "It is damaged. Move it aside, then put a backup in its place or import the logs again."
ADVICE = {
    sqlite3.SQLITE_FULL: _MAKE_ROOM,
    sqlite3.SQLITE_IOERR: f"The disk may be full. {_MAKE_ROOM}",
    sqlite3.SQLITE_CORRUPT: _RESTORE,
    sqlite3.SQLITE_NOTADB: _RESTORE,
    sqlite3.SQLITE_BUSY: "Another program is writing to it. Try again when that has finished.",
}


class StoreError(CommandError):
    """The store cannot be used. The message names it and says why."""


class OwnTablesOnly:
    def allow_migrate(self, db: str, app_label: str, **hints: object) -> bool:
        return app_label == "sessions_app"


def store_path() -> Path:
    return Path(connection.settings_dict["NAME"])


def raw_connection() -> sqlite3.Connection:
    """Django's own connection, for bulk rows and FTS5, which the ORM has no fast way to."""
    wrapper = connections["default"]
    if wrapper.connection is None:
        wrapper.ensure_connection()
    db: sqlite3.Connection = wrapper.connection
    return db


def writer_lock() -> FileLock:
    return FileLock(store_path().with_name("import.lock"))


def prepare_store() -> None:
    """Create or migrate. The file's user_version counts its migrations, so a current store costs one query."""
    current = len(list(MIGRATIONS.glob("[0-9]*.py")))
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    if _version(current) == current:
        return
    with FileLock(store_path().with_name("migrate.lock")):
        _version(current)  # a newer release may have held the lock
        db = raw_connection()
        db.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL")
        call_command("migrate", verbosity=0, skip_checks=True)
        db.execute(f"PRAGMA user_version = {current}")


def _version(current: int) -> int:
    version = int(raw_connection().execute("PRAGMA user_version").fetchone()[0])
    if version > current:
        raise StoreError(f"{store_path()} was written by a newer dshviz. Upgrade dshviz to open it.")
    return version


def explain_failure(error: Exception) -> str:
    """What an error of SQLite's, or Django's wrapping of one, means for the user."""
    code: int = getattr(error, "sqlite_errorcode", 0) or getattr(error.__cause__, "sqlite_errorcode", 0)
    return f"The store {store_path()} cannot be used: {error}. {ADVICE.get(code & 0xFF, '')}".rstrip()


def vacuum() -> bool:
    """Clear the free pages and the write-ahead log. False if a reader kept the log from being cleared."""
    db = raw_connection()
    db.execute("VACUUM")
    busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy


def write_backup(target: Path) -> None:
    """The store as it is at one moment, whatever is being written meanwhile. The file appears whole or not at all."""
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=f"{target.name}.", suffix=".partial")
    os.close(handle)
    try:
        with closing(sqlite3.connect(name)) as copy:
            raw_connection().backup(copy)
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
