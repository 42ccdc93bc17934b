"""DSH logs in format 0 or 4, with one zstd frame for each 200 ms of streaming."""

import itertools
import random
import re
from collections import Counter
from pathlib import Path
from typing import Any

import orjson
import pyzstd

from benchmarks.workloads.material import EPOCH_MS, PROJECTS, Json, random_prose, random_tool_call, random_uuid

FRAME_MS = 200
TOKEN = re.compile(r"[\u4e00-\u9fff]{1,2}| ?[A-Za-z]{1,6}|\s+|.", re.S)
ZSTD: dict[int, int] = {pyzstd.CParameter.compressionLevel: 3, pyzstd.CParameter.checksumFlag: 1}


class Log:
    """One session's storage records, grouped into frames as DSH writes them."""

    def __init__(self, rng: random.Random, start: int) -> None:
        self.rng = rng
        self.now = start
        self.seq = 0
        self.frames: list[list[Json]] = []
        self.next_frame_at = 0

    def random_uuid(self) -> str:
        return random_uuid(self.rng)

    def add_record(self, record: Json) -> None:
        if self.now >= self.next_frame_at:
            self.frames.append([])
            self.next_frame_at = self.now + FRAME_MS
        self.frames[-1].append(record)

    def event(self, kind: str, data: Json, wait: int = 1, **envelope: Any) -> int:
        """Add an event after `wait` milliseconds, and return its sequence number."""
        self.now += wait
        self.add_record({"type": kind, "seq": self.seq, "time": self.now, "data": data, **envelope})
        self.seq += 1
        return self.seq - 1

    def stream(self, position: Json, index: int, block: Json) -> None:
        """Stream one block as packed rows of at least three deltas."""
        kind = block["type"]
        start = {"type": "block-start", "index": index, "blockType": kind}
        self.event("assistant/chunk", {**position, "chunk": start})
        tokens = TOKEN.findall(block.get("text") or block["arguments"])
        while tokens:
            count = self.rng.randint(10, 18)
            count = len(tokens) if len(tokens) - count < 3 else count
            batch, tokens = tokens[:count], tokens[count:]
            gaps = self.rng.choices((0, 0, 1, 22, 26, 31, 48), k=len(batch) - 1)
            body = {"id": block["id"], "name": block["name"], "args": batch} if "id" in block else {"texts": batch}
            self.now = max(self.now + 20, self.next_frame_at)
            data = {**position, "index": index, "dt": gaps, **body}
            self.add_record({"type": f"{kind}-chunks", "seq0": self.seq, "time0": self.now, "data": data})
            self.seq += len(batch)
            self.now += sum(gaps)


