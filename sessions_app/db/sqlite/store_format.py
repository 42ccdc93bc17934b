"""What a store records about the code that wrote it: its format and its migrations."""

import sqlite3
from pathlib import Path

# This is SQLite's user_version. A release refuses a store with a higher number, or with a migration that it does not
# have. So a migration needs no new number. Raise it for any other change that would make earlier releases misread data.
STORE_FORMAT = 3
MIGRATIONS = Path(__file__).parents[2] / "migrations"


def read_format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def known_migrations() -> set[str]:
    return {path.stem for path in MIGRATIONS.glob("[0-9]*.py")}


def applied_migrations(db: sqlite3.Connection) -> set[str]:
    """Return the names of the store's migrations. Django's own way to list them takes longer than most commands do."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'django_migrations'").fetchall():
        return set()
    return {name for (name,) in db.execute("SELECT name FROM django_migrations WHERE app = 'sessions_app'")}


def is_from_newer_release(db: sqlite3.Connection) -> bool:
    return read_format(db) > STORE_FORMAT or not applied_migrations(db) <= known_migrations()


def has_current_format(db: sqlite3.Connection) -> bool:
    return read_format(db) == STORE_FORMAT and applied_migrations(db) == known_migrations()
