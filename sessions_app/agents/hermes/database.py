"""`state.db` as one log for each session.

Lines hold what stays as it is once written, so that new rows extend the kept text. What changes as a session goes
on, such as its title and its totals, is in the log's facts.
"""

import os
import sqlite3
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, ClassVar

import xxhash

from sessions_app.agents.base import Log, UnreadableError, json_lines
from sessions_app.agents.databases import read_database, table_names
from sessions_app.agents.hermes import copies, snapshots
from sessions_app.agents.hermes.messages import (
    CHILD,
    INHERITED,
    RELATION,
    REPORT,
    UNDONE,
    WHOLE_TURNS,
    summary_in,
    text_in,
    time_of,
)
from sessions_app.lib.json_values import as_object, as_text, parse_arguments, parse_or_none
from sessions_app.lib.limits import read_whole
from sessions_app.transcript import Json

GENERATION = 2
# Raise it with any change to the lines, and every session that is still in its database is read again.
LINES_VERSION = 1
HEADER_COLUMNS = ("id", "source", "model", "parent_session_id", "started_at")
BRANCH, CONTINUATION, SUBAGENT = "branch", "continuation", "subagent"


def sessions_in(path: Path) -> list[Log] | None:
    """None for another program's database. No message is read: an index answers for all of them."""
    with read_database(path) as db:
        columns, message_columns = _columns(db, "sessions"), _columns(db, "messages")
        if not ({*HEADER_COLUMNS} <= columns and {"session_id", "role", "tool_calls"} <= message_columns):
            return None
        wanted = ", ".join(f'"{name}"' for name in sorted(columns - {"system_prompt"}))
        sessions = [_filled(row) for row in db.execute(f"SELECT {wanted} FROM sessions WHERE id > ''")]
        active = "sum(active)" if "active" in message_columns else "NULL"
        query = f"SELECT session_id, count(*), max(id), {active} FROM messages GROUP BY session_id"
        extents = {row["session_id"]: row for row in db.execute(query)}
        usage = defaultdict(list)
        if "session_model_usage" in table_names(db):
            for row in db.execute("SELECT * FROM session_model_usage"):
                usage[row["session_id"]].append(_filled(row))
    files = _files_beside(path)
    logs: list[Log] = []
    for session in sessions:
        key = str(session["id"])
        facts: Json = {"session": session, "usage": usage[key], "snapshot": {}}
        snapshot, transcript = files.get(f"session_{key}.json", ""), files.get(f"{key}.jsonl", "")
        written = None
        if snapshot:
            with suppress(OSError), open(snapshot, "rb") as file:  # noqa: PTH123 (Paths are slow by the thousand)
                facts["snapshot"], stat = snapshots.heading_of(file.read(1024)), os.fstat(file.fileno())
                written = stat.st_mtime_ns, stat.st_size
        stamp = xxhash.xxh3_64_hexdigest(ascii((LINES_VERSION, facts, extents.get(key), written, transcript)).encode())
        logs.append(DatabaseLog(path, key, GENERATION, facts, stamp))
    return logs


