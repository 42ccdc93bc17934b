"""Build DSH logs, in any format version, by calling a method for each thing that happens."""

import json
import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Self

from sessions_app.lib.compression import compress_with_checksum
from sessions_app.transcript import Json

STREAM_TOKEN = re.compile(r"[^\x00-\x7f]{1,2}| ?[A-Za-z]{1,7}|\s+|.", re.DOTALL)
FRAME_MS = 200
MODEL = "deepseek-v4-flash"


@dataclass
class Call:
    """A tool call, and what happens when it runs."""

    name: str
    arguments: Json
    output: str | None = ""  # None if the log has no result for the call
    ms: int = 40
    error: bool = False
    approval: str | None = None  # DSH's word for the outcome, or "pending"
    wait_ms: int = 4000
    reason: str = "needs access outside the workspace"
    meta: Json | None = None
    during: list[tuple[str, Json]] = field(default_factory=list)  # events between the call and its result


def bash(command: str, output: str | None = "", exit_code: int = 0, **more: Any) -> Call:
    return Call("bash", {"command": command}, f"{output}\n[exit code: {exit_code}]" if exit_code else output, **more)


def read(path: str, content: str = "", **more: Any) -> Call:
    return Call("read", {"file_path": path}, content, **more)


def edit(path: str, old: str, new: str, output: str = "", **more: Any) -> Call:
    arguments = {"file_path": path, "old_string": old, "new_string": new}
    return Call("edit", arguments, output or f"The file {path} has been updated.", **more)


def write(path: str, content: str, **more: Any) -> Call:
    return Call("write", {"file_path": path, "content": content}, f"Created {path}.", **more)


def plan(*items: tuple[str, str]) -> Call:
    todos = [{"content": content, "status": status} for content, status in items]
    return Call("todo_write", {"todos": todos}, "Todos updated.", during=[("todo/write", {"todos": todos})])


def plan_after(done: int, tasks: Sequence[str]) -> Call:
    """Return a todo call in which the first `done` tasks are completed and the next is in progress."""
    statuses = ["completed"] * done + ["in_progress"] + ["pending"] * len(tasks)
    return plan(*zip(tasks, statuses, strict=False))


