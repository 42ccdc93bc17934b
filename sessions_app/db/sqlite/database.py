"""Create, open, migrate and back up the SQLite file."""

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
ADVICE_BY_ERROR_CODE = {
    sqlite3.SQLITE_FULL: _MAKE_ROOM,
    sqlite3.SQLITE_IOERR: f"The disk may be full. {_MAKE_ROOM}",
    sqlite3.SQLITE_CORRUPT: _RESTORE,
    sqlite3.SQLITE_NOTADB: _RESTORE,
    sqlite3.SQLITE_BUSY: "Another program is writing to it. Try again when that has finished.",
}


class StoreError(CommandError):
    """The store cannot be used. The message names it and says why."""


class OwnTablesOnly:
    """A database router that creates only our tables, and none for Django's admin or accounts."""

    def allow_migrate(self, db: str, app_label: str, **hints: object) -> bool:
        return app_label == "sessions_app"


def store_path() -> Path:
    return Path(connection.settings_dict["NAME"])


def raw_connection() -> sqlite3.Connection:
    """Return the sqlite3 connection that Django uses. Bulk writes and FTS5 have no fast way through the ORM."""
    wrapper = connections["default"]
    if wrapper.connection is None:
        wrapper.ensure_connection()
    db: sqlite3.Connection = wrapper.connection
    return db


def writer_lock() -> FileLock:
    """Return the lock that lets only one process or thread import at a time."""
    return FileLock(store_path().with_name("import.lock"))


def prepare_store() -> None:
    """Create the store, or migrate it to this release."""
    # The file's user_version is the number of migrations applied, so checking a current store takes one query.
    migration_count = len(list(MIGRATIONS.glob("[0-9]*.py")))
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    if _read_checked_version(migration_count) == migration_count:
        return
    with FileLock(store_path().with_name("migrate.lock")):
        _read_checked_version(migration_count)  # a newer release may have migrated it while we waited
        db = raw_connection()
        db.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL")
        call_command("migrate", verbosity=0, skip_checks=True)
        db.execute(f"PRAGMA user_version = {migration_count}")


def _read_checked_version(max_version: int) -> int:
    """Return the store's version. Raise StoreError if a newer release wrote it."""
    version = int(raw_connection().execute("PRAGMA user_version").fetchone()[0])
    if version > max_version:
        raise StoreError(f"{store_path()} was written by a newer dshviz. Upgrade dshviz to open it.")
    return version


def explain_failure(error: Exception) -> str:
    """Return a message with advice for a database error, whether it comes from sqlite3 or from Django."""
    code: int = getattr(error, "sqlite_errorcode", 0) or getattr(error.__cause__, "sqlite_errorcode", 0)
    advice = ADVICE_BY_ERROR_CODE.get(code & 0xFF, "")  # the low byte is the main code, and the rest is detail
    return f"The store {store_path()} cannot be used: {error}. {advice}".rstrip()


def vacuum() -> bool:
    """Remove free pages and empty the write-ahead log. Return False if another reader prevented the latter."""
    db = raw_connection()
    db.execute("VACUUM")
    busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy


def write_backup(target: Path) -> None:
    """Write a consistent copy of the store, even during an import. The target appears only when it is complete."""
    handle, name = tempfile.mkstemp(dir=target.parent, prefix=f"{target.name}.", suffix=".partial")
    os.close(handle)
    try:
        with closing(sqlite3.connect(name)) as copy:
            raw_connection().backup(copy)
        Path(name).replace(target)
    finally:
        Path(name).unlink(missing_ok=True)
