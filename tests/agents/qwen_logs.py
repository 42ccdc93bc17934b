"""Made-up logs of Qwen Code."""

import json
from datetime import UTC, datetime

KEY = "22222222-0000-4000-8000-000000000001"
FORK = "22222222-0000-4000-8000-000000000002"
CHILD = "explore-call_abcdef"
PROJECT = "projects/-srv-shop"
USAGE = {
    "promptTokenCount": 100,
    "cachedContentTokenCount": 60,
    "candidatesTokenCount": 10,
    "thoughtsTokenCount": 4,
    "totalTokenCount": 110,
}
COUNTS = {"input_token_count": 100, "cached_content_token_count": 60, "output_token_count": 10}
REFUSAL = "[Operation Cancelled] Reason: User did not allow tool call"


def tool(name, arguments, output="", *, error="", decision="auto_accept", **details):
    """Return a call with its response, the user's decision and the details of its result."""
    details = {"status": "error" if error else "success"} | details
    return name, arguments, {"error": error} if error else {"output": output}, decision, details


def shell(command, output="", code=0, **details):
    text = f"Command: {command}\nDirectory: (root)\nOutput: {output or '(empty)'}\nError: (none)\nExit Code: {code}\n"
    text += "Signal: (none)\nProcess Group PGID: 7"
    return tool("run_shell_command", {"command": command}, text, error=text if code else "", **details)


class Chat:
    def __init__(self, key=KEY, now=1_700_000_000):
        self.key = key
        self.now = now
        self.lines = []
        self.last_uuid = None

    def add(self, type, **fields):
        self.now += 1
        ids = {"uuid": f"{self.key[-1]}-{self.now}", "parentUuid": self.last_uuid, "sessionId": self.key}
        time = datetime.fromtimestamp(self.now, UTC).isoformat()
        self.lines.append({**ids, "timestamp": time, "type": type, "cwd": "/srv/shop", "gitBranch": "main", **fields})
        self.last_uuid = ids["uuid"]
        return self

    def system(self, subtype, **payload):
        return self.add("system", subtype=subtype, systemPayload=payload)

    def telemetry(self, name, **event):
        event = {"event.name": f"qwen-code.{name}", "prompt_id": f"{self.key}########0", **event}
        return self.system("ui_telemetry", uiEvent=event)

    def response(self, **event):
        return self.telemetry("api_response", **{"model": "big", "duration_ms": 900, "ttft_ms": 200} | COUNTS | event)

    def user(self, *texts, **fields):
        return self.add("user", message={"role": "user", "parts": [{"text": text} for text in texts]}, **fields)

    def notify(self, fields):
        return self.user(f"<task-notification>\n{fields}\n</task-notification>", subtype="notification")

    def assistant(self, *parts, **fields):
        return self.add("assistant", message={"role": "model", "parts": list(parts)}, **fields)

    def result(self, key, response, **details):
        message = {"role": "user", "parts": [{"functionResponse": {"id": key, "response": response}}]}
        return self.add("tool_result", message=message, toolCallResult={"callId": key, **details})

    def step(self, *calls, say="", usage=USAGE, model="big", keys=None):
        """Add a model call with its tools, whose results come in reverse order."""
        calls = dict(zip(keys or (f"call-{self.now}-{n}" for n in range(len(calls))), calls, strict=True))
        requests = [{"functionCall": {"id": key, "name": call[0], "args": call[1]}} for key, call in calls.items()]
        self.response().assistant({"text": say}, *requests, model=model, usageMetadata=usage)
        for key, (name, _, _, decision, _) in calls.items():
            self.telemetry("tool_call", call_id=key, function_name=name, decision=decision)
        for key, (_, _, response, _, details) in reversed(calls.items()):
            self.result(key, response, **details)
        return self

    def exchange(self, prompt, *calls):
        self.user(prompt)
        if calls:
            self.step(*calls)
        return self.step(say=f"Done: {prompt}")

    def rewind(self, prompt):
        """Go back to before the prompt with this text."""
        line = next(line for line in self.lines if line.get("message", {}).get("parts") == [{"text": prompt}])
        self.last_uuid = line["parentUuid"]
        return self.system("rewind", truncatedCount=2)

    def fork(self, *, names_parent=True):
        fork = Chat(FORK, self.now + 100)
        marks = {"forkedFrom": {"sessionId": self.key}} if names_parent else {}
        fork.lines = [line | {"sessionId": FORK} | marks for line in self.lines]
        fork.last_uuid = self.last_uuid
        return fork

    def save(self, app, home=".qwen", folder="chats"):
        return app.write(f"{home}/{PROJECT}/{folder}/{self.key}.jsonl", self.lines)


class Subagent(Chat):
    def __init__(self, agent_id=CHILD, session=KEY):
        super().__init__(session)
        self.agent_id = agent_id

    def add(self, type, **fields):
        return super().add(type, agentId=self.agent_id, agentName="explore", isSidechain=True, **fields)

    def step(self, *calls, say=""):
        """Add a model call, with a line for each tool call. The results have no details."""
        self.assistant(*[{"text": say}] * bool(say), usageMetadata=USAGE, agentRound=1)
        calls = {f"inner-{self.now}-{number}": call for number, call in enumerate(calls)}
        for key, (name, arguments, *_) in calls.items():
            self.assistant({"functionCall": {"id": key, "name": name, "args": arguments}})
        for key, call in calls.items():
            self.result(key, call[2])
        return self

    def save(self, app, **meta):
        stem = f".qwen/{PROJECT}/subagents/{self.key}/agent-{self.agent_id}"
        if meta:
            app.write(f"{stem}.meta.json", json.dumps(meta))
        return app.write(f"{stem}.jsonl", self.lines)


def everything():
    diff = {"filePath": "/srv/shop/cart.py", "fileDiff": "--- a\n+++ b\n@@ -7,1 +7,1 @@\n-a\n+b\n"}
    edit = tool("edit", {"file_path": "/srv/shop/cart.py"}, "Updated.", decision="accept", resultDisplay=diff)
    todos = tool("todo_write", {"todos": [{"content": "Fix it", "status": "pending"}]})
    log = Chat().user("fix the cart").telemetry("api_error", error_message="503 Busy")
    log.step(shell("pytest", "1 failed in 0.1s", 1), todos).step(edit).step(say="Fixed.")
    log.response(prompt_id="compress-1").system("chat_compression", compressedHistory=[{"parts": [{"text": "So far"}]}])
    log.exchange("a wrong idea").rewind("a wrong idea").system("custom_title", customTitle="Cart")
    return log.exchange("thanks")
