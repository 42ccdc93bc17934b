"""What a store records about the code that wrote it: its format, its migrations and the version of its derived rows."""

import sqlite3
from pathlib import Path

from sessions_app.db.derivation import derivation_version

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


def has_current_rows(db: sqlite3.Connection) -> bool:
    """Return whether this code has finished deriving and auditing the sessions that it found in the store."""
    return db.execute("SELECT version FROM derivation").fetchall() == [(derivation_version(),)]


def mark_rows_current(db: sqlite3.Connection) -> None:
    db.execute("UPDATE derivation SET version = ?", (derivation_version(),))
