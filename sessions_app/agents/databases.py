"""Reading an agent's SQLite database while the agent may be writing it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

SQLITE_MAGIC = b"SQLite format 3\0"
LOCK_SECONDS = 2


def database_stamp(path: Path) -> str:
    """Recent commits are only in the WAL, so it counts too."""
    parts = []
    for file in (path, _wal_of(path)):
        try:
            stat = file.stat()
        except OSError:
            continue
        parts.append(f"{stat.st_mtime_ns}:{stat.st_size}")
    return ":".join(parts)


@contextmanager
def read_database(path: Path) -> Iterator[sqlite3.Connection]:
    """One read-only transaction, with rows as dicts. Errors propagate, so that the import reports and retries."""
    with path.open("rb") as file:
        uses_wal = file.read(20)[18:] == b"\2\2"
    # Even a read-only connection would create -wal and -shm files in the agent's folder if there are none.
    at_rest = uses_wal and not _wal_of(path).exists()
    before = database_stamp(path)
    uri = f"file:{quote(str(path), safe=':')}?mode=ro{'&immutable=1' if at_rest else ''}"
    with closing(sqlite3.connect(uri, uri=True, timeout=LOCK_SECONDS, isolation_level=None)) as db:
        db.text_factory = lambda data: data.decode("utf-8", "replace")
        db.row_factory = lambda cursor, row: dict(zip([column[0] for column in cursor.description], row, strict=True))
        db.execute("BEGIN")
        yield db
    if at_rest and database_stamp(path) != before:
        raise sqlite3.OperationalError("the database changed while it was being read")


def table_names(db: sqlite3.Connection) -> set[str]:
    return {row["name"] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _wal_of(path: Path) -> Path:
    """SQLite keeps it beside the file that a link points to."""
    return Path(f"{path.resolve()}-wal")
