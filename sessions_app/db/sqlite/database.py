"""Create, open, migrate and back up the SQLite file."""

import os
import sqlite3
from collections.abc import Hashable, Iterable
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections
from filelock import FileLock

from sessions_app.db.backups import complete_file
from sessions_app.db.batches import StoreAddress
from sessions_app.db.derivation import derivation_version
from sessions_app.db.interface import ErrorKind, StoreError
from sessions_app.db.sqlite import packed_databases, store_format, version
from sessions_app.db.store_format import STORE_FORMAT

ERRORS: tuple[type[Exception], ...] = (sqlite3.Error,)
RESTORE_ADVICE = "To restore it, copy it into an empty data folder as dshviz.sqlite3."
UPGRADE_BACKUP_PREFIX = "before-upgrade-"
_MAKE_ROOM = "Nothing stored is lost. Make room on the disk and run the command again."
_RESTORE = "It is damaged. Move it aside, then put a backup in its place or import the logs again."
ADVICE_BY_ERROR_CODE = {
    sqlite3.SQLITE_FULL: _MAKE_ROOM,
    sqlite3.SQLITE_IOERR: f"The disk may be full. {_MAKE_ROOM}",
    sqlite3.SQLITE_CORRUPT: _RESTORE,
    sqlite3.SQLITE_NOTADB: _RESTORE,
    sqlite3.SQLITE_READONLY: "This command changes the store, so it needs a data folder that can be written.",
    sqlite3.SQLITE_BUSY: "Another program is writing to it. Try again when that has finished.",
}


def store_path() -> Path:
    return Path(connection.settings_dict["NAME"])


def raw_connection() -> sqlite3.Connection:
    """Return the sqlite3 connection that Django uses. Bulk writes and FTS5 have no fast way through the ORM."""
    wrapper = connections["default"]
    if wrapper.connection is None:
        wrapper.ensure_connection()
    db: sqlite3.Connection = wrapper.connection
    return db


def data_folder() -> Path:
    return store_path().parent


def store_address() -> StoreAddress:
    return StoreAddress(data_folder(), str(store_path()))


def is_read_only() -> bool:
    store = store_path()
    return store.exists() and not (os.access(store, os.W_OK) and os.access(store.parent, os.W_OK))


def store_version() -> Hashable | None:
    if raw_connection().in_transaction:
        return None
    return version.data_version(str(connection.settings_dict["OPTIONS"].get("database", store_path())))


def disconnect() -> None:
    """Close this thread's connection to the store, and the connections that `store_version` keeps open."""
    connection.close()
    version.close_connections()


prepare_fork = disconnect  # a forked process must not inherit an open SQLite connection


def prepare_store(*, back_up: bool = True) -> Path | None:
    """Create the store, or migrate it to this release. Return the backup that was made before the migration."""
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not _needs_migration():
        return None
    with FileLock(store_path().with_name("migrate.lock")):
        if not _needs_migration():  # another process migrated it while we waited
            return None
        db = raw_connection()
        applied = store_format.applied_migrations(db)
        backup = _back_up_before_migration(max(applied)) if applied and back_up else None
        db.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL")
        # This is set first, so that an earlier release also refuses a store whose migration was interrupted.
        db.execute(f"PRAGMA user_version = {STORE_FORMAT}")
        if connection.introspection.table_names():
            call_command("migrate", "sessions_app", verbosity=0, skip_checks=True)
        else:
            from sessions_app.db.sqlite.new_store import create_tables  # it loads Django's migration code

            create_tables()
        if not applied:
            db.execute("UPDATE derivation SET version = ?", (derivation_version(),))
        return backup


def _needs_migration() -> bool:
    """Return whether the store is new or older than this release. Raise StoreError if a newer release wrote it."""
    db = raw_connection()
    if store_format.has_current_format(db):
        return False
    if store_format.is_from_newer_release(db):
        raise StoreError(f"{store_path()} was written by a newer dshviz. Upgrade dshviz to open it.")
    return True


def _back_up_before_migration(last_migration: str) -> Path:
    """Copy the store into its own folder. Each schema has its own name, so a retry keeps the first copy."""
    number = last_migration.partition("_")[0]
    backup = store_path().with_name(f"{UPGRADE_BACKUP_PREFIX}{number}.sqlite3")
    write_backup(backup)
    return backup


def upgrade_backups() -> list[Path]:
    """Return the copies of the store that were made before migrations, and that the user has not deleted."""
    return sorted(store_path().parent.glob(f"{UPGRADE_BACKUP_PREFIX}*.sqlite3"))


def error_kind(error: Exception) -> ErrorKind:
    return ErrorKind.OTHER


def explain_failure(error: Exception) -> str:
    """Return a message with advice for a database error, whether it comes from sqlite3 or from Django."""
    code: int = getattr(error, "sqlite_errorcode", 0) or getattr(error.__cause__, "sqlite_errorcode", 0)
    advice = ADVICE_BY_ERROR_CODE.get(code & 0xFF, "")  # the low byte is the main code, and the rest is detail
    return f"The store {store_path()} cannot be used: {error}. {advice}".rstrip()


def erase_free_space() -> None:
    """Rewrite the search index and the file, and empty the write-ahead log."""
    db = raw_connection()
    # FTS5 keeps deleted words until its segments are merged.
    db.execute("INSERT INTO search_index (search_index) VALUES ('optimize')")
    # `secure_delete` would be faster, but it misses the copies that stay behind when SQLite moves rows between pages.
    db.execute("VACUUM")
    is_busy, _, _ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise StoreError(
            f"The session is removed, but a program that is reading {store_path()} keeps its text in the file. "
            "Close that program and run the command again."
        )


def write_backup(target: Path, other_databases: Iterable[Path] = ()) -> None:
    """Write a consistent copy of the store, even during an import. The target appears only when it is complete."""
    with complete_file(target) as partial, closing(sqlite3.connect(partial)) as copy:
        raw_connection().backup(copy)
        for database in other_databases:
            packed_databases.pack(copy, database)
