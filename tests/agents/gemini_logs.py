"""Build small Gemini CLI chats."""

import base64
import hashlib
import json
from datetime import UTC, datetime
from itertools import count

PROJECT = ".gemini/tmp/shop"
CWD = "/srv/my shop"
HASH = hashlib.sha256(CWD.encode()).hexdigest()
TOKENS = {"input": 100, "cached": 80, "output": 10, "thoughts": 5, "tool": 0, "total": 115}
PICTURE = {"inlineData": {"mimeType": "image/png", "data": base64.b64encode(b"not really a picture").decode()}}
SNAPSHOT = "<state_snapshot>The cart is fixed.</state_snapshot>"
CANCELLED = "[Operation Cancelled] Reason: "


def iso(ms):
    return datetime.fromtimestamp(ms / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def tool(name, output="ok", status="success", *, extra=(), fields=None, **args):
    response = {"functionResponse": {"name": name, "response": {"output" if status == "success" else "error": output}}}
    return {"name": name, "args": args, "status": status, "result": [response, *extra], **(fields or {})}


def shell(output, status="success"):
    return tool("run_shell_command", output, status, command="make")


class Chat:
    """Every message comes a second after the one before."""

    def __init__(self, key="s1", **header):
        self.key = key
        self.ids = count(1)
        self.now = int(datetime.now(UTC).timestamp() - 600) * 1000
        self.lines = [{"sessionId": key, "projectHash": HASH, "startTime": iso(self.now), **header}]

    def tick(self):
        self.now += 1000
        return iso(self.now)

    def add(self, *lines):
        self.lines += lines
        return self

    def say(self, type, content, **fields):
        self.last = {"id": f"m{next(self.ids)}", "timestamp": self.tick(), "type": type, "content": content, **fields}
        return self.add(self.last, {"$set": {"lastUpdated": iso(self.now)}})

    def user(self, *texts, **fields):
        return self.say("user", [{"text": text} if isinstance(text, str) else text for text in texts], **fields)

    def reply(self, text="Done.", **fields):
        return self.say("gemini", text, **{"model": "gemini-x", "tokens": TOKENS, **fields})

    def run(self, *calls, finish=True):
        """Add a reply with tool calls. It is written again for the calls, and again for their results."""
        message = self.reply("Working.").last
        calls = [{"id": f"c{next(self.ids)}", "timestamp": iso(self.now), **call} for call in calls]
        asked = [{name: call[name] for name in ("id", "name", "args", "timestamp")} for call in calls]
        self.add({**message, "toolCalls": [{**call, "status": "scheduled"} for call in asked]})
        if finish:
            ended = self.tick()
            self.add({**message, "toolCalls": [{**call, "timestamp": ended} for call in calls]})
            self.user(*(part for call in calls for part in call["result"]))
        return self

    def compress(self, *copies):
        """Add a compaction, followed by a copied turn for each prompt in `copies`."""
        self.user(SNAPSHOT).say("gemini", [{"text": "Understood."}])
        for text in copies:
            self.user(text, id=f"copy of {text}").say("gemini", [{"text": "A copied reply."}])
        return self

    def save(self, app, name=None):
        return app.write(name or f"{PROJECT}/chats/session-{self.key}.jsonl", self.lines)

    def save_document(self, app, name=None, indent=2):
        messages = {line["id"]: line for line in self.lines if "id" in line}
        document = {**self.lines[0], "lastUpdated": iso(self.now), "messages": [*messages.values()]}
        return app.write(name or f"{PROJECT}/chats/session-{self.key}.json", json.dumps(document, indent=indent))

    def load(self, app):
        self.save(app)
        app.ingest()
        return app.session(self.key)


def busy_chat():
    """Return a chat that uses most features of the format."""
    chat = Chat().user("<session_context>Linux</session_context>").user("Fix it", PICTURE)
    chat.run(shell("Output: no\nExit Code: 2"), tool("write_todos", todos=[{"description": "Fix"}])).reply()
    chat.user("Delete it").run(shell(CANCELLED + "User denied execution.", "cancelled"))
    chat.say("info", "Request cancelled.").user("Fail", id="f").add({"$rewindTo": "f"}).say("error", "[API Error: no]")
    chat.user("Rename it", id="r").reply().add({"$rewindTo": "r"}).compress("Fix it").add({"$patch": {}})
    chat.user("Go on").reply(tokens=None)
    return chat.add({**chat.last, "tokens": TOKENS}, {"$set": {"summary": "Cart"}})
