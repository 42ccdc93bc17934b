"""Read an agent's SQLite database while the agent may be writing it."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

SQLITE_MAGIC = b"SQLite format 3\0"
LOCK_SECONDS = 2
FIRST_VERSION_WITH_STRICT_TABLES = (3, 37)


def database_stamp(path: Path) -> str:
    """Return a value that changes whenever the database does. It covers the WAL file, which has the latest commits."""
    parts = []
    for file in (path, _wal_path(path)):
        try:
            stat = file.stat()
        except OSError:
            continue
        parts.append(f"{stat.st_mtime_ns}:{stat.st_size}")
    return ":".join(parts)


@contextmanager
def read_database(path: Path) -> Iterator[sqlite3.Connection]:
    """Open one read-only transaction whose rows are dicts. Errors are raised, so the import reports and retries."""
    with path.open("rb") as file:
        uses_wal = file.read(20)[18:] == b"\2\2"
    # Even a read-only connection would create -wal and -shm files in the agent's folder if there are none.
    is_closed = uses_wal and not _wal_path(path).exists()
    stamp_before = database_stamp(path)
    options = "mode=ro&immutable=1" if is_closed else "mode=ro"
    uri = f"file:{quote(str(path), safe=':')}?{options}"
    with closing(sqlite3.connect(uri, uri=True, timeout=LOCK_SECONDS, isolation_level=None)) as db:
        db.text_factory = lambda data: data.decode("utf-8", "replace")
        db.row_factory = lambda cursor, row: dict(zip([column[0] for column in cursor.description], row, strict=True))
        db.execute("BEGIN")
        _check_schema(db)
        yield db
    if is_closed and database_stamp(path) != stamp_before:
        raise sqlite3.OperationalError("the database changed while it was being read")


def table_names(db: sqlite3.Connection) -> set[str]:
    return {row["name"] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def column_names(db: sqlite3.Connection, table: str) -> set[str]:
    return {column["name"] for column in db.execute(f"PRAGMA table_info({table})")}


def _check_schema(db: sqlite3.Connection) -> None:
    """Read the schema. An old SQLite calls a schema with STRICT tables malformed, so the real cause is named."""
    try:
        table_names(db)
    except sqlite3.DatabaseError as error:
        is_too_old = sqlite3.sqlite_version_info < FIRST_VERSION_WITH_STRICT_TABLES
        if is_too_old and "malformed database schema" in str(error) and "syntax error" in str(error):
            # The import tries again after an OSError, so the database is read once Python has been upgraded.
            message = f"it needs SQLite 3.37 or newer, and this Python has {sqlite3.sqlite_version}; use a newer Python"
            raise OSError(errno.ENOTSUP, message) from error
        raise


def _wal_path(path: Path) -> Path:
    """Return the path of the WAL file. For a symbolic link, SQLite keeps it beside the link's target."""
    return Path(f"{path.resolve()}-wal")
