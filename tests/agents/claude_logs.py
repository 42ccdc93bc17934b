"""Small Claude Code logs."""

import base64
import json
from datetime import UTC, datetime

from sessions_app.agents.claude.reader import ClaudeReader
from sessions_app.lib.compression import unpack_text
from sessions_app.models import Event, Turn
from sessions_app.recorder import Outbox, Recorder

START = 1_800_000_000_000
USAGE = {"input_tokens": 10, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 5, "output_tokens": 50}
TYPED = {"origin": {"kind": "human"}, "promptSource": "typed"}
PROJECT = ".claude/projects/-srv-shop"


def iso(time):
    return datetime.fromtimestamp(time / 1000, UTC).isoformat(timespec="milliseconds")


def text(words):
    return {"type": "text", "text": words}


INTERRUPTED = [text("[Request interrupted by user]")]
PICTURE = {"type": "image", "source": {"media_type": "image/png", "data": base64.b64encode(b"pixels").decode()}}
NOTIFICATION = "<task-notification>\n<task-id>a1</task-id>\n<result>It is <b>fine</b>.</result>\n</task-notification>"


def statuses(app):
    return [(call["status"], call["exit_code"]) for call in app.of("s1", "tools")]


def turns():
    return list(Turn.objects.order_by("pk").values_list("status", flat=True))


def labelled(kind):
    return [(event.label, unpack_text(event.body)) for event in Event.objects.filter(kind=kind).order_by("pk")]


def notification(task, summary, status="completed"):
    parts = f"<task-id>{task}</task-id>\n<status>{status}</status>\n<summary>{summary}</summary>"
    return f"<task-notification>\n{parts}\n</task-notification>"


class ClaudeLog:
    """Builds a log. Each record comes a second after the last, unless `after` says otherwise."""

    def __init__(self, key="s1", *, old=False, agent=None):
        self.key, self.old, self.agent = key, old, agent
        self.records, self.leaf, self.time = [], None, START

    def line(self, type, **fields):
        self.records.append({"type": type, "sessionId": self.key, **fields})
        return self

    def add(self, type, after=1000, **fields):
        self.time += after
        uuid = f"{self.agent or self.key}-{len(self.records)}"
        common = {"uuid": uuid, "parentUuid": self.leaf, "timestamp": iso(self.time), "cwd": "/srv/shop"}
        common |= {"version": "2.0.34" if self.old else "2.1.358", "isSidechain": bool(self.agent)}
        self.leaf = uuid
        return self.line(type, **common | ({"agentId": self.agent} if self.agent else {}) | fields)

    def user(self, content, **fields):
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def prompt(self, content, **fields):
        return self.user(content, **({} if self.old or self.agent else TYPED), **fields)

    def block(self, block, id=None, stop="end_turn", usage=USAGE, model="opus", **fields):
        id = id or f"msg-{self.agent or self.key}-{len(self.records)}"
        message = {"id": id, "model": model, "content": [block], "stop_reason": None if self.old else stop}
        return self.add(
            "assistant", message=message | {"usage": usage}, **({} if self.old else {"apiBlockIndex": 0}), **fields
        )

    def say(self, words, **options):
        return self.block(text(words), **options)

    def call(self, name, given, key="t1", **options):
        return self.block({"type": "tool_use", "id": key, "name": name, "input": given}, stop="tool_use", **options)

    def result(self, content="", key="t1", error=False, **fields):
        block = {"type": "tool_result", "tool_use_id": key, "content": content}
        return self.user([block | ({"is_error": True} if error else {})], **fields)

    def bash(self, command="make", output="", **fields):
        return self.call("Bash", {"command": command}).result(output, **fields)

    def background(self, command="make", task="b1", key="bg"):
        started = f"Command running in background with ID: {task}. Output is being written to: /t/tasks/{task}.output"
        self.call("Bash", {"command": command, "run_in_background": True}, key)
        return self.result(started, key, toolUseResult={"backgroundTaskId": task})

    def queue(self, operation, **fields):
        return self.line("queue-operation", operation=operation, timestamp=iso(self.time + 1), **fields)

    def attach(self, type, **fields):
        return self.add("attachment", attachment={"type": type, **fields})

    def progress(self, key, **data):
        return self.line("progress", parentToolUseID=key, timestamp=iso(self.time), data=data)

    def write_last_early(self, lines=1):
        self.records.insert(-lines, self.records.pop())
        return self

    def system(self, subtype, **fields):
        return self.add("system", subtype=subtype, **fields)

    def end(self):
        return self if self.old else self.system("turn_duration")

    def exchange(self, prompt, reply="Done.", **fields):
        return self.prompt(prompt, **fields).say(reply).end()

    def compact(self, summary="So far."):
        self.system("compact_boundary", parentUuid=None, compactMetadata={"preTokens": 900})
        return self.user(summary, isCompactSummary=True)

    def fork(self, key, mark=None, start=0, **fields):
        """Return a fork with copies of this log's records. `mark` is the field that names the parent, if any."""
        child = ClaudeLog(key, old=self.old)
        child.leaf, child.time = self.leaf, self.time + 60_000
        for record in self.records[start:]:
            copy = {**record, "sessionId": key, **fields}
            if mark == "forkedFrom":
                copy[mark] = {"sessionId": self.key, "messageUuid": record.get("uuid")}
            elif mark and record["type"] == "assistant":
                copy.setdefault(mark, self.key)
            child.records.append(copy)
        return child

    def read(self):
        """Return the recorder after it has read all records, to check what the store does not keep."""
        out = Recorder()
        out.outbox = Outbox(lambda name: None)
        reader = ClaudeReader(out, {})
        for record in self.records:
            reader.feed(record)
        reader.finish()
        return out

    def path(self, home):
        if not self.agent:
            return home / PROJECT / f"{self.key}.jsonl"
        return home / PROJECT / ("" if self.old else f"{self.key}/subagents") / f"agent-{self.agent}.jsonl"

    def save(self, home):
        path = self.path(home)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in self.records), "utf-8")
        return path


