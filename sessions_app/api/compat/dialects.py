"""The keys, time formats and token names that clients of agent-session-query expect for each agent."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sessions_app.agents.gemini.projects import project_folder
from sessions_app.lib.json_values import as_object, as_text, dig
from sessions_app.transcript import Json, Status


@dataclass
class SessionOrigin:
    """What the store knows about the log that a session came from."""

    key: str
    path: str
    facts: Json  # what the agent keeps about the session outside its log
    status: str
    first_record: Callable[[], Json]  # loads the log's first line


class TokenCounts(NamedTuple):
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
    """The default format. Each agent's subclass overrides what differs for that agent."""

    stop_reason = "stop"  # of an answer that ends its turn
    tool_stop_reason = "toolUse"  # of an answer that calls a tool
    time_separator = "T"
    times_in_ms = False
    usage_of_whole_session = False  # `/final` gives the session's tokens, and not those of the last answer

    def key(self, origin: SessionOrigin) -> str:
        return origin.path

    def short_key(self, origin: SessionOrigin) -> str:
        return Path(origin.path).name.removesuffix(".jsonl")

    def has_transcript(self, origin: SessionOrigin) -> bool:
        return True

    def status(self, origin: SessionOrigin) -> str:
        return "done"

    def extra_fields(self, origin: SessionOrigin) -> Json:
        """Return the fields that only this agent has in a session record."""
        return {}

    def usage(self, counts: TokenCounts) -> Json:
        names = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens", "reasoningTokens")
        return dict(zip(names, counts, strict=True))

    def extra_usage_fields(self, origin: SessionOrigin) -> Json:
        return {}


class Dsh(Dialect):
    def short_key(self, origin: SessionOrigin) -> str:
        return origin.key  # all of its logs have the same file name


class Pi(Dialect):
    times_in_ms = True

    def usage(self, counts: TokenCounts) -> Json:
        cache = {"cacheRead": counts.cache_read, "cacheWrite": counts.cache_write}
        return {"input": counts.input, "output": counts.output, "totalTokens": counts.total, **cache}


class Claude(Dialect):
    stop_reason = "end_turn"
    tool_stop_reason = "tool_use"

    def usage(self, counts: TokenCounts) -> Json:
        cache = {"cache_read_input_tokens": counts.cache_read, "cache_creation_input_tokens": counts.cache_write}
        return {"input_tokens": counts.input, "output_tokens": counts.output, **cache}


class Codex(Dialect):
    stop_reason = ""
    tool_stop_reason = ""

    def extra_fields(self, origin: SessionOrigin) -> Json:
        return {"cliVersion": as_text(dig(origin.first_record(), "payload", "cli_version"))}

    def usage(self, counts: TokenCounts) -> Json:
        parts = {"cached_input_tokens": counts.cache_read, "reasoning_output_tokens": counts.reasoning}
        return {"input_tokens": counts.prompt, "output_tokens": counts.output, "total_tokens": counts.total, **parts}


class Gemini(Dialect):
    tool_stop_reason = "stop"

    def extra_fields(self, origin: SessionOrigin) -> Json:
        folder = project_folder(Path(origin.path))
        return {"project": folder.name if folder else ""}

    def usage(self, counts: TokenCounts) -> Json:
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

    def key(self, origin: SessionOrigin) -> str:
        return as_text(origin.facts.get("session_key")) or origin.key

    def short_key(self, origin: SessionOrigin) -> str:
        return self.key(origin).removeprefix("agent:default:")

    def has_transcript(self, origin: SessionOrigin) -> bool:
        return not origin.path.endswith(".json")  # a .json path is the index, which only lists the session

    def status(self, origin: SessionOrigin) -> str:
        status = origin.status
        if status == Status.EMPTY:  # there is no transcript yet, so only the index knows the status
            status = as_text(dig(origin.facts, "latest", "status"))
        return self.STATUSES.get(status, "unknown")


class Hermes(Dialect):
    usage_of_whole_session = True

    def key(self, origin: SessionOrigin) -> str:
        return as_text(dig(origin.facts, "session", "session_key")) or origin.key

    def short_key(self, origin: SessionOrigin) -> str:
        return self.key(origin)

    def extra_fields(self, origin: SessionOrigin) -> Json:
        row = as_object(origin.facts.get("session"))
        return {
            "displayName": as_text(row.get("display_name")) or as_text(row.get("title")),
            "platform": as_text(row.get("source")),
            **self.extra_usage_fields(origin),
            **({"file": None, "hasFile": False} if origin.path.endswith(".db") else {}),
        }

    def extra_usage_fields(self, origin: SessionOrigin) -> Json:
        return {"estimatedCostUsd": dig(origin.facts, "session", "estimated_cost_usd") or 0}


def dialect_of(source: str) -> Dialect:
    """Return the agent's format, or the default one for an agent that agent-session-query does not know."""
    return _DIALECTS.get(source) or Dialect()


_DIALECTS = {dialect.__name__.lower(): dialect() for dialect in (Dsh, Pi, Claude, Codex, Gemini, OpenClaw, Hermes)}
