"""Set up psycopg's connections, and run the shared SQL on them. Workers use this too, so it needs no Django."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import psycopg
from psycopg.abc import Buffer
from psycopg.adapt import Loader
from psycopg.types.numeric import Int8Dumper
from psycopg.types.string import StrDumperUnknown

from sessions_app.lib.json_values import as_text

Connection = psycopg.Connection[Any]
# A session's rows are a tiny range of a huge table, and the statistics know nothing of the sessions that are new.
# So the planner is told to go through the indexes, as the queries were written to do.
# Compiling a query, or starting parallel workers for it, takes longer than any of them does.
SETTINGS = """
SET enable_seqscan = off; SET enable_mergejoin = off; SET random_page_cost = 1.1;
SET jit = off; SET max_parallel_workers_per_gather = 0
"""
PARAMETER = re.compile(r"\?(?P<number>\d*)|(?<!:):(?P<name>[a-z_]+)")


class TextWithoutNul(StrDumperUnknown):
    """PostgreSQL's text cannot hold NUL. It is replaced as the readers replace it."""

    def dump(self, obj: str) -> Buffer | None:
        return as_text(obj).encode()


class PlainNumber(Loader):
    """The sum of integers has the type `numeric`, which would become a Decimal."""

    def load(self, data: Buffer) -> int | float:
        text = bytes(data)
        return float(text) if b"." in text else int(text)


def configure(db: Connection) -> Connection:
    db.autocommit = True
    db.prepare_threshold = 1
    db.adapters.register_dumper(str, TextWithoutNul)
    db.adapters.register_dumper(int, Int8Dumper)
    db.adapters.register_loader("numeric", PlainNumber)
    db.execute(SETTINGS)
    return db


def fetch(db: Connection, statement: str, parameters: Sequence[object] | Mapping[str, object] = ()) -> list[Any]:
    """Run a statement whose parameters are written `?`, `?1` or `:name`, and return its rows."""
    sql, names = numbered(statement)
    values = [parameters[name] for name in names] if isinstance(parameters, Mapping) else parameters
    with psycopg.RawCursor(db) as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall() if cursor.rownumber is not None else []


@lru_cache(maxsize=512)
def numbered(statement: str) -> tuple[bytes, list[str]]:
    """Return the statement with `$1` for its first parameter and so on, and the names of its named parameters."""
    names: list[str] = []
    highest = 0

    def replace(match: re.Match[str]) -> str:
        nonlocal highest
        if name := match["name"]:
            if name not in names:
                names.append(name)
            return f"${names.index(name) + 1}"
        number = int(match["number"] or highest + 1)
        highest = max(highest, number)
        return f"${number}"

    return PARAMETER.sub(replace, statement).encode(), names