def spill(app, log, name="out.txt", content="early\nzucchini"):
    """Add a command whose output is saved in a file of its own."""
    app.write(f"{PROJECT}/s1/tool-results/{name}", content)
    where = f"C:\\Users\\x\\.claude\\projects\\p\\s1\\tool-results\\{name}"
    return log.bash(output=f"<persisted-output>\nOutput too large. Full output saved to: {where}\n\nPreview:\nearly")


def everything(app):
    """Return a log that uses most of the format."""
    log = ClaudeLog("p").exchange("inherited").fork("s1", "requestSessionId").line("ai-title", aiTitle="All")
    log.prompt([text("look"), PICTURE]).line("api-request", timestamp=iso(log.time + 10))
    log.say("First,", id="m", stop=None).call("TaskCreate", {"subject": "Fix"}, id="m").result()
    log.line("call-started", toolUseId="t1", timestamp=iso(log.time + 1500))
    log.bash(permissionDecision={"decision": "accept", "source": "user_temporary"})
    spill(app, log).say("Done.").compact()
    log.records += log.records[5:8]
    log.prompt("more").background().queue("enqueue", content="faster").call("Read", {}, "t2").result(key="t2")
    log.write_last_early().queue("remove").system("api_error", error={"status": 529}, retryInMs=5)
    log.attach("hook_blocking_error", hookName="Fmt", blockingError={"blockingError": "No."})
    log.call("Task", {"prompt": "Look"}, "t3").user("Look", isSidechain=True)
    log.progress("t3", agentId="a9", message=ClaudeLog(agent="a9").call("Bash", {"command": "ls"}, "n1").records[0])
    log.result(key="t3").call("TaskOutput", {"task_id": "b1"}).result("<status>running</status><output>a</output>")
    log.block({"type": "server_tool_use", "id": "v", "name": "advisor"}, id="n")
    log.block({"type": "advisor_tool_result", "tool_use_id": "v", "content": {"text": "Go on."}}, id="n").end()
    log.user(notification("b1", 'Background command "make" failed with exit code 2', "failed")).say("Oh.").end()
    place = log.leaf
    log.prompt("stop").user(INTERRUPTED).exchange("instead", parentUuid=place)
    return log.user(NOTIFICATION).say("Reported.")
