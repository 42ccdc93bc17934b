"""Read one agent's SQLite database. Older releases lack some tables and columns, so any may be missing."""

import io
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, ClassVar

from sessions_app.agents.base import Log, UnreadableError, read_file_inside
from sessions_app.agents.databases import read_database, table_names
from sessions_app.agents.lines import read_lines
from sessions_app.agents.openclaw.index import CHILD_SESSION_KEY, IndexEntry, parse_index_entry
from sessions_app.lib.compression import ZstdError
from sessions_app.lib.json_values import as_object, as_text, dig, parse_or_none
from sessions_app.lib.limits import OverLimitError
from sessions_app.lib.zstd_frames import decompress_whole
from sessions_app.transcript import Json

FILE_NAME = "openclaw-agent.sqlite"
EVENTS = "transcript_events"
WINDOWS = "session_windows"  # one row for each session id
NODES = "session_nodes"  # one row for each session key
WATERMARKS = "transcript_rewrite_watermarks"  # a session's row changes when its events are rewritten
COLD_ARCHIVES = "session_transcript_cold_archives"
ARCHIVES = "session_transcript_archives"
ENTRY_FIELD_BY_COLUMN = {
    "session_id": "sessionId",
    "created_at": "sessionStartedAt",
    "updated_at": "updatedAt",
    "ended_at": "endedAt",
    "status": "status",
    "display_name": "displayName",
    "spawned_by": "spawnedBy",
    "previous_session_id": "previousSessionId",
}
# For each database and session id: when the transcript last changed, and the subagent keys in it.
# Without this cache, every commit by OpenClaw would make the next scan read all parents' transcripts again.
_child_keys_cache: dict[tuple[Path, str], tuple[object, set[bytes]]] = {}


@dataclass(frozen=True)
class DatabaseLog(Log):
    resumable: ClassVar[bool] = False

    def open(self) -> IO[bytes]:
        """Return the session's transcript from the database as a stream of JSON lines, which may be compressed."""
        with read_database(self.path) as db:
            return io.BytesIO(AgentDatabase(self.path, db).read_transcript(self.key))


class AgentDatabase:
    def __init__(self, path: Path, db: sqlite3.Connection) -> None:
        self.path = path
        self.db = db
        self.tables = table_names(db)

    def select(self, table: str, columns: str = "*", clauses: str = "", *values: object) -> list[Json]:
        """Return the rows of a query, or no rows if the table does not exist."""
        if table not in self.tables:
            return []
        return self.db.execute(f"SELECT {columns} FROM {table} {clauses}", values).fetchall()

    def stamps(self) -> dict[str, str]:
        """Return a text for each session that has a transcript. The text changes whenever the transcript does."""
        stamps = {}
        for table in (ARCHIVES, COLD_ARCHIVES):
            for row in self.select(table, "session_id, archive_name", "ORDER BY archive_name"):
                stamps[row["session_id"]] = row["archive_name"]
        generations = {row["session_id"]: row["generation"] for row in self.select(WATERMARKS)}
        # Without watermarks, only the total size can show that an event was rewritten.
        size = "0" if WATERMARKS in self.tables else "total(length(event_json))"
        for row in self.select(EVENTS, f"session_id, count(*), max(seq), {size}", "GROUP BY session_id"):
            session_id, *figures = row.values()
            stamps[session_id] = f"{figures}{generations.get(session_id)}"
        return stamps

    def entries(self) -> Iterator[IndexEntry]:
        """Yield an entry for each session, in the form that sessions.json has."""
        nodes = {row["session_key"]: row for row in self.select(NODES)}
        for window in self.select(WINDOWS):
            node = nodes.get(window["session_key"], {})
            entry = {"spawnedBy": node.get("spawned_by"), "previousSessionId": node.get("fork_source_session_id")}
            if node.get("current_session_id") == window["session_id"]:
                entry |= as_object(parse_or_none(node["entry_json"]))
                entry["label"] = node.get("label") or entry.get("label") or node.get("display_name")
            entry |= {field: window[column] for column, field in ENTRY_FIELD_BY_COLUMN.items() if window.get(column)}
            yield parse_index_entry(window["session_key"], entry)

    def find_parent_id(self, child: IndexEntry) -> str:
        """Return the id of the session that started a subagent, or an empty string.

        The parent's key may have had several ids. Prefer the one whose transcript names the subagent, and then the
        last one that began before the subagent.
        """
        windows = self.select(WINDOWS, "*", "WHERE session_key = ? ORDER BY created_at DESC", child.spawned_by)
        candidates = [window for window in windows if window["created_at"] <= (child.started_at or 0)] or windows
        for window in candidates:
            if len(candidates) == 1 or child.session_key.encode() in self._child_keys_of(window):
                return as_text(window["session_id"])
        return as_text(candidates[0]["session_id"]) if candidates else ""

    def _child_keys_of(self, window: Json) -> set[bytes]:
        """Return the keys of the subagents that a session started."""
        cache_key = self.path, window["session_id"]
        changed_at = window.get("transcript_updated_at") or window["updated_at"]
        cached = _child_keys_cache.get(cache_key)
        if cached and cached[0] == changed_at:
            return cached[1]
        child_keys = set(CHILD_SESSION_KEY.findall(self._read_events(window["session_id"])))
        _child_keys_cache[cache_key] = changed_at, child_keys
        return child_keys

    def _read_events(self, key: str) -> bytes:
        """Return a session's rows in the events table as JSON lines."""
        return b"".join(map(_event_as_line, self.select(EVENTS, "*", "WHERE session_id = ? ORDER BY seq", key)))

    def read_transcript(self, key: str) -> bytes:
        """Return a session's lines from the events table, or else from an archive, which may be compressed."""
        if events := self._read_events(key):
            return events
        if cold := self.select(COLD_ARCHIVES, "*", "WHERE session_id = ?", key):
            return b"".join(map(_event_as_line, self._read_cold_archive(cold[0])))
        archived = self.select(ARCHIVES, "archive_blob", "WHERE session_id = ? ORDER BY created_at DESC LIMIT 1", key)
        return archived[0]["archive_blob"] if archived else b""

    def _read_cold_archive(self, archive: Json) -> Iterator[Json]:
        """Yield the event rows of a cold archive. It has one line for each archived row, from several tables."""
        name = f"cold/{archive['archive_name']}"
        compressed = archive["archive_blob"] or read_file_inside(self.path.parent.parent / "sessions", name)
        if compressed is None:
            raise UnreadableError(f"the archived transcript sessions/{name} is missing")
        for piece in read_lines(io.BytesIO(compressed)):
            for line in piece.text.splitlines():
                record = parse_or_none(line)
                if dig(record, "kind") is None:
                    yield {"event_json": line.decode(errors="replace")}
                elif record["kind"] == "event":
                    yield as_object(record.get("row"))


def _event_as_line(event: Json) -> bytes:
    """Return an event row as one line of JSON. Damaged compressed data gives a line that is not JSON."""
    text = as_text(event.get("event_json")).encode()
    if compressed := event.get("event_zstd"):
        try:
            text = decompress_whole(compressed)
        except (ZstdError, OverLimitError):
            text = b"damaged zstd data"  # this is not JSON, so the import reports a bad line here
    return text.replace(b"\n", b" ") + b"\n"
