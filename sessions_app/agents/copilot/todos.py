"""Follow the todo list, which the model keeps in a SQLite table and changes with its `sql` tool.

No line holds the list, so the statements are run again, on a table in memory. They come from the log, so they may
only read and write that table, for a short time.
"""

import re
import sqlite3
from contextlib import closing, suppress
from typing import Any

from sessions_app.transcript import Json

SCHEMA = """
PRAGMA max_page_count = 256;
PRAGMA temp_store = MEMORY;
CREATE TABLE todos (
    id TEXT PRIMARY KEY, title TEXT NOT NULL, description TEXT, status TEXT DEFAULT 'pending', created_at, updated_at
);
"""
STATEMENT = re.compile(r"""(?>'[^']*+'|"[^"]*+"|--[^\n]*+|[^;])++""")
ALLOWED_ACTIONS = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_INSERT,
    sqlite3.SQLITE_UPDATE,
    sqlite3.SQLITE_DELETE,
}
ALLOWED_FUNCTIONS = {"coalesce", "count", "current_timestamp", "datetime", "ifnull", "like", "lower", "max", "min"}
MAX_QUERY_LENGTH = 100_000
MAX_VALUE_BYTES = 20_000
MAX_INSTRUCTIONS = 20_000  # of SQLite's virtual machine, for one statement
MAX_STATEMENTS = 200
STATUSES = {"done": "completed", "in_progress": "in_progress"}  # "blocked" is shown as pending


class TodoTable:
    def __init__(self) -> None:
        self.rows: list[tuple[Any, ...]] = []

    def run(self, query: str) -> bool:
        """Apply the statements of a query that succeeded, and return whether the list has changed."""
        if "todos" not in query.lower() or len(query) > MAX_QUERY_LENGTH:
            return False
        before = self.items()
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
            db.text_factory = lambda data: data.decode("utf-8", "replace")
            db.executescript(SCHEMA)
            db.executemany("INSERT INTO todos (id, title, description, status) VALUES (?, ?, ?, ?)", self.rows)
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
            db.set_authorizer(_authorize)
            db.set_progress_handler(lambda: True, MAX_INSTRUCTIONS)
            for statement in STATEMENT.findall(query)[:MAX_STATEMENTS]:
                with suppress(sqlite3.Error):  # for example, it is about another table
                    db.execute(statement)
            db.set_progress_handler(None, 0)
            self.rows = db.execute("SELECT id, title, description, status FROM todos ORDER BY rowid").fetchall()
        return self.items() != before

    def items(self) -> list[Json]:
        return [{"content": title, "status": STATUSES.get(status, "pending")} for _, title, _, status in self.rows]


def _authorize(action: int, _table: str | None, name: str | None, *_: str | None) -> int:
    is_allowed = action in ALLOWED_ACTIONS or (action == sqlite3.SQLITE_FUNCTION and name in ALLOWED_FUNCTIONS)
    return sqlite3.SQLITE_OK if is_allowed else sqlite3.SQLITE_DENY
