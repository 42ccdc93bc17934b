"""Claude Code and Codex logs of the same kind of work as the DSH ones."""

import random
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import orjson

from benchmarks.workloads.material import EPOCH_MS, PROJECTS, Json, prose, tool_use, uid

CLAUDE_TOOLS = {"read": "Read", "edit": "Edit", "grep": "Grep", "bash": "Bash"}


class Move(NamedTuple):
    """One step. The first of a turn has its prompt, and the last has no tools."""

    prompt: str
    thought: str
    said: str
    uses: list[tuple[str, Json, str, bool]]
    fresh: int
    cached: int
    output: int


class Script:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self.key, self.cwd = rng, uid(rng), f"/home/dev/{rng.choice(PROJECTS)}"
        self.now = EPOCH_MS + rng.randrange(30 * 86_400_000)
        self.records: list[Json] = []
        self.totals = Counter[str]()

    def time(self) -> str:
        self.now += self.rng.randint(5, 3000)
        return datetime.fromtimestamp(self.now / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def moves(self, steps: int, needle: str) -> Iterator[Move]:
        rng, chinese = self.rng, self.rng.random() < 0.5
        while steps:
            length = min(steps, rng.randint(3, 34))
            steps -= length
            for step in range(1, length + 1):
                last = step == length
                said = prose(rng, 8 if last else 2, chinese) if last or rng.random() < 0.5 else ""
                move = Move(
                    prose(rng, 2, chinese) if step == 1 else "",
                    prose(rng, int(rng.lognormvariate(2.55, 0.9)), chinese),
                    f"{said} {needle}" if last and not steps else said,
                    [tool_use(rng) for _ in range(0 if last else rng.choice((1, 1, 1, 2, 2)))],
                    rng.randint(40, 4000),
                    64 * rng.randint(80, 2000),
                    rng.randint(50, 1500),
                )
                self.totals.update(steps=1, tool_calls=len(move.uses), output=move.output)
                yield move

    def save(self, path: Path) -> tuple[str, Path, Counter[str]]:
        path.parent.mkdir(parents=True, exist_ok=True)
        size = path.write_bytes(b"".join(orjson.dumps(record) + b"\n" for record in self.records))
        return self.key, path, self.totals + Counter(lines=len(self.records), bytes=size)


def write_claude(home: Path, rng: random.Random, steps: int, needle: str) -> tuple[str, Path, Counter[str]]:
    script = Script(rng)

    def add(role: str, message: Json, **more: object) -> None:
        parent = script.records[-1]["uuid"] if script.records else None
        place = {"parentUuid": parent, "isSidechain": False, "cwd": script.cwd, "sessionId": script.key}
        line = {"type": role, "message": {"role": role, **message}, "uuid": uid(rng), "timestamp": script.time()}
        script.records.append({**place, "version": "2.1.0", "gitBranch": "main", **line, **more})

    for move in script.moves(steps, needle):
        if move.prompt:
            add("user", {"content": move.prompt})
        calls = {f"toolu_{uid(rng)[:23]}": use for use in move.uses}
        blocks: list[Json] = [{"type": "thinking", "thinking": move.thought, "signature": rng.randbytes(150).hex()}]
        blocks += [{"type": "text", "text": move.said}] if move.said else []
        blocks += [
            {"type": "tool_use", "id": key, "name": CLAUDE_TOOLS[use[0]], "input": use[1]} for key, use in calls.items()
        ]
        usage = {"input_tokens": move.fresh, "cache_read_input_tokens": move.cached, "output_tokens": move.output}
        reply = {"id": f"msg_{uid(rng)}", "model": "claude-sonnet-4-5", "usage": usage}
        for block in blocks:
            add("assistant", {**reply, "content": [block], "stop_reason": "tool_use" if calls else "end_turn"})
        for key, (_, _, output, failed) in calls.items():
            text = f"Exit code 1\n{output}" if failed else output
            result = {"type": "tool_result", "tool_use_id": key, "content": text, "is_error": failed}
            add("user", {"content": [result]}, toolUseResult=text if failed else {"stdout": output})
    return script.save(home / ".claude/projects" / script.cwd.replace("/", "-") / f"{script.key}.jsonl")


def write_codex(home: Path, rng: random.Random, steps: int, needle: str) -> tuple[str, Path, Counter[str]]:
    script, total, turn = Script(rng), Counter[str](), ""

    def add(kind: str, **payload: object) -> None:
        script.records.append({"timestamp": script.time(), "type": kind, "payload": payload})

    began = script.time()
    add("session_meta", id=script.key, timestamp=began, cwd=script.cwd, cli_version="0.130.0", source="cli")
    for move in script.moves(steps, needle):
        if move.prompt:
            add("event_msg", type="task_started", turn_id=(turn := uid(rng)))
            add("turn_context", turn_id=turn, cwd=script.cwd, model="gpt-5")
            add("response_item", type="message", role="user", content=[{"type": "input_text", "text": move.prompt}])
            add("event_msg", type="user_message", message=move.prompt)
        summary = [{"type": "summary_text", "text": move.thought}]
        add("event_msg", type="agent_reasoning", text=move.thought)
        add("response_item", type="reasoning", summary=summary, encrypted_content=rng.randbytes(600).hex())
        if move.said:
            add("event_msg", type="agent_message", message=move.said)
            add("response_item", type="message", role="assistant", content=[{"type": "output_text", "text": move.said}])
        calls = {f"call_{uid(rng)[:23]}": use for use in move.uses}
        for key, (name, arguments, _, _) in calls.items():
            if name == "edit":
                lines = [
                    sign + line
                    for sign, text in (("-", "old_string"), ("+", "new_string"))
                    for line in arguments[text].split("\n")
                ]
                patch = "\n".join(
                    ["*** Begin Patch", f"*** Update File: {arguments['file_path']}", "@@", *lines, "*** End Patch"]
                )
                add("response_item", type="custom_tool_call", name="apply_patch", call_id=key, input=patch)
            else:
                command = arguments.get("command") or (
                    f"cat -n {arguments['file_path']}" if name == "read" else f"rg -n 'def ' {arguments['path']}"
                )
                add(
                    "response_item",
                    type="function_call",
                    name="exec_command",
                    call_id=key,
                    arguments=orjson.dumps({"cmd": command}).decode(),
                )
        last = {
            "input_tokens": move.fresh + move.cached,
            "cached_input_tokens": move.cached,
            "output_tokens": move.output,
        }
        total.update(last)
        add("event_msg", type="token_count", info={"total_token_usage": dict(total), "last_token_usage": last})
        for key, (name, _, output, failed) in calls.items():
            kind, ending = (
                ("custom_tool_call", "Exit code:") if name == "edit" else ("function_call", "Process exited with code")
            )
            add(
                "response_item", type=f"{kind}_output", call_id=key, output=f"{ending} {int(failed)}\nOutput:\n{output}"
            )
        if not calls:
            add("event_msg", type="task_complete", turn_id=turn, last_agent_message=move.said)
    name = f"rollout-{began[:19].replace(':', '-')}-{script.key}.jsonl"
    return script.save(home / ".codex/sessions" / began[:10].replace("-", "/") / name)
