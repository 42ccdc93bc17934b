"""Made-up logs of Copilot CLI."""

from copy import deepcopy
from datetime import UTC, datetime

KEY = "11111111-0000-4000-8000-000000000001"
FORK = "11111111-0000-4000-8000-000000000002"
CHILD = "11111111-0000-4000-8000-000000000003"
START = 1_700_000_000
USAGE = {"inputTokens": 100, "cacheReadTokens": 60, "cacheWriteTokens": 30, "outputTokens": 10, "reasoningTokens": 4}


def tool(name, arguments, output="", **result):
    """Return a call with its result. `decision` adds a request for approval."""
    outcome = {"success": False} if "error" in result else {"success": True, "result": {"content": output}}
    return name, arguments, outcome | result


def bash(command, output="", code=0):
    return tool("bash", {"command": command}, f"{output}\n<shellId: 0 completed with exit code {code}>")


def sql(query, **result):
    return tool("sql", {"query": query}, **result)


class Events:
    def __init__(self, key=KEY, now=START, *, has_usage_records=True):
        self.key = key
        self.now = now
        self.has_usage_records = has_usage_records
        self.marks = {}
        self.lines = []
        context = {"cwd": "/srv/shop", "branch": "main"}
        self.add("session.start", sessionId=key, producer="copilot-agent", selectedModel="big", context=context)

    def add(self, type, **data):
        self.now += 1
        ids = {"id": f"{self.key[-1]}-{self.now}", "parentId": self.lines[-1]["id"] if self.lines else None}
        time = datetime.fromtimestamp(self.now, UTC).isoformat()
        self.lines.append({"type": type, "data": data, **ids, "timestamp": time, **self.marks})
        return self

    def user(self, text, **fields):
        return self.add("user.message", content=text, **fields)

    def request(self, *calls, say=""):
        """Add a model call up to the start of its tools, and return their keys."""
        self.add("assistant.turn_start")
        keys = [f"call-{self.now}-{number}" for number in range(len(calls))]
        requests = [
            {"toolCallId": key, "name": call[0], "arguments": call[1]} for key, call in zip(keys, calls, strict=True)
        ]
        if self.has_usage_records:
            self.add(
                "session.usage_record", usage={"model": "big", **USAGE, "duration": 900, "timeToFirstTokenMs": 200.5}
            )
        self.add("assistant.message", content=say, toolRequests=requests, outputTokens=10)
        for key, (name, arguments, _) in zip(keys, calls, strict=True):
            self.add("tool.execution_start", toolCallId=key, toolName=name, arguments=arguments)
        return keys

    def step(self, *calls, say=""):
        """Add a model call with its tools, whose results come in reverse order."""
        for key, (_, _, result) in reversed(list(zip(self.request(*calls, say=say), calls, strict=True))):
            if "decision" in result:
                self.ask(key).add("permission.completed", requestId=key, result={"kind": result["decision"]})
            self.add("tool.execution_complete", toolCallId=key, **result)
        return self.add("assistant.turn_end")

    def ask(self, key):
        return self.add("permission.requested", requestId=key, permissionRequest={"toolCallId": key})

    def exchange(self, prompt, *calls):
        self.user(prompt)
        if calls:
            self.step(*calls)
        return self.step(say=f"Done: {prompt}")

    def delegate(self, agent_id=CHILD, inside=None):
        """Add a step whose call runs a subagent. `inside` adds more to the subagent's turn."""
        (key,) = self.request(tool("task", {"description": "Look around"}))
        outer, self.marks = self.marks, {"agentId": agent_id}
        self.add("subagent.started", toolCallId=key, agentName="explore").user("look", source=f"agent-{self.key}")
        if inside:
            inside()
        self.step(bash("ls")).step(say="Seen.").add("subagent.completed", toolCallId=key)
        self.marks = outer
        return self.add("tool.execution_complete", toolCallId=key, success=True).add("assistant.turn_end")

    def exit(self, calls):
        """Add the totals of this many model calls."""
        usage = {name: count * calls for name, count in USAGE.items()}
        return self.add("session.shutdown", modelMetrics={"big": {"usage": usage}})

    def rewind(self):
        del self.lines[max(at for at, line in enumerate(self.lines) if line["type"] == "user.message") :]
        return self.add("session.info", infoType="rewind", message="Rewound.")

    def fork(self, *, names_parent=True):
        fork = Events(FORK, self.now + 100, has_usage_records=self.has_usage_records)
        fork.lines += deepcopy(self.lines[1:])
        message = f'Forked from "a ({CHILD})" ({self.key}) as "b" ({FORK}).'
        return fork.add("session.info", infoType="fork", message=message) if names_parent else fork

    def save(self, app, home=".copilot"):
        return app.write(f"{home}/session-state/{self.key}/events.jsonl", self.lines)


def everything():
    edit = tool("edit", {"path": "/srv/shop/cart.py", "old_str": "a", "new_str": "b"}, "Updated.", decision="approved")
    log = Events().add("system.message", content="Be brief.").user("fix the cart")
    log.step(bash("pytest", "1 failed in 0.1s", 1), sql("INSERT INTO todos (id, title) VALUES ('a', 'Fix it')"))
    log.step(edit).step(say="Fixed.").exit(3).add("session.resume")
    log.add(
        "session.compaction_complete", success=True, summaryContent="The cart was fixed.", compactionTokensUsed=USAGE
    )
    return log.exchange("thanks")
