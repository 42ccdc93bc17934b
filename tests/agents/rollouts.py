"""Small Codex logs in each generation."""

import json
from datetime import UTC, datetime
from time import time

from sessions_app.agents.codex.reader import CodexReader
from sessions_app.recorder import Outbox, Recorder

BARE, EARLY, LEGACY, PAGINATED = GENERATIONS = ("bare", "early", "legacy", "paginated")
USAGE = {"input_tokens": 100, "cached_input_tokens": 80, "output_tokens": 10, "reasoning_output_tokens": 4}
PATCH = "*** Begin Patch\n*** Update File: cart.py\n@@\n-old\n+new\n+more\n*** End Patch\n"
CHANGES = {"/shop/cart.py": {"type": "update", "unified_diff": "@@ -1 +1,2 @@\n-old\n+new\n+more\n"}}
PLAN = ("update_plan", {"plan": [{"step": "Fix", "status": "pending"}]}, "Plan updated")
ESCALATED = {"cmd": "rm -r dist", "sandbox_permissions": "require_escalated", "justification": "Clean up?"}
REFUSED = 'exec_command failed: CreateProcess { message: "Rejected(\\"rejected by user\\")" }'
RECENTLY = int(time() - 300) * 1000


def uuid7(ms):
    return f"{ms >> 16:08x}-{ms & 0xFFFF:04x}-7000-8000-000000000000"


def shell_output(text, code=0):
    return f"Chunk ID: 1f\nWall time: 0.1 seconds\nProcess exited with code {code}\nOutput:\n{text}"


def running_output(text=""):
    return f"Chunk ID: 1f\nWall time: 0.3 seconds\nProcess running with session ID 7\nOutput:\n{text}"


def load(app, *logs):
    for log in logs:
        log.save(app)
    app.ingest()
    return app.session(logs[0].key)


def shell(command, text="", code=0):
    output = json.dumps({"output": text, "metadata": {"exit_code": code, "duration_seconds": 0.2}})
    return "shell", {"command": ["bash", "-lc", command]}, output


def endings(calls):
    return [(call["status"], call["exit_code"]) for call in calls]


def script_output(*printed, state="completed", seconds=0.1):
    texts = (f"Script {state}\nWall time {seconds} seconds\nOutput:\n", *printed)
    return [{"type": "input_text", "text": text} for text in texts]


