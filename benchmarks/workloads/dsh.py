"""DSH logs in format 0 or 4, with one zstd frame for each 200 ms of streaming."""

import itertools
import random
import re
from collections import Counter
from pathlib import Path
from typing import Any

import orjson
import pyzstd

from benchmarks.workloads.material import EPOCH_MS, PROJECTS, Json, prose, tool_use, uid

FRAME_MS = 200
TOKEN = re.compile(r"[\u4e00-\u9fff]{1,2}| ?[A-Za-z]{1,6}|\s+|.", re.S)
ZSTD: dict[int, int] = {pyzstd.CParameter.compressionLevel: 3, pyzstd.CParameter.checksumFlag: 1}


class Log:
    """One session's storage records, grouped into frames as the harness flushes them."""

    def __init__(self, rng: random.Random, start: int) -> None:
        self.rng, self.now, self.seq = rng, start, 0
        self.frames: list[list[Json]] = []
        self.flush_at = 0

    def uid(self) -> str:
        return uid(self.rng)

    def put(self, record: Json) -> None:
        if self.now >= self.flush_at:
            self.frames.append([])
            self.flush_at = self.now + FRAME_MS
        self.frames[-1].append(record)

    def event(self, kind: str, data: Json, wait: int = 1, **envelope: Any) -> int:
        self.now += wait
        self.put({"type": kind, "seq": self.seq, "time": self.now, "data": data, **envelope})
        self.seq += 1
        return self.seq - 1

    def stream(self, at: Json, index: int, block: Json) -> None:
        """Stream one block as packed rows of at least three deltas."""
        kind = block["type"]
        start = {"type": "block-start", "index": index, "blockType": kind}
        self.event("assistant/chunk", {**at, "chunk": start})
        pieces = TOKEN.findall(block.get("text") or block["arguments"])
        while pieces:
            take = self.rng.randint(10, 18)
            take = len(pieces) if len(pieces) - take < 3 else take
            run, pieces = pieces[:take], pieces[take:]
            gaps = self.rng.choices((0, 0, 1, 22, 26, 31, 48), k=len(run) - 1)
            body = {"id": block["id"], "name": block["name"], "args": run} if "id" in block else {"texts": run}
            self.now = max(self.now + 20, self.flush_at)
            data = {**at, "index": index, "dt": gaps, **body}
            self.put({"type": f"{kind}-chunks", "seq0": self.seq, "time0": self.now, "data": data})
            self.seq += len(run)
            self.now += sum(gaps)


