"""One agent's SQLite database. Tables and columns came over several releases, so each is looked for first."""

import io
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, ClassVar

import pyzstd

from sessions_app.agents.base import Log, UnreadableError, read_inside
from sessions_app.agents.databases import read_database, table_names
from sessions_app.agents.lines import read_lines
from sessions_app.agents.openclaw.index import SPAWNED, Entry, read_entry
from sessions_app.lib.json_values import as_object, as_text, dig, parse_or_none
from sessions_app.lib.limits import OverLimitError
from sessions_app.lib.zstd_frames import decompress_whole
from sessions_app.transcript import Json

NAME = "openclaw-agent.sqlite"
EVENTS, WINDOWS, NODES = "transcript_events", "session_windows", "session_nodes"
WATERMARKS = "transcript_rewrite_watermarks"
COLD, ARCHIVES = "session_transcript_cold_archives", "session_transcript_archives"
# Columns of a window, and their names in an entry.
ENTRY_FIELDS = {
    "session_id": "sessionId",
    "created_at": "sessionStartedAt",
    "updated_at": "updatedAt",
    "ended_at": "endedAt",
    "status": "status",
    "display_name": "displayName",
    "spawned_by": "spawnedBy",
    "previous_session_id": "previousSessionId",
}
# By database and session: when its transcript last changed, and whom it had spawned. Every commit asks again.
_spawns: dict[tuple[Path, str], tuple[object, set[bytes]]] = {}


@dataclass(frozen=True)
class DatabaseLog(Log):
    resumable: ClassVar[bool] = False

    def open(self) -> IO[bytes]:
        with read_database(self.path) as db:
            return io.BytesIO(Database(self.path, db).transcript(self.key))


class Database:
    def __init__(self, path: Path, db: sqlite3.Connection) -> None:
        self.path, self.db, self.tables = path, db, table_names(db)

    def rows(self, table: str, columns: str = "*", rest: str = "", *values: object) -> list[Json]:
        return (
            self.db.execute(f"SELECT {columns} FROM {table} {rest}", values).fetchall() if table in self.tables else []
        )

    def stamps(self) -> dict[str, str]:
        """For each session that has a transcript, something that changes with it."""
        stamps = {}
        for table in (ARCHIVES, COLD):
            for row in self.rows(table, "session_id, archive_name", "ORDER BY archive_name"):
                stamps[row["session_id"]] = row["archive_name"]
        generations = {row["session_id"]: row["generation"] for row in self.rows(WATERMARKS)}
        # Without watermarks, only the rows themselves show that one was rewritten.
        size = "0" if WATERMARKS in self.tables else "total(length(event_json))"
        for row in self.rows(EVENTS, f"session_id, count(*), max(seq), {size}", "GROUP BY session_id"):
            stamps[row["session_id"]] = f"{[*row.values()][1:]}{generations.get(row['session_id'])}"
        return stamps

    def entries(self) -> Iterator[Entry]:
        nodes = {row["session_key"]: row for row in self.rows(NODES)}
        for window in self.rows(WINDOWS):
            node = nodes.get(window["session_key"], {})
            entry = {"spawnedBy": node.get("spawned_by"), "previousSessionId": node.get("fork_source_session_id")}
            if node.get("current_session_id") == window["session_id"]:
                entry |= as_object(parse_or_none(node["entry_json"]))
                entry["label"] = node.get("label") or entry.get("label") or node.get("display_name")
            entry |= {field: window[column] for column, field in ENTRY_FIELDS.items() if window.get(column)}
            yield read_entry(window["session_key"], entry)

    def parent_of(self, child: Entry) -> str:
        """Of the ids that the parent's key has had, the one that names the child, or else the one of its time."""
        windows = self.rows(WINDOWS, "*", "WHERE session_key = ? ORDER BY created_at DESC", child.spawned_by)
        earlier = [window for window in windows if window["created_at"] <= (child.started_at or 0)] or windows
        for window in earlier:
            if len(earlier) == 1 or child.session_key.encode() in self._spawned_in(window):
                return as_text(window["session_id"])
        return as_text(earlier[0]["session_id"]) if earlier else ""

    def _spawned_in(self, window: Json) -> set[bytes]:
        key, changed = (self.path, window["session_id"]), window.get("transcript_updated_at") or window["updated_at"]
        if key not in _spawns or _spawns[key][0] != changed:
            _spawns[key] = changed, set(SPAWNED.findall(self._events(window["session_id"])))
        return _spawns[key][1]

    def _events(self, key: str) -> bytes:
        return b"".join(map(_line, self.rows(EVENTS, "*", "WHERE session_id = ? ORDER BY seq", key)))

    def transcript(self, key: str) -> bytes:
        if events := self._events(key):
            return events
        if cold := self.rows(COLD, "*", "WHERE session_id = ?", key):
            return b"".join(map(_line, self._thawed(cold[0])))
        archived = self.rows(ARCHIVES, "archive_blob", "WHERE session_id = ? ORDER BY created_at DESC LIMIT 1", key)
        return archived[0]["archive_blob"] if archived else b""

    def _thawed(self, archive: Json) -> Iterator[Json]:
        """A cold archive has a line for each row that it took out of the database, from several tables."""
        name = f"cold/{archive['archive_name']}"
        packed = archive["archive_blob"] or read_inside(self.path.parent.parent / "sessions", name)
        if packed is None:
            raise UnreadableError(f"the archived transcript sessions/{name} is missing")
        for piece in read_lines(io.BytesIO(packed)):
            for line in piece.text.splitlines():
                record = parse_or_none(line)
                if dig(record, "kind") is None:
                    yield {"event_json": line.decode(errors="replace")}
                elif record["kind"] == "event":
                    yield as_object(record.get("row"))


def _line(event: Json) -> bytes:
    text = as_text(event.get("event_json")).encode()
    if packed := event.get("event_zstd"):
        try:
            text = decompress_whole(packed)
        except (pyzstd.ZstdError, OverLimitError):
            text = b"damaged zstd data"  # no JSON, so it becomes a notice at its place
    return text.replace(b"\n", b" ") + b"\n"
