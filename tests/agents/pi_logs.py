"""Build small logs in the format that Pi and OpenClaw share."""

from datetime import UTC, datetime

from sessions_app.models import Session

START = 1_770_000_000_000
USAGE = {"input": 10, "output": 50, "cacheRead": 100, "cacheWrite": 5}
NO_USAGE = dict.fromkeys(USAGE, 0)


def iso(ms):
    return datetime.fromtimestamp(ms / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def text(words):
    return {"type": "text", "text": words}


def call(name, key="c1", **arguments):
    return {"type": "toolCall", "id": key, "name": name, "arguments": arguments}


class PiLog:
    """Every entry comes a second after the one before, and is its child."""

    def __init__(self, key="s1", now=START, **header):
        self.key = key
        self.now = now
        self.tip = None  # the id of the next entry's parent
        self.entries = [{"type": "session", "version": 3, "id": key, "timestamp": iso(now), "cwd": "/shop", **header}]

    def add(self, type, **fields):
        self.now += 1000
        entry = {"type": type, "id": f"{self.key}-{len(self.entries)}", "parentId": self.tip, **fields}
        self.entries.append({**entry, "timestamp": iso(self.now)})
        self.tip = entry["id"]
        return self

    def message(self, role, **fields):
        return self.add("message", message={"role": role, "timestamp": self.now + 1000, **fields})

    def user(self, content, **fields):
        return self.message("user", content=content, **fields)

    def model(self, *blocks, **fields):
        """Add an assistant message, whose model call takes 900 ms."""
        blocks = [text(block) if isinstance(block, str) else block for block in blocks]
        stop = "toolUse" if any(block["type"] == "toolCall" for block in blocks) else "stop"
        usual = {"model": "large", "usage": USAGE, "stopReason": stop, "timestamp": self.now + 100}
        return self.message("assistant", content=blocks, **usual | fields)

    def fail(self, error, *blocks, **fields):
        return self.model(*blocks, **{"stopReason": "error", "errorMessage": error, "usage": NO_USAGE} | fields)

    def result(self, output, key="c1", **fields):
        return self.message("toolResult", toolCallId=key, content=[text(output)], **{"isError": False} | fields)

    def tool(self, block, output="", **fields):
        return self.model(block).result(output, block["id"], toolName=block["name"], **fields)

    def exchange(self, prompt, answer="Done."):
        return self.user(prompt).model(answer)

    def wait(self, ms):
        self.now += ms
        return self

    def back_to(self, entry_id):
        self.tip = entry_id
        return self

    def fork(self, key, **header):
        child = type(self)(key, self.now + 5000, **header)
        child.entries += self.entries[1:]
        return child.back_to(self.tip)


def statuses(app, key="s1"):
    return [(tool_call["status"], tool_call["exit_code"]) for tool_call in app.of(key, "tools")]


def labelled(app, kind, key="s1"):
    """Return the label and the text of each event of one kind."""
    return [(event["label"], event["text"]) for event in app.of(key, "events", type=kind)]


def turn_endings(app, key="s1"):
    return [label for label, _ in labelled(app, "turn_end", key)]


def counts(app, *names, key="s1"):
    return [app.session(key)["counts"][name] for name in names]


def active_messages(app, key="s1"):
    """Return the prompts and replies that were not undone."""
    undone = Session.objects.get(key=key).undone
    messages = [event for event in app.of(key, "events") if event["kind"] in ("prompt", "reply")]
    return [event["text"] for event in messages if not any(first <= event["event"] <= last for first, last in undone)]


def sources(app):
    return sorted((session["source"], session["id"]) for session in app.items("/api/sessions", children="true"))


def save(app, log, folder=".pi/agent/sessions/--shop--"):
    return app.write(f"{folder}/2026-02-02T02-40-00-000Z_{log.key}.jsonl", log.entries)


def load(app, *logs):
    for log in logs:
        save(app, log)
    app.ingest()
    return app.session(logs[0].key)


def everything():
    """Return a Pi log that uses most features of the format."""
    parent = PiLog("p1").add("model_change", modelId="large").exchange("go").add("session_info", name="Cart")
    log = parent.fork("s1", parentSession="p1.jsonl")
    log.user("edit").fail("503").tool(call("edit", path="a.py", oldText="a", newText="b"), durationMs=3)
    log.tool(call("todo"), details={"todos": [{"text": "Ship"}]}).fail("too long").add("compaction", summary="S")
    first = log.model("Done.").tip
    log.back_to(parent.tip).add("branch_summary", summary="Tried", usage=USAGE).add("label", label="here")
    log.message("bashExecution", command="ls", output="a.py").user("run").model(call("bash", command="make"))
    return log.back_to(first).user("last").fail("401")
