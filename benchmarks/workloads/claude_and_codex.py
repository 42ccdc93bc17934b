"""Claude Code and Codex logs of the same kind of work as the DSH ones."""

import random
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import orjson

from benchmarks.workloads.material import EPOCH_MS, PROJECTS, Json, ToolUse, random_prose, random_tool_call, random_uuid

CLAUDE_TOOLS = {"read": "Read", "edit": "Edit", "grep": "Grep", "bash": "Bash"}


class ScriptedStep(NamedTuple):
    """One step. The first of a turn has its prompt, and the last has no tools."""

    prompt: str
    thought: str
    reply: str
    tool_uses: list[ToolUse]
    uncached: int
    cached: int
    output: int


class Script:
    """Makes up the steps of one session, and collects the records that are written for them."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.key = random_uuid(rng)
        self.cwd = f"/home/dev/{rng.choice(PROJECTS)}"
        self.now = EPOCH_MS + rng.randrange(30 * 86_400_000)
        self.records: list[Json] = []
        self.totals = Counter[str]()

    def next_timestamp(self) -> str:
        self.now += self.rng.randint(5, 3000)
        return datetime.fromtimestamp(self.now / 1000, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def random_steps(self, steps: int, unique_word: str) -> Iterator[ScriptedStep]:
        rng = self.rng
        chinese = rng.random() < 0.5
        while steps:
            length = min(steps, rng.randint(3, 34))
            steps -= length
            for number in range(1, length + 1):
                last = number == length
                reply = random_prose(rng, 8 if last else 2, chinese) if last or rng.random() < 0.5 else ""
                step = ScriptedStep(
                    random_prose(rng, 2, chinese) if number == 1 else "",
                    random_prose(rng, int(rng.lognormvariate(2.55, 0.9)), chinese),
                    f"{reply} {unique_word}" if last and not steps else reply,
                    [random_tool_call(rng) for _ in range(0 if last else rng.choice((1, 1, 1, 2, 2)))],
                    rng.randint(40, 4000),
                    64 * rng.randint(80, 2000),
                    rng.randint(50, 1500),
                )
                self.totals.update(steps=1, tool_calls=len(step.tool_uses), output=step.output)
                yield step

    def save(self, path: Path) -> tuple[str, Path, Counter[str]]:
        path.parent.mkdir(parents=True, exist_ok=True)
        size = path.write_bytes(b"".join(orjson.dumps(record) + b"\n" for record in self.records))
        return self.key, path, self.totals + Counter(lines=len(self.records), bytes=size)


def write_claude(home: Path, rng: random.Random, steps: int, unique_word: str) -> tuple[str, Path, Counter[str]]:
    script = Script(rng)

    def add(role: str, message: Json, **more: object) -> None:
        parent = script.records[-1]["uuid"] if script.records else None
        common_fields = {"parentUuid": parent, "isSidechain": False, "cwd": script.cwd, "sessionId": script.key}
        line = {
            "type": role,
            "message": {"role": role, **message},
            "uuid": random_uuid(rng),
            "timestamp": script.next_timestamp(),
        }
        script.records.append({**common_fields, "version": "2.1.0", "gitBranch": "main", **line, **more})

    for step in script.random_steps(steps, unique_word):
        if step.prompt:
            add("user", {"content": step.prompt})
        calls = {f"toolu_{random_uuid(rng)[:23]}": use for use in step.tool_uses}
        blocks: list[Json] = [{"type": "thinking", "thinking": step.thought, "signature": rng.randbytes(150).hex()}]
        blocks += [{"type": "text", "text": step.reply}] if step.reply else []
        blocks += [
            {"type": "tool_use", "id": key, "name": CLAUDE_TOOLS[use.name], "input": use.arguments}
            for key, use in calls.items()
        ]
        usage = {"input_tokens": step.uncached, "cache_read_input_tokens": step.cached, "output_tokens": step.output}
        message = {"id": f"msg_{random_uuid(rng)}", "model": "claude-sonnet-4-5", "usage": usage}
        for block in blocks:
            add("assistant", {**message, "content": [block], "stop_reason": "tool_use" if calls else "end_turn"})
        for key, (_, _, output, failed) in calls.items():
            text = f"Exit code 1\n{output}" if failed else output
            result = {"type": "tool_result", "tool_use_id": key, "content": text, "is_error": failed}
            add("user", {"content": [result]}, toolUseResult=text if failed else {"stdout": output})
    return script.save(home / ".claude/projects" / script.cwd.replace("/", "-") / f"{script.key}.jsonl")


def write_codex(home: Path, rng: random.Random, steps: int, unique_word: str) -> tuple[str, Path, Counter[str]]:
    script = Script(rng)
    total = Counter[str]()
    turn = ""

    def add(kind: str, **payload: object) -> None:
        script.records.append({"timestamp": script.next_timestamp(), "type": kind, "payload": payload})

    started_at = script.next_timestamp()
    add("session_meta", id=script.key, timestamp=started_at, cwd=script.cwd, cli_version="0.130.0", source="cli")
    for step in script.random_steps(steps, unique_word):
        if step.prompt:
            turn = random_uuid(rng)
            add("event_msg", type="task_started", turn_id=turn)
            add("turn_context", turn_id=turn, cwd=script.cwd, model="gpt-5")
            add("response_item", type="message", role="user", content=[{"type": "input_text", "text": step.prompt}])
            add("event_msg", type="user_message", message=step.prompt)
        summary = [{"type": "summary_text", "text": step.thought}]
        add("event_msg", type="agent_reasoning", text=step.thought)
        add("response_item", type="reasoning", summary=summary, encrypted_content=rng.randbytes(600).hex())
        if step.reply:
            add("event_msg", type="agent_message", message=step.reply)
            add(
                "response_item", type="message", role="assistant", content=[{"type": "output_text", "text": step.reply}]
            )
        calls = {f"call_{random_uuid(rng)[:23]}": use for use in step.tool_uses}
        for key, (name, arguments, _, _) in calls.items():
            if name == "edit":
                add("response_item", type="custom_tool_call", name="apply_patch", call_id=key, input=_patch(arguments))
            else:
                as_json = orjson.dumps({"cmd": _shell_command(name, arguments)}).decode()
                add("response_item", type="function_call", name="exec_command", call_id=key, arguments=as_json)
        last = {
            "input_tokens": step.uncached + step.cached,
            "cached_input_tokens": step.cached,
            "output_tokens": step.output,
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
            add("event_msg", type="task_complete", turn_id=turn, last_agent_message=step.reply)
    name = f"rollout-{started_at[:19].replace(':', '-')}-{script.key}.jsonl"
    return script.save(home / ".codex/sessions" / started_at[:10].replace("-", "/") / name)


def _patch(edit: Json) -> str:
    """Return an edit as the input of Codex's apply_patch tool."""
    removed = [f"-{line}" for line in edit["old_string"].split("\n")]
    added = [f"+{line}" for line in edit["new_string"].split("\n")]
    return "\n".join(
        ["*** Begin Patch", f"*** Update File: {edit['file_path']}", "@@", *removed, *added, "*** End Patch"]
    )


def _shell_command(tool: str, arguments: Json) -> str:
    """Return the command that does a tool's work, because Codex reads and searches through the shell."""
    if tool == "read":
        return f"cat -n {arguments['file_path']}"
    if tool == "grep":
        return f"rg -n 'def ' {arguments['path']}"
    return str(arguments["command"])
