"""Read `opencode.db` as one log for each session.

The database also holds accounts, credentials and the secrets of shared sessions. So the queries here name only the
tables `session`, `message` and `part`, and each column that they need.
"""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, ClassVar

import xxhash

from sessions_app.agents.base import Log, UnreadableError, json_lines
from sessions_app.agents.databases import column_names, read_database
from sessions_app.agents.opencode.lines import Message, session_facts, session_lines
from sessions_app.lib.json_values import as_object, parse_or_none
from sessions_app.transcript import Json

GENERATION = 2
REQUIRED_COLUMNS = {
    "session": {"id", "parent_id", "directory", "title", "version", "revert", "time_created"},
    "message": {"id", "session_id", "time_created", "time_updated", "data"},
    "part": {"id", "message_id", "session_id", "time_updated", "data"},
}
# The parts are most of the database, and only those of a session's latest messages still change.
LIST_SESSIONS = """
    SELECT id, title, revert,
        (SELECT count(*) || ' ' || total(time_updated) FROM message WHERE session_id = session.id) AS messages,
        (SELECT count(*) || ' ' || total(time_updated) FROM part WHERE message_id IN (
            SELECT id FROM message WHERE session_id = session.id ORDER BY time_created DESC, id DESC LIMIT 4
        )) AS latest_parts
    FROM session WHERE id > ''
"""
READ_SESSION = "SELECT id, parent_id AS parentID, directory, version, time_created FROM session WHERE id = ?"
READ_MESSAGES = "SELECT id, time_created, data FROM message WHERE session_id = ?"
READ_PARTS = "SELECT id, message_id, data FROM part WHERE session_id = ? ORDER BY id"


def sessions_in(path: Path) -> list[Log] | None:
    """Return a log for each session, or None for another program's database. No message text is read here."""
    with read_database(path) as db:
        if not all(columns <= column_names(db, table) for table, columns in REQUIRED_COLUMNS.items()):
            return None
        rows = db.execute(LIST_SESSIONS).fetchall()
    logs: list[Log] = []
    for row in rows:
        facts = session_facts({"title": row["title"], "revert": _parse_object(row["revert"])})
        logs.append(DatabaseLog(path, str(row["id"]), GENERATION, facts, xxhash.xxh3_64_hexdigest(ascii(row).encode())))
    return logs


@dataclass(frozen=True)
class DatabaseLog(Log):
    resumable: ClassVar[bool] = False

    def open(self) -> IO[bytes]:
        with read_database(self.path) as db:
            session = db.execute(READ_SESSION, (self.key,)).fetchone()
            if not session:
                raise UnreadableError("a session was deleted while it was being read")
            parts = defaultdict(list)
            for row in db.execute(READ_PARTS, (self.key,)):
                parts[row["message_id"]].append({**_parse_object(row["data"]), "id": row["id"]})
            messages = [
                Message({**_creation_time(row), **_parse_object(row["data"]), "id": row["id"]}, parts[row["id"]])
                for row in db.execute(READ_MESSAGES, (self.key,))
            ]
        return json_lines(session_lines(session | _creation_time(session), messages))


def _creation_time(row: Json) -> Json:
    return {"time": {"created": row["time_created"]}}


def _parse_object(text: Any) -> Json:
    return as_object(parse_or_none(text)) if isinstance(text, str | bytes) else {}
