"""The parts of the database that is in use. `interface.py` explains them."""

from django.conf import settings

from sessions_app.db.interface import Database, Locks, SearchIndex, Snapshots, Statements

Parts = tuple[Database, SearchIndex, Locks, Snapshots, Statements]


def _sqlite_parts() -> Parts:
    from sessions_app.db.sqlite import database, index, locks, snapshots, statements

    return database, index, locks, snapshots, statements


def _postgres_parts() -> Parts:
    from sessions_app.db.postgres import database, index, locks, snapshots, statements

    return database, index, locks, snapshots, statements


database, index, locks, snapshots, statements = _postgres_parts() if settings.USES_POSTGRES else _sqlite_parts()