class DshLog:
    """One DSH session. Most methods add records and return the log, so calls can be chained."""

    def __init__(
        self,
        key: str = "s1",
        *,
        version: int = 4,
        cwd: str = "/home/dev/shop",
        at: int = 1_790_000_000_000,
        **header: Any,
    ) -> None:
        self.key = key
        self.version = version
        self.cwd = cwd
        self.now = at
        self.records: list[Json] = [
            {"type": "session", "version": version, "id": key, "createdAt": at, "cwd": cwd, **header}
        ]
        self.random = random.Random(key)
        self.seq = 0
        self.turns = 0
        self.steps = 0  # in the current turn
        self.context = 0  # the tokens in the model's context
        self.model = MODEL
        self.window = 128_000
        self.first_token_ms = (500, 1500)  # the shortest and the longest wait for the model
        self.pending_prompts: list[str] = []  # DSH logs a turn's prompts inside its first step
        self.in_step = False

    @property
    def place(self) -> Json:
        """The current turn and step numbers, as DSH writes them in an event."""
        return {"turn": self.turns, "step": self.steps}

    def wait(self, ms: int) -> Self:
        self.now += ms
        return self

    def event(self, type: str, data: Json | None = None, **envelope: Any) -> Self:
        self.now += 1
        self.records.append({"type": type, "seq": self.seq, "time": self.now, "data": data or {}, **envelope})
        self.seq += 1
        return self

    def message(self, content: str | list[Json], kind: str = "user") -> Self:
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        data = {"id": f"m{self.seq}", "role": "user", "source": {"kind": kind}, "content": blocks}
        return self.event("user/message", data, surfaceOp="append")

    def title(self, title: str) -> Self:
        return self.event("session/title", {"title": title, "source": {"kind": "provider"}})

    def turn(self, *prompts: str) -> Self:
        """Start a turn."""
        self.turns += 1
        self.steps = 0
        self.pending_prompts = list(prompts)
        return self.event("turn/start", {"turn": self.turns})

    def end(self, kind: str = "completed", **reason: Any) -> Self:
        """End the turn."""
        return self.end_step().event("turn/end", {"turn": self.turns, "reason": {"kind": kind, **reason}})

    def exchange(self, prompt: str, *calls: Call, answer: str = "Done.") -> Self:
        """Add a whole turn, with one step for each call, and an answer."""
        self.turn(prompt)
        for call in calls:
            self.step(call)
        return self.step(say=answer).end()

    def begin_step(self) -> Self:
        if not self.in_step:
            self.in_step = True
            self.steps += 1
            self.event("step/start", self.place)
            while self.pending_prompts:
                self.message(self.pending_prompts.pop(0))
            if self.steps == 1:
                self.event("request/context", {"model": self.model, "contextWindow": self.window})
        return self

    def end_step(self) -> Self:
        if self.in_step:
            self.in_step = False
            self.event("step/end", self.place)
        return self

    def step(self, *calls: Call, think: str = "", say: str = "", usage: Json | None = None) -> Self:
        """Add one model call and run its tools in parallel. The step stays open if a call has no result."""
        self.begin_step().wait(self.random.randint(*self.first_token_ms))
        calls_by_key = {f"call_{self.seq}_{number}": call for number, call in enumerate(calls)}
        blocks: list[Json] = [
            {"type": kind, "text": text} for kind, text in (("reasoning", think), ("text", say)) if text
        ]
        call_blocks = [
            {"type": "tool-call", "id": key, "name": call.name, "arguments": json.dumps(call.arguments)}
            for key, call in calls_by_key.items()
        ]
        blocks += call_blocks
        usage = usage or self._make_usage(blocks, think, calls)
        stream = self._make_stream(
            blocks, [{"type": "usage", "usage": usage}, {"type": "finish", "reason": {"kind": "stop"}}]
        )
        message = {"role": "assistant", "content": blocks, "source": {"kind": "model", "model": self.model}}
        self.event(
            "assistant/message", {**self.place, "message": message, "usage": usage, **stream}, surfaceOp="append"
        )
        for block in call_blocks:
            call_fields = {"callId": block["id"], "name": block["name"], "arguments": block["arguments"]}
            self.event("tool/call", {**self.place, **call_fields})
        return self._run_calls(calls_by_key)

    def _run_calls(self, calls: dict[str, Call]) -> Self:
        started_at = self.now
        for key, call in calls.items():
            if call.approval:
                self.event("approval/asked", {"id": key, "toolName": call.name, "callId": key, "reason": call.reason})
                if call.approval == "pending":
                    return self
                started_at = (
                    self.wait(call.wait_ms).event("approval/decided", {"id": key, "outcome": call.approval}).now
                )
            for type, data in call.during:
                self.event(type, data)
            if call.output is None:
                return self
            self.now = max(self.now, started_at + call.ms)
            error = call.error or call.approval in ("rejected", "cancelled")
            self.result(key, call.output, error=error, meta=call.meta)
        return self.end_step()

    def result(self, key: str, output: str, *, error: bool = False, meta: Json | None = None, **envelope: Any) -> Self:
        body: Json = {"toolCallId": key, "content": [{"type": "text", "text": output}], "isError": error}
        message = body if self.version >= 4 else {"content": [{"type": "tool-result", **body}]}
        data = {**self.place, "message": {**message, "source": {"kind": "tool", "callId": key}}}
        return self.event("tool/result", {**data, "meta": meta} if meta else data, **envelope)

    def retry(self, message: str, delay_ms: int, *, said: str = "", usage: Json | None = None) -> Self:
        """Add a failed model call and the wait after it. The next `step` is the attempt that succeeds."""
        failure = {"message": message, "code": "RATE_LIMIT", "status": 429}
        ending: list[Json] = [{"type": "usage", "usage": usage}] if usage else []
        ending.append({"type": "finish", "reason": {"kind": "error", "failure": failure}})
        self.begin_step().wait(300)
        blocks = [{"type": "text", "text": said}] if said else []
        if stream := self._make_stream(blocks, ending):
            self.event("assistant/attempt", {**self.place, **stream})
        self.event("llm/retry", {**self.place, "delayMs": delay_ms, "failure": failure})
        return self.wait(delay_ms).event("llm/retry-started", self.place)

    def compact(self, summary: str) -> Self:
        replaced = [
            record["seq"] for record in self.records if "surfaceOp" in record or record["type"] == "tool/result"
        ]
        usage = {"inputTokens": 400, "cacheReadTokens": self.context, "outputTokens": len(summary) // 3}
        data = {"summary": [{"type": "text", "text": summary}], "usage": usage, "model": self.model}
        self.event("compaction/start").wait(4000)
        self.event("compaction/summary", {**data, "shadowedSeqs": replaced, "shadowedTokenCount": self.context})
        self.context = min(self.context, 8000)
        return self.message(summary, "compact-checkpoint").event("compaction/end")

    def fork(self, key: str, **header: Any) -> "DshLog":
        seed = {"seedLength": self.seq} if self.version < 2 else {"isSeeded": True}
        child = DshLog(key, version=self.version, cwd=self.cwd, at=self.now, parentSession=self.key, **seed, **header)
        child.records += self.records[1:]
        child.seq = self.seq
        child.turns = self.turns
        child.steps = self.steps
        child.context = self.context
        child.in_step = self.in_step
        return child.event("session/end-seed", {"inherited": True} if self.version >= 2 else {})

    def subagent(self, key: str, label: str) -> "DshLog":
        child = DshLog(key, version=self.version, cwd=self.cwd, at=self.now, parentSession=self.key, origin="subagent")
        return child.event("subagent/descriptor", {"label": label, "provider": "spawn"})

    def _make_usage(self, blocks: list[Json], think: str, calls: Iterable[Call]) -> Json:
        """Make up the token counts of a model call, and add them to the context size."""
        uncached = self.random.randint(300, 2400) if self.context else 7200
        output = len(json.dumps(blocks, ensure_ascii=False)) // 3
        usage = {"inputTokens": uncached, "cacheReadTokens": self.context, "outputTokens": output}
        self.context += uncached + output + sum(len(call.output or "") for call in calls) // 3
        return {**usage, "reasoningTokens": len(think) // 3}

    def _make_stream(self, blocks: list[Json], ending: list[Json]) -> Json:
        """Return the `stream` field of a message. Before format 2, add the chunks as records and return no field."""
        items: list[Json] = []
        for index, block in enumerate(blocks):
            tokens = iter(STREAM_TOKEN.findall(block.get("text") or block["arguments"]))
            while batch := list(islice(tokens, self.random.randint(8, 16))):
                gaps = self.random.choices((0, 1, 14, 22, 31, 60), k=len(batch) - 1)
                body = {"id": block["id"], "name": block["name"], "args": batch} if "id" in block else {"texts": batch}
                head = {"type": f"{block['type']}-chunks", "time0": self.now}
                data = {"index": index, "dt": gaps, **body}
                items.append({**head, **data})
                if self.version < 2:
                    self.records.append({**head, "seq0": self.seq, "data": {**self.place, **data}})
                    self.seq += len(batch)
                self.now += sum(gaps) + 20
        for chunk in ending:
            items.append({"type": "chunk", "time": self.now, "chunk": chunk})
            if self.version < 2:
                self.event("assistant/chunk", {**self.place, "chunk": chunk})
        return {"stream": items} if self.version >= 2 else {}

    def lines(self) -> list[bytes]:
        # Like JavaScript, write half of a surrogate pair as an escape.
        texts = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) for record in self.records)
        return [f"{text}\n".encode("utf-8", "backslashreplace") for text in texts]

    def frames(self) -> list[bytes]:
        """Return the zstd frames as DSH writes them: one for the header, then one for each 200 ms."""
        groups: list[list[bytes]] = []
        next_frame_at = 0
        for record, line in zip(self.records, self.lines(), strict=True):
            time = record.get("time") or record.get("time0") or 0
            if time >= next_frame_at:
                groups.append([])
                next_frame_at = time + FRAME_MS
            groups[-1].append(line)
        return [compress_with_checksum(b"".join(group)) for group in groups]

    def path(self, home: Path, *, compressed: bool = True) -> Path:
        version = f".v{self.version}" if self.version else ""
        suffix = ".jsonl.zstd" if compressed else ".jsonl"
        project = re.sub(r"[^A-Za-z0-9._]+", "-", self.cwd)
        return home / ".dsh/sessions" / f"-{project}--" / self.key / f"session{version}{suffix}"

    def save(self, home: Path, *, compressed: bool = True) -> Path:
        path = self.path(home, compressed=compressed)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(self.frames() if compressed else self.lines()))
        return path
