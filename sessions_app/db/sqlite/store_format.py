"""What a store records about the code that wrote it: its format and its migrations."""

import sqlite3

from sessions_app.db.store_format import STORE_FORMAT, known_migrations


def read_format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def applied_migrations(db: sqlite3.Connection) -> set[str]:
    """Return the names of the store's migrations. Django's own way to list them takes longer than most commands do."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'django_migrations'").fetchall():
        return set()
    return {name for (name,) in db.execute("SELECT name FROM django_migrations WHERE app = 'sessions_app'")}


def is_from_newer_release(db: sqlite3.Connection) -> bool:
    return read_format(db) > STORE_FORMAT or not applied_migrations(db) <= known_migrations()


def has_current_format(db: sqlite3.Connection) -> bool:
    return read_format(db) == STORE_FORMAT and applied_migrations(db) == known_migrations()
