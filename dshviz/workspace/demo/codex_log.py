"""Build the log that Codex writes for a thread. Importing it gives the demo's answers a cost and test evidence."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from sessions_app.transcript import Json

MODEL = "gpt-5.5"
STEP_MS = 6000


class ShellCommand(NamedTuple):
    command: str
    output: str


class CodexLog:
    def __init__(self, cwd: str, at: int) -> None:
        self.thread_id = str(uuid4())
        self.now = at
        self.records: list[Json] = []
        self.context = 0  # the tokens in the model's context
        self.input_total = 0
        self._add("session_meta", id=self.thread_id, timestamp=self._timestamp(), cwd=cwd, model_provider="openai")

    def add_turn(self, at: int, prompt: str, answer: str, command: ShellCommand | None = None) -> str:
        """Add a turn that starts at the given time, and return its id."""
        self.now = at
        turn_id = str(uuid4())
        self._add("event_msg", type="task_started", turn_id=turn_id, model_context_window=258_400)
        self._add("turn_context", turn_id=turn_id, model=MODEL)
        self._add("response_item", type="message", role="user", content=[{"type": "input_text", "text": prompt}])
        self._add("event_msg", type="user_message", message=prompt)
        if command:
            call_id = f"call_{len(self.records)}"
            arguments = json.dumps({"cmd": command.command})
            self._add_step(type="function_call", call_id=call_id, name="exec_command", arguments=arguments)
            self.now += STEP_MS
            output = f"Wall time: {STEP_MS / 1000} seconds\nProcess exited with code 0\nOutput:\n{command.output}"
            self._add("response_item", type="function_call_output", call_id=call_id, output=output)
        self._add_step(type="message", role="assistant", content=[{"type": "output_text", "text": answer}])
        self._add("event_msg", type="task_complete", turn_id=turn_id, last_agent_message=answer)
        return turn_id

    def save(self, home: Path) -> None:
        started = datetime.fromisoformat(self.records[0]["timestamp"])
        path = home / f".codex/sessions/{started:%Y/%m/%d}/rollout-{started:%Y-%m-%dT%H-%M-%S}-{self.thread_id}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes("".join(f"{json.dumps(record)}\n" for record in self.records).encode())

    def _add_step(self, **item: Any) -> None:
        """Add what one model call gave, with made-up token counts."""
        self.now += STEP_MS
        cached, self.context = self.context, self.context + (600 if self.context else 9000)
        self.input_total += self.context
        usage = {"input_tokens": self.context, "cached_input_tokens": cached, "output_tokens": len(str(item)) // 3}
        info = {"total_token_usage": {"input_tokens": self.input_total}, "last_token_usage": usage}
        self._add("response_item", **item)
        self._add("event_msg", type="token_count", info=info)

    def _add(self, record_type: str, **payload: Any) -> None:
        self.records.append({"timestamp": self._timestamp(), "type": record_type, "payload": payload})

    def _timestamp(self) -> str:
        return datetime.fromtimestamp(self.now / 1000, UTC).isoformat(timespec="milliseconds")
