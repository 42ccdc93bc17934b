"""How agent-session-query spells each agent's sessions. Its clients expect these keys, times and token names."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sessions_app.agents.gemini.projects import project_folder
from sessions_app.lib.json_values import as_object, as_text, dig
from sessions_app.transcript import Json, Status


@dataclass
class Stored:
    """What the store knows of where a session came from."""

    key: str
    path: str
    facts: Json
    status: str
    first_record: Callable[[], Json]


class Counts(NamedTuple):
    """Input excludes cache, and output includes reasoning."""

    input: int
    cache_read: int
    cache_write: int
    output: int
    reasoning: int

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def total(self) -> int:
        return self.prompt + self.output


class Dialect:
    stop, tool_stop = "stop", "toolUse"
    time_separator = "T"
    times_in_ms = False
    usage_of_whole_session = False

    def key(self, stored: Stored) -> str:
        return stored.path

    def short_key(self, stored: Stored) -> str:
        return Path(stored.path).name.removesuffix(".jsonl")

    def has_transcript(self, stored: Stored) -> bool:
        return True

    def status(self, stored: Stored) -> str:
        return "done"

    def fields(self, stored: Stored) -> Json:
        """Those of the record that are this agent's own."""
        return {}

    def usage(self, counts: Counts) -> Json:
        names = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens", "reasoningTokens")
        return dict(zip(names, counts, strict=True))

    def usage_fields(self, stored: Stored) -> Json:
        return {}


class Dsh(Dialect):
    def short_key(self, stored: Stored) -> str:
        return stored.key  # all of its logs have the same file name


class Pi(Dialect):
    times_in_ms = True

    def usage(self, counts: Counts) -> Json:
        cache = {"cacheRead": counts.cache_read, "cacheWrite": counts.cache_write}
        return {"input": counts.input, "output": counts.output, "totalTokens": counts.total, **cache}


class Claude(Dialect):
    stop, tool_stop = "end_turn", "tool_use"

    def usage(self, counts: Counts) -> Json:
        cache = {"cache_read_input_tokens": counts.cache_read, "cache_creation_input_tokens": counts.cache_write}
        return {"input_tokens": counts.input, "output_tokens": counts.output, **cache}


class Codex(Dialect):
    stop = tool_stop = ""

    def fields(self, stored: Stored) -> Json:
        return {"cliVersion": as_text(dig(stored.first_record(), "payload", "cli_version"))}

    def usage(self, counts: Counts) -> Json:
        parts = {"cached_input_tokens": counts.cache_read, "reasoning_output_tokens": counts.reasoning}
        return {"input_tokens": counts.prompt, "output_tokens": counts.output, "total_tokens": counts.total, **parts}


class Gemini(Dialect):
    tool_stop = "stop"

    def fields(self, stored: Stored) -> Json:
        folder = project_folder(Path(stored.path))
        return {"project": folder.name if folder else ""}

    def usage(self, counts: Counts) -> Json:
        output = {"output": counts.output - counts.reasoning, "thoughts": counts.reasoning}
        return {"input": counts.prompt, "cached": counts.cache_read, "total": counts.total, **output}


class OpenClaw(Pi):
    time_separator = " "
    times_in_ms = False
    STATUSES: dict[str, str] = {
        Status.RUNNING: "running",
        Status.WAITING: "running",
        Status.COMPLETED: "done",
        Status.FAILED: "failed",
        Status.ABORTED: "killed",
    }

    def key(self, stored: Stored) -> str:
        return as_text(stored.facts.get("session_key")) or stored.key

    def short_key(self, stored: Stored) -> str:
        return self.key(stored).removeprefix("agent:default:")

    def has_transcript(self, stored: Stored) -> bool:
        return not stored.path.endswith(".json")  # else it is only listed in the index

    def status(self, stored: Stored) -> str:
        status = as_text(dig(stored.facts, "latest", "status")) if stored.status == Status.EMPTY else stored.status
        return self.STATUSES.get(status, "unknown")


class Hermes(Dialect):
    usage_of_whole_session = True

    def key(self, stored: Stored) -> str:
        return as_text(dig(stored.facts, "session", "session_key")) or stored.key

    def short_key(self, stored: Stored) -> str:
        return self.key(stored)

    def fields(self, stored: Stored) -> Json:
        row = as_object(stored.facts.get("session"))
        return {
            "displayName": as_text(row.get("display_name")) or as_text(row.get("title")),
            "platform": as_text(row.get("source")),
            **self.usage_fields(stored),
            **({"file": None, "hasFile": False} if stored.path.endswith(".db") else {}),
        }

    def usage_fields(self, stored: Stored) -> Json:
        return {"estimatedCostUsd": dig(stored.facts, "session", "estimated_cost_usd") or 0}


def dialect_of(source: str) -> Dialect:
    """An agent that agent-session-query does not know is spelled in the plain way."""
    return _DIALECTS.get(source) or Dialect()


_DIALECTS = {dialect.__name__.lower(): dialect() for dialect in (Dsh, Pi, Claude, Codex, Gemini, OpenClaw, Hermes)}
