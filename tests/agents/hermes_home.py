"""A Hermes home folder with made-up sessions."""

import json
import sqlite3
from contextlib import closing

START = 1_700_000_000
TOKENS = "input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens"
SCHEMA_11 = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE sessions (id TEXT PRIMARY KEY, source, model, model_config, system_prompt, parent_session_id,
    started_at, ended_at, end_reason, title, {TOKENS});
CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id, role, content, tool_call_id, tool_calls,
    timestamp, finish_reason, reasoning, reasoning_content, codex_reasoning_items);
CREATE INDEX by_session ON messages (session_id, timestamp);
"""
UPGRADE_TO_22 = f"""
ALTER TABLE sessions ADD cwd;
ALTER TABLE sessions ADD archived DEFAULT 0;
ALTER TABLE messages ADD active DEFAULT 1;
ALTER TABLE messages ADD compacted DEFAULT 0;
ALTER TABLE messages ADD api_content;
CREATE TABLE session_model_usage (session_id, model, task DEFAULT '', last_seen, {TOKENS});
"""
SYSTEM_PROMPT = "Be brief.\nCurrent working directory: /srv/shop\n\nModel: big"


def user(text, **columns):
    return {"role": "user", "content": text, **columns}


def answer(text, **columns):
    return {"role": "assistant", "content": text, "finish_reason": "stop", **columns}


def call(key, name, **arguments):
    calls = [{"id": key, "function": {"name": name, "arguments": json.dumps(arguments)}}]
    return answer("", finish_reason="tool_calls", tool_calls=calls)


def result(key, content):
    return {"role": "tool", "tool_call_id": key, "content": content if type(content) is str else json.dumps(content)}


def shell(key, command, output="", code=0, **fields):
    outcome = {"output": output, "exit_code": code, "error": None, **fields}
    return call(key, "terminal", command=command), result(key, outcome)


class Home:
    def __init__(self, folder, schema=22):
        self.folder = folder
        self.path = folder / "state.db"
        self.schema = schema
        self.now = START
        (folder / "sessions").mkdir(parents=True)
        self.script(SCHEMA_11 + (UPGRADE_TO_22 if schema == 22 else ""))

    def script(self, sql):
        with closing(sqlite3.connect(self.path)) as db:
            db.executescript(sql)

    def insert(self, table, *rows):
        with closing(sqlite3.connect(self.path)) as db, db:
            db.execute("PRAGMA synchronous = OFF")
            for row in rows:
                values = [json.dumps(value) if type(value) in (list, dict) else value for value in row.values()]
                db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values)

    def session(self, key="s1", **columns):
        """Start a session. Later messages are added to it."""
        self.key = key
        self.now += 10
        usual = {"id": key, "source": "cli", "model": "big", "system_prompt": SYSTEM_PROMPT, "started_at": self.now}
        self.insert("sessions", usual | columns)
        return self

    def say(self, *messages, gap=2):
        for message in messages:
            self.now += gap
            self.insert("messages", {"session_id": self.key, "timestamp": self.now, **message})
        return self

    def copy(self, *messages):
        """Add messages at almost the same time, as a branch or a compaction does."""
        return self.say(*messages, gap=0.002)

    def compact(self, *messages):
        self.script(f"UPDATE messages SET active = 0, compacted = 1 WHERE active AND session_id = '{self.key}'")
        self.now += 5
        return self.copy(*messages)

    def end(self, reason):
        """End the session at the time when the next one will start."""
        self.script(f"UPDATE sessions SET ended_at = {self.now + 10}, end_reason = '{reason}' WHERE id = '{self.key}'")
        return self

    def snapshot(self, *messages, key="s1", model="big"):
        times = {"session_start": "2023-11-15T06:00:00.5", "last_updated": "2023-11-15T06:05:00"}
        whole = {"session_id": key, "model": model, **times, "system_prompt": SYSTEM_PROMPT, "messages": messages}
        draft = self.folder / "sessions/draft.tmp"
        draft.write_text(json.dumps(whole, indent=2), "utf-8")
        return draft.replace(self.folder / f"sessions/session_{key}.json")

    def transcript(self, *messages, key="s1"):
        lines = [{"role": "session_meta", "model": "big", "platform": "webhook"}, *messages]
        text = "".join(json.dumps({**line, "timestamp": "2023-11-15T06:01:00"}) + "\n" for line in lines)
        path = self.folder / f"sessions/{key}.jsonl"
        path.write_text(text, "utf-8")
        return path