def play_step(log: Log, at: Json, last: bool, chinese: bool, needle: str, totals: Counter[str]) -> None:
    rng = log.rng
    thought = prose(rng, int(rng.lognormvariate(2.55, 0.9)), chinese)
    blocks: list[Json] = [{"type": "reasoning", "text": f"{thought} {needle}".strip()}]
    if last or rng.random() < 0.5:
        blocks.append({"type": "text", "text": prose(rng, 8 if last else 2, chinese)})
    uses = {f"call_{log.uid()[:18]}": tool_use(rng) for _ in range(0 if last else rng.choice((1, 1, 1, 2, 2)))}
    for call, (name, arguments, _, _) in uses.items():
        blocks.append({"type": "tool-call", "id": call, "name": name, "arguments": orjson.dumps(arguments).decode()})

    first = log.seq
    log.now += rng.randint(400, 2500)
    for index, block in enumerate(blocks):
        log.stream(at, index, block)
    usage = {
        "inputTokens": rng.randint(40, 4000),
        "outputTokens": log.seq - first,
        "cacheReadTokens": 64 * rng.randint(80, 2000),
        "reasoningTokens": min(log.seq - first, len(thought) // 5),
    }
    ends = [{"type": "block-end", "index": index, "block": block} for index, block in enumerate(blocks)]
    finish = {"type": "finish", "reason": {"kind": "stop" if last else "tool-calls"}}
    for chunk in (*ends, {"type": "usage", "usage": usage}, finish):
        log.event("assistant/chunk", {**at, "chunk": chunk}, 0)
    source = {"kind": "model", "provider": "deepseek-official", "model": "deepseek-v4-flash"}
    message = {"role": "assistant", "content": blocks, "source": source, "id": log.uid()}
    data = {**at, "message": message, "usage": usage}
    log.event("assistant/message", data, sourceEventSeqs=list(range(first, log.seq)), surfaceOp="append")
    totals.update(steps=1, input=usage["inputTokens"], output=usage["outputTokens"])
    totals.update(cache_read=usage["cacheReadTokens"], reasoning=usage["reasoningTokens"])

    for block in (b for b in blocks if b["type"] == "tool-call"):
        call, (name, arguments, output, failed) = block["id"], uses[block["id"]]
        called = log.event("tool/call", {**at, "callId": call, "name": name, "arguments": block["arguments"]})
        if name in ("bash", "edit") and rng.random() < 0.47:
            approval = log.uid()
            log.event(
                "approval/asked", {"id": approval, "toolName": name, "callId": call, "reason": "needs write access"}
            )
            log.event("approval/decided", {"id": approval, "outcome": "allowed-once"}, rng.randint(900, 40_000))
            totals.update(approvals=1)
        content = [{"type": "text", "text": output}]
        result = {"type": "tool-result", "toolCallId": call, "content": content, "isError": False}
        message = {"source": {"kind": "tool", "callId": call}, "content": [result], "role": "user", "id": log.uid()}
        wait = rng.randint(800, 20_000) if name == "bash" else rng.randint(3, 90)
        data = {**at, "message": message}
        if name == "read":
            rows = [{"number": int(n), "text": s} for n, _, s in (row.partition(": ") for row in output.split("\n"))]
            data["meta"] = {"path": arguments["file_path"], "offset": arguments["offset"], "lines": rows}
        log.event("tool/result", data, wait, sourceEventSeqs=[called], surfaceOp="append")
        totals.update(tool_calls=1, failed_tool_calls=int(failed))


def play_session(log: Log, steps: int, needle: str, totals: Counter[str]) -> None:
    rng = log.rng
    chinese = rng.random() < 0.5
    route = {"provider": "deepseek-official", "model": "deepseek-v4-flash"}
    for turn in itertools.count(1):
        length = min(steps, rng.randint(3, 34))
        steps -= length
        log.event("turn/start", {"turn": turn}, rng.randint(5_000, 900_000) if turn > 1 else 1)
        for step in range(1, length + 1):
            at = {"turn": turn, "step": step}
            log.event("step/start", at)
            if step == 1:
                prompt = prose(rng, 2, chinese)
                content = [{"type": "text", "text": prompt}]
                data = {"content": content, "source": {"kind": "user"}, "role": "user", "id": log.uid()}
                said = log.event("user/message", data, surfaceOp="append")
                if turn == 1:
                    log.event(
                        "session/title", {"title": prompt[:40], "messageSeqs": [said], "source": {"kind": "fallback"}}
                    )
                    header = {"config": route, "system": prose(random.Random(0), 300, False)}
                    log.event("request/header", {"header": header, "reason": "initial"})
                    log.event("request/context", {**route, "contextWindow": 1_000_000})
            last = step == length
            play_step(log, at, last, chinese, needle if last and not steps else "", totals)
            if step % 16 == 2:
                states = ("completed", "in_progress", "pending")
                log.event("todo/write", {"todos": [{"content": prose(rng, 1, chinese), "status": s} for s in states]})
            log.event("step/end", at)
        log.event("turn/end", {"turn": turn, "reason": {"kind": "completed"}})
        totals.update(turns=1)
        if not steps:
            return


def as_v4(frames: list[list[Json]]) -> list[list[Json]]:
    """Move each stream into its message, flatten tool results, and renumber."""
    out: list[list[Json]] = []
    stream: list[Json] = []
    seqs: dict[int, int] = {}
    for frame in frames:
        kept = []
        for record in frame:
            kind, data = record["type"], record["data"]
            if kind == "assistant/chunk":
                stream.append({"type": "chunk", "time": record["time"], "chunk": data["chunk"]})
                continue
            if "seq0" in record:
                run = {key: value for key, value in data.items() if key not in ("turn", "step")}
                stream.append({"type": kind, "time0": record["time0"], **run})
                continue
            if kind == "assistant/message":
                data["stream"], stream = stream, []
                del record["sourceEventSeqs"]
            elif kind == "tool/result":
                result = data["message"]["content"][0]
                data["message"].update(
                    role="tool", **{key: result[key] for key in ("toolCallId", "content", "isError")}
                )
                record["sourceEventSeqs"] = [seqs[seq] for seq in record["sourceEventSeqs"]]
            elif kind == "session/title":
                data["messageSeqs"] = [seqs[seq] for seq in data["messageSeqs"]]
            elif kind == "request/header":
                del data["header"]["system"]
            record["seq"] = seqs.setdefault(record["seq"], len(seqs))
            kept.append(record)
        if kept:
            out.append(kept)
    return out


def write(home: Path, rng: random.Random, steps: int, needle: str, version: int) -> tuple[str, Path, Counter[str]]:
    log, totals = Log(rng, EPOCH_MS + rng.randrange(30 * 86_400_000)), Counter[str]()
    key, cwd = f"session-{log.uid()}", f"/home/dev/{rng.choice(PROJECTS)}"
    header = {"type": "session", "version": version, "id": key, "createdAt": log.now, "cwd": cwd, "delegationDepth": 0}
    play_session(log, steps, needle, totals)
    name = "session.jsonl.zstd"
    if version == 4:
        header["isSeeded"] = False
        log.frames, name = as_v4(log.frames), "session.v4.jsonl.zstd"
    path = home / ".dsh/sessions" / f"-{cwd.replace('/', '-')}--" / key / name
    path.parent.mkdir(parents=True)
    compressor = pyzstd.ZstdCompressor(ZSTD)
    with path.open("wb") as file:
        for frame in ([header], *log.frames):
            text = b"".join(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in frame)
            file.write(compressor.compress(text) + compressor.flush())
            totals.update(lines=len(frame), bytes=len(text))
    return key, path, totals
