"""Made-up OpenCode sessions, saved as a database, as the old files or as an export."""

import json
import sqlite3
from contextlib import closing
from copy import deepcopy

from sessions_app.agents.opencode.lines import Message, session_lines

ROOT = ".local/share/opencode"
START = 1_700_000_000_000
SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, title, version, revert, time_created,
    share_url);
CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, time_updated, data);
"""
TOKENS = {"total": 135, "input": 100, "output": 10, "reasoning": 5, "cache": {"read": 20, "write": 0}}
NO_TOKENS = {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}}
REFUSAL = "The user rejected permission to use this specific tool call"
PICTURE = {"type": "file", "mime": "image/png", "url": "data:image/png;base64,cGljdHVyZQ=="}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def tool(name, arguments, **state):
    status = "error" if "error" in state else "completed"
    return {"type": "tool", "tool": name, "state": {"status": status, "input": arguments, **state}}


def bash(command, output="", exit=0):
    return tool("bash", {"command": command}, output=output, metadata={"exit": exit})


class Chat:
    def __init__(self, key="ses_1", now=START, **fields):
        self.key = key
        self.now = now
        self.count = 0
        usual = {"id": key, "projectID": "p", "directory": "/srv/shop", "version": "1.19.5"}
        self.info = {**usual, "title": "New session - 2023-11-14T22:13:20.000Z", "time": {"created": now}, **fields}
        self.messages = []

    def tick(self):
        self.now += 100
        return self.now

    def new_id(self, prefix):
        self.count += 1
        return f"{prefix}_{self.key}_{self.count:04}"

    def add(self, info, parts):
        info = {"id": self.new_id("msg"), "time": {"created": self.tick()}, **info}
        self.messages.append(Message(info, []))
        for part in deepcopy(parts):
            part["id"] = self.new_id("prt")
            if part["type"] == "tool":
                part["callID"] = self.new_id("call")
                part["state"]["time"] = {"start": self.tick(), "end": self.tick()}
            elif part["type"] in ("text", "reasoning") and info["role"] == "assistant":
                part.setdefault("time", {"start": self.tick(), "end": self.tick()})
            self.messages[-1].parts.append(part)
        return self

    def user(self, *parts):
        return self.add({"role": "user"}, [text(part) if type(part) is str else part for part in parts])

    def running(self, *parts, **fields):
        """Add an assistant message that has not ended."""
        info = {"role": "assistant", "modelID": "big", "providerID": "acme", "tokens": NO_TOKENS, "cost": 0, **fields}
        return self.add(info, [text(part) if type(part) is str else part for part in parts])

    def end(self, **fields):
        info, parts = self.messages[-1]
        finish = "tool-calls" if any(part["type"] == "tool" for part in parts) else "stop"
        usual = {} if "error" in fields else {"finish": finish, "tokens": TOKENS}
        info.update(usual | fields)
        info["time"]["completed"] = self.tick()
        parts.append({"id": self.new_id("prt"), "type": "step-finish", "tokens": info["tokens"]})
        return self

    def reply(self, *parts, **fields):
        return self.running(*parts).end(**fields)

    def exchange(self, prompt, *calls):
        self.user(prompt)
        if calls:
            self.reply(*calls)
        return self.reply(f"Done: {prompt}")

    def undo(self):
        """Take back the last turn. It stays until `delete_undone`."""
        self.info["revert"] = {"messageID": [info["id"] for info, _ in self.messages if info["role"] == "user"][-1]}
        return self

    def delete_undone(self):
        first_id = self.info.pop("revert")["messageID"]
        self.messages = [message for message in self.messages if message.info["id"] < first_id]
        return self

    def fork(self, key):
        fork = Chat(key, self.now + 1000, title="Shop (fork #1)")
        for info, parts in deepcopy(self.messages):
            copies = [{**part, "id": fork.new_id("prt")} for part in parts]
            fork.messages.append(Message({**info, "id": fork.new_id("msg")}, copies))
        return fork

    def save(self, app, name=f"{ROOT}/opencode.db"):
        path = app.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        info = self.info
        revert = json.dumps(info["revert"]) if "revert" in info else None
        session = info.get("parentID"), info["directory"], info["title"], info["version"], revert
        with closing(sqlite3.connect(path)) as db, db:
            db.executescript(SCHEMA)
            db.execute(
                "REPLACE INTO session VALUES (?,?,?,?,?,?,?,NULL)", (self.key, *session, info["time"]["created"])
            )
            for table in ("message", "part"):
                db.execute(f"DELETE FROM {table} WHERE session_id = ?", (self.key,))
            for message, parts in self.messages:
                times = message["time"]["created"], message["time"].get("completed", 0)
                db.execute("INSERT INTO message VALUES (?,?,?,?,?)", (message["id"], self.key, *times, _data(message)))
                for part in parts:
                    row = part["id"], message["id"], self.key, self.now, _data(part)
                    db.execute("INSERT INTO part VALUES (?,?,?,?,?)", row)
        return path

    def save_files(self, app):
        files = {f"session/p/{self.key}": self.info}
        for message, parts in self.messages:
            files[f"message/{self.key}/{message['id']}"] = message
            files |= {f"part/{message['id']}/{part['id']}": part for part in parts}
        for name, record in files.items():
            path = app.home / ROOT / "storage" / f"{name}.json"
            content = json.dumps(record, indent=2)
            if not path.exists() or path.read_text("utf-8") != content:
                app.write(path, content)

    def export(self):
        return json.dumps({"info": self.info, "messages": [message._asdict() for message in self.messages]}, indent=2)

    def save_lines(self, app):
        """Save the lines that dshviz makes of the session, in a folder that it scans."""
        return app.write(f"{ROOT}/storage/session/{self.key}.jsonl", list(session_lines(self.info, self.messages)))


def _data(record):
    return json.dumps({name: value for name, value in record.items() if name != "id"})


def everything():
    todos = [{"content": "Fix it", "status": "pending"}]
    edit = {"filePath": "/srv/shop/cart.py", "oldString": "a", "newString": "b"}
    chat = Chat().user("fix the cart", text("cart.py has two lines", synthetic=True), PICTURE)
    chat.reply({"type": "reasoning", "text": "Test first."}, "Testing.", bash("pytest", "1 failed in 0.1s", 1))
    chat.reply(tool("todowrite", {"todos": todos}, metadata={"todos": todos}), tool("edit", edit, output="Edited."))
    chat.reply("Fixed.").user("clean up").reply(tool("bash", {"command": "rm -r out"}, error=f"{REFUSAL}."))
    chat.user({"type": "compaction"}).reply("The cart was fixed.", summary=True)
    return chat.exchange("thanks")