class Rollout:
    """Builds a log. Each line is written 100 ms after the one before."""

    def __init__(self, generation=PAGINATED, *, at=RECENTLY, key=None, ordinal=0, **header):
        self.generation, self.now, self.ordinal = generation, at, ordinal
        self.key, self.lines, self.total, self.turn_id, self.answer = key or uuid7(at), [], 0, None, None
        self.marks_turns = generation in (LEGACY, PAGINATED)
        header = {"id": self.key, "timestamp": self.timestamp(), **header}
        if generation == BARE:
            self.lines.append({**header, "instructions": None})
        else:
            mode = {"history_mode": "paginated"} if generation == PAGINATED else {}
            self.add("session_meta", {"cwd": "/shop", **header, **mode})

    def timestamp(self):
        return datetime.fromtimestamp(self.now / 1000, UTC).isoformat(timespec="milliseconds")

    def add(self, type, payload):
        self.now += 100
        if self.generation != BARE:
            ordinal = {"ordinal": self.ordinal} if self.generation == PAGINATED else {}
            self.lines.append({"timestamp": self.timestamp(), **ordinal, "type": type, "payload": payload})
        elif type == "response_item":
            self.lines.append(payload)
        self.ordinal += 1
        return self

    def item(self, type, **fields):
        return self.add("response_item", {"type": type, **fields})

    def event(self, type, **fields):
        return self.add("event_msg", {"type": type, **fields})

    def done(self, type, **fields):
        return self.event("item_completed", item={"type": type, **fields}, started_at_ms=self.now + 50)

    def message(self, role, *texts):
        content = [{"type": "input_text", "text": text} if isinstance(text, str) else text for text in texts]
        return self.item("message", role=role, content=content)

    def start(self):
        self.turn_id, self.answer = uuid7(self.now), None
        return self.event("task_started", turn_id=self.turn_id, model_context_window=9000) if self.marks_turns else self

    def typed(self, text, *before):
        self.message("user", *before, text)
        if self.generation == PAGINATED:
            return self.done("UserMessage", content=[{"type": "text", "text": text}])
        return self.event("user_message", message=text)

    def turn(self, text, model="gpt-test", **context):
        self.context = {"model": model, **context}
        self.start()
        return (self.add("turn_context", self.context) if self.marks_turns else self).typed(text)

    def tokens(self, usage=USAGE):
        self.total += usage["input_tokens"]
        if self.generation == PAGINATED:
            self.add("token_usage_record", {"response_id": f"resp_{self.now}", "usage": usage})
        return self.count(usage).count(usage)

    def count(self, last=USAGE):
        return self.event(
            "token_count", info={"total_token_usage": {"input_tokens": self.total}, "last_token_usage": last}
        )

    def call(self, key, name, arguments):
        if isinstance(arguments, str):
            return self.item("custom_tool_call", call_id=key, name=name, input=arguments)
        return self.item("function_call", call_id=key, name=name, arguments=json.dumps(arguments))

    def output(self, key, output):
        return self.item("function_call_output", call_id=key, output=output)

    def ran(self, key, command, code=0, status=None):
        status = status or ("failed" if code else "completed")
        fields = {"command": ["/bin/bash", "-lc", command], "exit_code": code, "aggregated_output": "ran"}
        return self.done("CommandExecution", id=key, status=status, **fields)

    def step(self, *calls, say="", think=""):
        """Each call is (name, arguments, output)."""
        keyed = {f"call_{self.ordinal}_{number}": call for number, call in enumerate(calls)}
        if self.generation == BARE:
            self.lines.append({"record_type": "state"})
        elif self.generation == EARLY:
            self.add("turn_context", self.context).event("token_count", info=None).tokens()
        if think:
            self.item("reasoning", summary=[{"type": "summary_text", "text": think}], encrypted_content="gAAAAsecret")
        if say:
            self.answer = say
            self.message("assistant", say)
        for key, (name, arguments, output) in keyed.items():
            self.call(key, name, arguments)
            if not self.marks_turns:
                self.output(key, output)
        if self.marks_turns:
            self.tokens()
            for key, (_, _, output) in keyed.items():
                self.output(key, output)
        return self

    def end(self, **fields):
        fields = {"turn_id": self.turn_id, "last_agent_message": self.answer, **fields}
        return self.event("task_complete", **fields) if self.marks_turns else self

    def exchange(self, text, *calls):
        self.turn(text)
        return (self.step(*calls) if calls else self).step(say=f"Did: {text}").end()

    def undo(self, ordinal, base=None):
        """Return the new file that an undo starts in a paginated log."""
        base = {"thread_id": base or self.key, "end_ordinal_exclusive": ordinal}
        return Rollout(at=self.now, key=self.key, ordinal=ordinal, history_base=base)

    def replay(self, parent):
        for line in parent.lines:
            self.add(line["type"], line["payload"])
        self.total = parent.total
        return self

    def save(self, app, folder=".codex/sessions/2027/01/02", undo=""):
        return app.write(f"{folder}/rollout-2027-01-02T03-04-05-{self.key}{undo and '_'}{undo}.jsonl", self.lines)


def recorded(log):
    """Return the recorder after it has read the log, without using a store."""
    out = Recorder()
    out.outbox = Outbox(lambda name: None)
    reader = CodexReader(out, {})
    for line in log.lines:
        reader.feed(line)
    reader.finish()
    return out


def records(log, kind):
    return [record for record in recorded(log).outbox.records.values() if isinstance(record, kind)]


def commands(log):
    """Return each shell command with its output, its exit code and whether it still runs."""
    latest = {output.call.id: output for output in recorded(log).outbox.outputs if output.call.kind == "shell"}
    return [(last.call.subject, last.text.strip(), last.exit_code, last.running) for last in latest.values()]


def eventful(generation):
    """Return a log that uses most of the format."""
    parent = Rollout(generation).exchange("first")
    log = Rollout(generation, at=parent.now, forked_from_id=parent.key)
    if generation == LEGACY:
        log.replay(parent)
    running = "Wall time: 0.3 seconds\nProcess running with session ID 7\nOutput:\n"
    log.message("user", "<environment_context></environment_context>").turn("go")
    log.step(PLAN, ("exec_command", ESCALATED, running), ("apply_patch", PATCH, shell("")[2]), think="So.", say="Wait.")
    log.step(say="Started.").end(duration_ms=1800, time_to_first_token_ms=500)
    log.turn("more").step(("write_stdin", {"session_id": 7}, shell_output("", 1)), ("exec", "f()", script_output()))
    log.ran("exec-1", "make", 1).tokens().add("compacted", {"message": "So far"}).step(say="Done.").end()
    return log.event("thread_rolled_back", num_turns=1).turn("last").call("c", "exec_command", ESCALATED)
