"""Read the store without Django, as workers do."""

import sqlite3
from collections.abc import Sequence
from typing import Any


class SqliteReader:
    def __init__(self, file: str) -> None:
        self.db = sqlite3.connect(file, timeout=30)

    def fetch(self, query: str, values: Sequence[object]) -> list[Any]:
        return self.db.execute(query, values).fetchall()

    def close(self) -> None:
        self.db.close()
