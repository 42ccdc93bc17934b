"""Build OpenClaw's transcripts, indexes and databases."""

import json
import sqlite3

import pyzstd

from tests.agents.pi_logs import START, PiLog, call

SESSIONS = ".openclaw/agents/main/sessions"
MAIN = "agent:main:main"
CHILD = "agent:main:subagent:k1"
SCHEMA = """
CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd, PRIMARY KEY (session_id, seq));
CREATE TABLE session_windows (
    session_id PRIMARY KEY, session_key, created_at, updated_at, status, spawned_by, previous_session_id);
CREATE TABLE session_nodes (session_key PRIMARY KEY, current_session_id, entry_json, label, fork_source_session_id);
CREATE TABLE transcript_rewrite_watermarks (session_id PRIMARY KEY, generation);
CREATE TABLE session_transcript_cold_archives (session_id, archive_name, archive_blob);
CREATE TABLE session_transcript_archives (session_id, archive_name, archive_blob, created_at);
"""


def save(app, log, name=None, folder=SESSIONS):
    return app.write(f"{folder}/{name or log.key + '.jsonl'}", log.entries)


def save_index(app, entries, folder=SESSIONS):
    entries = {key: {"updatedAt": START, **entry} for key, entry in entries.items()}
    return app.write(f"{folder}/sessions.json", json.dumps(entries, indent=2))


def load(app, log):
    save(app, log)
    app.ingest()
    return app.session(log.key)


def as_json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def parent_log(key="s1", now=START, child=CHILD):
    """Return a log that starts two subagents. The second has the key `child`."""
    log = PiLog(key, now).user("split it")
    log.tool(call("sessions_spawn", "c0", task="Audit"), details={"childSessionKey": "agent:main:subagent:other"})
    return log.tool(call("sessions_spawn", task="Audit"), details={"childSessionKey": child}).model("Sent.")


class AgentDatabase:
    """Writes a database as OpenClaw does. The connection stays open, so that commits stay in the WAL."""

    def __init__(self, app):
        self.path = app.write(".openclaw/agents/main/agent/openclaw-agent.sqlite", b"")
        self.db = sqlite3.connect(self.path, isolation_level=None)
        self.db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE cache (key); PRAGMA wal_checkpoint;")

    def put(self, table, **row):
        self.db.execute(
            f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        )

    def save(self, log, key=MAIN, node=None, **window):
        times = {"created_at": log.now - 1000 * len(log.entries), "updated_at": log.now}
        self.put("session_windows", session_id=log.key, session_key=key, **times | window)
        self.put("session_nodes", session_key=key, current_session_id=log.key, **{"entry_json": "{}"} | (node or {}))
        for seq, event in enumerate(map(json.dumps, log.entries)):
            body = {"event_zstd": pyzstd.compress(event.encode())} if len(event) > 1024 else {"event_json": event}
            self.put("transcript_events", session_id=log.key, seq=seq, **body)


def save_everything(app):
    """Save a log that uses most features of the format, and its index. Return the log's path."""
    log = parent_log().add("custom", customType="model-snapshot", data={"modelId": "small"})
    kept = log.tip
    log.user("cut off").add("leaf", targetId=kept).user("[Wed 2026-02-18 11:21 UTC] go").fail("too long")
    log.add("compaction", summary="S").user("go").tool(call("update_plan", plan=[{"step": "Ship"}]))
    log.tool(call("exec", command="make"), details={"status": "approval-pending", "approvalId": "a1"})
    log.model("Echo", model="delivery-mirror")
    main = {"sessionId": "s1", "label": "Cart", "status": "killed", "updatedAt": log.now}
    save_index(app, {MAIN: main, CHILD: {"sessionId": "k1", "spawnedBy": MAIN}})
    return save(app, log)
