"""Read `state.db` as one log for each session.

The lines hold only values that never change, so new rows only append to the stored text. Values that do change, such
as the title and the totals, go into the log's facts.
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
from sessions_app.agents.databases import column_names, read_database, table_names
from sessions_app.agents.hermes import copies, snapshots
from sessions_app.agents.hermes.messages import (
    CHILD,
    INHERITED,
    RELATION,
    REPORT_PREFIX,
    UNDONE,
    WHOLE_TURNS,
    parse_time,
    summary_in,
    text_in,
)
from sessions_app.lib.json_values import as_object, as_text, parse_arguments, parse_or_none
from sessions_app.lib.saved_files import read_document
from sessions_app.transcript import Json

GENERATION = 2
# Raise this when the content of the lines changes, so that every session is read from its database again.
LINES_VERSION = 1
HEADER_COLUMNS = ("id", "source", "model", "parent_session_id", "started_at")
BRANCH = "branch"
CONTINUATION = "continuation"  # a compaction ended the parent and started this session
SUBAGENT = "subagent"


def sessions_in(path: Path) -> list[Log] | None:
    """Return a log for each session, or None for another program's database. No message text is read here."""
    with read_database(path) as db:
        columns = column_names(db, "sessions")
        message_columns = column_names(db, "messages")
        if not ({*HEADER_COLUMNS} <= columns and {"session_id", "role", "tool_calls"} <= message_columns):
            return None
        selected = ", ".join(f'"{name}"' for name in sorted(columns - {"system_prompt"}))
        sessions = [_without_empty_columns(row) for row in db.execute(f"SELECT {selected} FROM sessions WHERE id > ''")]
        active = "sum(active)" if "active" in message_columns else "NULL"
        query = f"SELECT session_id, count(*), max(id), {active} FROM messages GROUP BY session_id"
        message_stats = {row["session_id"]: row for row in db.execute(query)}
        usage = defaultdict(list)
        if "session_model_usage" in table_names(db):
            for row in db.execute("SELECT * FROM session_model_usage"):
                usage[row["session_id"]].append(_without_empty_columns(row))
    files = _list_session_files(path)
    logs: list[Log] = []
    for session in sessions:
        key = str(session["id"])
        facts: Json = {"session": session, "usage": usage[key], "snapshot": {}}
        snapshot = files.get(f"session_{key}.json", "")
        transcript = files.get(f"{key}.jsonl", "")
        snapshot_stamp = None
        if snapshot:
            with suppress(OSError), open(snapshot, "rb") as file:  # noqa: PTH123 (thousands of Path objects are slow)
                facts["snapshot"] = snapshots.parse_header(file.read(1024))
                stat = os.fstat(file.fileno())
                snapshot_stamp = stat.st_mtime_ns, stat.st_size
        state = LINES_VERSION, facts, message_stats.get(key), snapshot_stamp, transcript
        stamp = xxhash.xxh3_64_hexdigest(ascii(state).encode())
        logs.append(DatabaseLog(path, key, GENERATION, facts, stamp))
    return logs