@dataclass(frozen=True)
class DatabaseLog(Log):
    resumable: ClassVar[bool] = False

    def open(self) -> IO[bytes]:
        with read_database(self.path) as db:
            if not (session := _session(db, self.key)):
                raise UnreadableError("a session was deleted while it was being read")
            header = {"role": "session", **{name: session[name] for name in HEADER_COLUMNS if name in session}}
            if "active" not in _columns(db, "messages"):
                header[WHOLE_TURNS] = True
            rows = self._messages(db, self.key)
            _name_reporters(db, self.key, rows)
            continued = None
            if parent_key := as_text(session.get("parent_session_id")):
                parent, started_at = _session(db, parent_key), time_of(session.get("started_at"))
                header[RELATION] = relation = _relation(session, parent, rows)
                if relation == BRANCH:
                    for row in rows[: copies.branch_length(rows, started_at)]:
                        row[INHERITED] = True
                elif relation == CONTINUATION and parent:
                    earlier = self._messages(db, parent_key)
                    continued = [row for row in earlier if not row.get(UNDONE) and not row.get("compacted")]
                elif relation == CONTINUATION:
                    copies.mark_orphaned_continuation(rows, started_at)
        copies.mark_compactions(rows, continued)
        for row in rows:
            row.pop("compacted", None)  # it flips for all rows at once, and the summary says as much
        return json_lines([header, {"role": "system", "content": session.get("system_prompt")}, *rows])

    def _messages(self, db: sqlite3.Connection, key: str) -> list[Json]:
        rows = []
        for row in db.execute("SELECT * FROM messages WHERE session_id = ? ORDER BY id", (key,)):
            if row.pop("active", None) == 0 and not row.get("compacted"):
                row[UNDONE] = True
            if row["role"] != "session_meta":
                rows.append(_filled(row))
        if Path(key).name != key:
            return rows
        folder = self.path.with_name("sessions")
        if not rows:
            with suppress(OSError):
                records = map(parse_or_none, read_whole(folder / f"{key}.jsonl").split(b"\n"))
                rows = [record for record in records if as_object(record).get("role") in snapshots.SPEAKERS]
        with suppress(OSError):
            rows = snapshots.with_lost_messages(rows, snapshots.read_snapshot(folder / f"session_{key}.json"))
        return rows


def _relation(session: Json, parent: Json, rows: list[Json]) -> str:
    config = as_object(parse_arguments(session.get("model_config")))
    parent_key, started_at = session["parent_session_id"], time_of(session.get("started_at"))
    handed_over = abs((time_of(parent.get("ended_at")) or 0) - (started_at or 0)) < copies.MOMENT_MS
    reason = parent.get("end_reason") if handed_over else None
    if config.get("_delegate_from") == parent_key:
        return SUBAGENT
    if config.get("_branched_from") == parent_key or reason == "branched":
        return BRANCH
    if reason == "compression":
        return CONTINUATION
    if session.get("source") == "subagent":
        return SUBAGENT
    # A parent that was resumed or deleted no longer says how it ended, so the rows must tell.
    if any(map(copies.is_bare_answer, rows[: copies.opening_burst(rows, started_at)])):
        return BRANCH
    return CONTINUATION if any(map(summary_in, rows)) else SUBAGENT


def _name_reporters(db: sqlite3.Connection, key: str, rows: list[Json]) -> None:
    """A report quotes its subagent's task, and does not give its id."""
    reports = [row for row in rows if row.get("role") == "user" and text_in(row).startswith(REPORT)]
    if not reports:
        return
    query = """
        SELECT id, started_at, (SELECT content FROM messages WHERE session_id = child.id ORDER BY id) AS content
        FROM sessions AS child WHERE parent_session_id = ? AND source = 'subagent' ORDER BY started_at
    """
    children = db.execute(query, (key,)).fetchall()
    for report in reports:
        text, time = text_in(report), time_of(report.get("timestamp")) or 0
        earlier = {text_in(child): child["id"] for child in children if (time_of(child["started_at"]) or 0) <= time}
        quoted = [child for task, child in earlier.items() if task and task in text]
        if len(quoted) == 1:
            report[CHILD] = quoted[0]


def _session(db: sqlite3.Connection, key: str) -> Json:
    return _filled(db.execute("SELECT * FROM sessions WHERE id = ?", (key,)).fetchone() or {})


def _columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {column["name"] for column in db.execute(f"PRAGMA table_info({table})")}


def _filled(row: Json) -> Json:
    """Without its empty columns, so that those an upgrade adds change no line."""
    return {
        name: value.decode("utf-8", "replace") if type(value) is bytes else value
        for name, value in row.items()
        if value
    }


def _files_beside(database: Path) -> dict[str, str]:
    try:
        return {entry.name: entry.path for entry in os.scandir(database.with_name("sessions"))}
    except OSError:
        return {}