def add_step(log: Log, position: Json, is_last: bool, chinese: bool, unique_word: str, totals: Counter[str]) -> None:
    rng = log.rng
    thought = random_prose(rng, int(rng.lognormvariate(2.55, 0.9)), chinese)
    blocks: list[Json] = [{"type": "reasoning", "text": f"{thought} {unique_word}".strip()}]
    if is_last or rng.random() < 0.5:
        blocks.append({"type": "text", "text": random_prose(rng, 8 if is_last else 2, chinese)})
    uses = {
        f"call_{log.random_uuid()[:18]}": random_tool_call(rng)
        for _ in range(0 if is_last else rng.choice((1, 1, 1, 2, 2)))
    }
    for call, (name, arguments, _, _) in uses.items():
        blocks.append({"type": "tool-call", "id": call, "name": name, "arguments": orjson.dumps(arguments).decode()})

    first_seq = log.seq
    log.now += rng.randint(400, 2500)
    for index, block in enumerate(blocks):
        log.stream(position, index, block)
    usage = {
        "inputTokens": rng.randint(40, 4000),
        "outputTokens": log.seq - first_seq,
        "cacheReadTokens": 64 * rng.randint(80, 2000),
        "reasoningTokens": min(log.seq - first_seq, len(thought) // 5),
    }
    ends = [{"type": "block-end", "index": index, "block": block} for index, block in enumerate(blocks)]
    finish = {"type": "finish", "reason": {"kind": "stop" if is_last else "tool-calls"}}
    for chunk in (*ends, {"type": "usage", "usage": usage}, finish):
        log.event("assistant/chunk", {**position, "chunk": chunk}, 0)
    source = {"kind": "model", "provider": "deepseek-official", "model": "deepseek-v4-flash"}
    message = {"role": "assistant", "content": blocks, "source": source, "id": log.random_uuid()}
    data = {**position, "message": message, "usage": usage}
    log.event("assistant/message", data, sourceEventSeqs=list(range(first_seq, log.seq)), surfaceOp="append")
    totals.update(steps=1, input=usage["inputTokens"], output=usage["outputTokens"])
    totals.update(cache_read=usage["cacheReadTokens"], reasoning=usage["reasoningTokens"])

    for block in (block for block in blocks if block["type"] == "tool-call"):
        call = block["id"]
        name, arguments, output, failed = uses[call]
        call_seq = log.event("tool/call", {**position, "callId": call, "name": name, "arguments": block["arguments"]})
        if name in ("bash", "edit") and rng.random() < 0.47:
            approval = log.random_uuid()
            log.event(
                "approval/asked", {"id": approval, "toolName": name, "callId": call, "reason": "needs write access"}
            )
            log.event("approval/decided", {"id": approval, "outcome": "allowed-once"}, rng.randint(900, 40_000))
            totals.update(approvals=1)
        content = [{"type": "text", "text": output}]
        result = {"type": "tool-result", "toolCallId": call, "content": content, "isError": False}
        message = {
            "source": {"kind": "tool", "callId": call},
            "content": [result],
            "role": "user",
            "id": log.random_uuid(),
        }
        wait = rng.randint(800, 20_000) if name == "bash" else rng.randint(3, 90)
        data = {**position, "message": message}
        if name == "read":
            rows = [{"number": int(n), "text": s} for n, _, s in (row.partition(": ") for row in output.split("\n"))]
            data["meta"] = {"path": arguments["file_path"], "offset": arguments["offset"], "lines": rows}
        log.event("tool/result", data, wait, sourceEventSeqs=[call_seq], surfaceOp="append")
        totals.update(tool_calls=1, failed_tool_calls=int(failed))


def add_session(log: Log, steps: int, unique_word: str, totals: Counter[str]) -> None:
    rng = log.rng
    chinese = rng.random() < 0.5
    route = {"provider": "deepseek-official", "model": "deepseek-v4-flash"}
    for turn in itertools.count(1):
        length = min(steps, rng.randint(3, 34))
        steps -= length
        log.event("turn/start", {"turn": turn}, rng.randint(5_000, 900_000) if turn > 1 else 1)
        for step in range(1, length + 1):
            position = {"turn": turn, "step": step}
            log.event("step/start", position)
            if step == 1:
                prompt = random_prose(rng, 2, chinese)
                content = [{"type": "text", "text": prompt}]
                data = {"content": content, "source": {"kind": "user"}, "role": "user", "id": log.random_uuid()}
                prompt_seq = log.event("user/message", data, surfaceOp="append")
                if turn == 1:
                    log.event(
                        "session/title",
                        {"title": prompt[:40], "messageSeqs": [prompt_seq], "source": {"kind": "fallback"}},
                    )
                    header = {"config": route, "system": random_prose(random.Random(0), 300, False)}
                    log.event("request/header", {"header": header, "reason": "initial"})
                    log.event("request/context", {**route, "contextWindow": 1_000_000})
            is_last = step == length
            add_step(log, position, is_last, chinese, unique_word if is_last and not steps else "", totals)
            if step % 16 == 2:
                states = ("completed", "in_progress", "pending")
                log.event(
                    "todo/write", {"todos": [{"content": random_prose(rng, 1, chinese), "status": s} for s in states]}
                )
            log.event("step/end", position)
        log.event("turn/end", {"turn": turn, "reason": {"kind": "completed"}})
        totals.update(turns=1)
        if not steps:
            return


def convert_to_v4(frames: list[list[Json]]) -> list[list[Json]]:
    """Move each stream into its message, flatten tool results, and renumber."""
    converted: list[list[Json]] = []
    stream: list[Json] = []
    new_seqs: dict[int, int] = {}
    for frame in frames:
        kept = []
        for record in frame:
            kind, data = record["type"], record["data"]
            if kind == "assistant/chunk":
                stream.append({"type": "chunk", "time": record["time"], "chunk": data["chunk"]})
                continue
            if "seq0" in record:
                batch = {key: value for key, value in data.items() if key not in ("turn", "step")}
                stream.append({"type": kind, "time0": record["time0"], **batch})
                continue
            if kind == "assistant/message":
                data["stream"] = stream
                stream = []
                del record["sourceEventSeqs"]
            elif kind == "tool/result":
                result = data["message"]["content"][0]
                data["message"].update(
                    role="tool", **{key: result[key] for key in ("toolCallId", "content", "isError")}
                )
                record["sourceEventSeqs"] = [new_seqs[seq] for seq in record["sourceEventSeqs"]]
            elif kind == "session/title":
                data["messageSeqs"] = [new_seqs[seq] for seq in data["messageSeqs"]]
            elif kind == "request/header":
                del data["header"]["system"]
            record["seq"] = new_seqs.setdefault(record["seq"], len(new_seqs))
            kept.append(record)
        if kept:
            converted.append(kept)
    return converted


def write(home: Path, rng: random.Random, steps: int, unique_word: str, version: int) -> tuple[str, Path, Counter[str]]:
    """Write one session, and return its key, its path and its true totals."""
    log = Log(rng, EPOCH_MS + rng.randrange(30 * 86_400_000))
    totals = Counter[str]()
    key = f"session-{log.random_uuid()}"
    cwd = f"/home/dev/{rng.choice(PROJECTS)}"
    header = {"type": "session", "version": version, "id": key, "createdAt": log.now, "cwd": cwd, "delegationDepth": 0}
    add_session(log, steps, unique_word, totals)
    name = "session.jsonl.zstd"
    if version == 4:
        header["isSeeded"] = False
        log.frames = convert_to_v4(log.frames)
        name = "session.v4.jsonl.zstd"
    path = home / ".dsh/sessions" / f"-{cwd.replace('/', '-')}--" / key / name
    path.parent.mkdir(parents=True)
    compressor = pyzstd.ZstdCompressor(ZSTD)
    with path.open("wb") as file:
        for frame in ([header], *log.frames):
            text = b"".join(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in frame)
            file.write(compressor.compress(text) + compressor.flush())
            totals.update(lines=len(frame), bytes=len(text))
    return key, path, totals