@dataclass(frozen=True)
class DatabaseLog(Log):
    resumable: ClassVar[bool] = False

    def open(self) -> IO[bytes]:
        with read_database(self.path) as db:
            session = _read_session(db, self.key)
            if not session:
                raise UnreadableError("a session was deleted while it was being read")
            header = {"role": "session", **{name: session[name] for name in HEADER_COLUMNS if name in session}}
            if "active" not in column_names(db, "messages"):
                header[WHOLE_TURNS] = True
            rows = self._read_messages(db, self.key)
            _link_reports_to_subagents(db, self.key, rows)
            parent_context = None
            if parent_key := as_text(session.get("parent_session_id")):
                parent = _read_session(db, parent_key)
                started_at = parse_time(session.get("started_at"))
                relation = _find_relation(session, parent, rows)
                header[RELATION] = relation
                if relation == BRANCH:
                    for row in rows[: copies.count_inherited_rows(rows, started_at)]:
                        row[INHERITED] = True
                elif relation == CONTINUATION and parent:
                    parent_rows = self._read_messages(db, parent_key)
                    parent_context = [row for row in parent_rows if not row.get(UNDONE) and not row.get("compacted")]
                elif relation == CONTINUATION:
                    copies.mark_copies_without_parent(rows, started_at)
        copies.mark_compaction_copies(rows, parent_context)
        for row in rows:
            row.pop("compacted", None)  # a compaction sets this on old rows, which would change stored lines
        return json_lines([header, {"role": "system", "content": session.get("system_prompt")}, *rows])

    def _read_messages(self, db: sqlite3.Connection, key: str) -> list[Json]:
        """Return a session's messages, including those that only its transcript file or its snapshot has."""
        rows = []
        for row in db.execute("SELECT * FROM messages WHERE session_id = ? ORDER BY id", (key,)):
            if row.pop("active", None) == 0 and not row.get("compacted"):
                row[UNDONE] = True
            if row["role"] != "session_meta":
                rows.append(_without_empty_columns(row))
        if Path(key).name != key:  # an id with a slash must not be used in a path
            return rows
        folder = self.path.with_name("sessions")
        if not rows:
            with suppress(OSError):
                records = map(parse_or_none, read_document(folder / f"{key}.jsonl").split(b"\n"))
                rows = [record for record in records if as_object(record).get("role") in snapshots.MESSAGE_ROLES]
        with suppress(OSError):
            rows = snapshots.restore_lost_messages(rows, snapshots.read_snapshot(folder / f"session_{key}.json"))
        return rows


def _find_relation(session: Json, parent: Json, rows: list[Json]) -> str:
    """Return whether a session is a branch, a continuation or a subagent of its parent."""
    config = as_object(parse_arguments(session.get("model_config")))
    parent_key = session["parent_session_id"]
    started_at = parse_time(session.get("started_at"))
    ended_as_child_began = abs((parse_time(parent.get("ended_at")) or 0) - (started_at or 0)) < copies.SAME_WRITE_MS
    end_reason = parent.get("end_reason") if ended_as_child_began else None
    if config.get("_delegate_from") == parent_key:
        return SUBAGENT
    if config.get("_branched_from") == parent_key or end_reason == "branched":
        return BRANCH
    if end_reason == "compression":
        return CONTINUATION
    if session.get("source") == "subagent":
        return SUBAGENT
    # A parent that was resumed or deleted no longer says how it ended, so the rows decide.
    if any(map(copies.is_copied_answer, rows[: copies.count_initial_rows(rows, started_at)])):
        return BRANCH
    return CONTINUATION if any(map(summary_in, rows)) else SUBAGENT


def _link_reports_to_subagents(db: sqlite3.Connection, key: str, rows: list[Json]) -> None:
    """Add the subagent's id to each report. A report has no id, so it is matched by the task that it quotes."""
    reports = [row for row in rows if row.get("role") == "user" and text_in(row).startswith(REPORT_PREFIX)]
    if not reports:
        return
    query = """
        SELECT id, started_at, (SELECT content FROM messages WHERE session_id = child.id ORDER BY id) AS content
        FROM sessions AS child WHERE parent_session_id = ? AND source = 'subagent' ORDER BY started_at
    """
    children = db.execute(query, (key,)).fetchall()
    for report in reports:
        text = text_in(report)
        reported_at = parse_time(report.get("timestamp")) or 0
        started_earlier = [child for child in children if (parse_time(child["started_at"]) or 0) <= reported_at]
        id_by_task = {text_in(child): child["id"] for child in started_earlier}
        quoted_ids = [child_id for task, child_id in id_by_task.items() if task and task in text]
        if len(quoted_ids) == 1:
            report[CHILD] = quoted_ids[0]


def _read_session(db: sqlite3.Connection, key: str) -> Json:
    return _without_empty_columns(db.execute("SELECT * FROM sessions WHERE id = ?", (key,)).fetchone() or {})


def _without_empty_columns(row: Json) -> Json:
    """Return the row without empty columns, so that a column added by a Hermes upgrade changes no stored line."""
    return {
        name: value.decode("utf-8", "replace") if type(value) is bytes else value
        for name, value in row.items()
        if value
    }


def _list_session_files(database: Path) -> dict[str, str]:
    """Return the path of each file in the `sessions` folder beside the database, by file name."""
    try:
        return {entry.name: entry.path for entry in os.scandir(database.with_name("sessions"))}
    except OSError:
        return {}
