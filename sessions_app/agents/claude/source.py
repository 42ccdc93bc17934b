"""Find Claude Code's logs, and the session that each holds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sessions_app.agents.base import (
    LineLabel,
    Log,
    Match,
    Probe,
    Source,
    folder_from_env,
    read_file_inside,
    read_object_inside,
    records_containing,
)
from sessions_app.agents.claude.reader import HANDLERS, ClaudeReader
from sessions_app.agents.claude.records import BOOKKEEPING, full_type, group_of
from sessions_app.lib.json_values import as_object, as_text, as_time, text_of
from sessions_app.transcript import Json

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# The record types that only Claude Code writes. Other agents also use "user", "assistant" and "system".
DISTINCTIVE_TYPES = (BOOKKEEPING | HANDLERS.keys()) - {"user", "assistant", "system"}
META_FACTS = ("description", "toolUseId", "agentType", "name")


@dataclass(frozen=True)
class FileLog(Log):
    def side_file(self, name: str) -> bytes | None:
        """Read a file by its path inside the project's folder, because a fork refers to its parent's output files."""
        subagents = next((folder for folder in self.path.parents[:4] if folder.name == "subagents"), None)
        return read_file_inside(subagents.parent.parent if subagents else self.path.parent, name)


class Claude(Source):
    name = "claude"
    title = "Claude Code"
    patterns = ("*.jsonl",)
    reader = ClaudeReader
    unrecorded = frozenset({"approvals", "retries"})

    def folders(self) -> list[Path]:
        return [folder_from_env("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "projects"]

    def match(self, probe: Probe) -> Match:
        fits = any(_is_message(record) or _is_distinctive(record) for record in probe.records)
        return Match.RECORDS if fits else Match.NONE

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        if self.match(probe) is Match.NONE:
            return None
        message = _first_message(probe)
        if not message:
            return []
        agent_id = as_text(message.get("agentId")) if message.get("isSidechain") else ""
        if not agent_id:
            return [_main_log(probe.path, message)]
        if agent_id == "model-calls" or text_of(message["message"]["content"]) == "Warmup":
            return []  # Claude Code's own internal requests
        return [_subagent_log(probe.path, agent_id, message)]

    def resume_arguments(self, key: str, path: str) -> list[str]:
        return ["claude", "--resume", key]

    def label(self, record: Json) -> LineLabel:
        name = full_type(record, as_text(record.get("type")))
        return LineLabel(name, group_of(name), self.time_of(record))

    def time_of(self, record: Json) -> int | None:
        return as_time(record.get("timestamp"))

    def stamp(self, path: Path) -> str:
        """Return whether a subagent's meta file, or a session's folder of subagents, exists. Both can appear later."""
        if path.name.startswith("agent-"):
            return "meta" if _meta_file(path).exists() else ""
        return "subagents" if _has_subagent_logs(path) else ""


def _main_log(path: Path, message: Json) -> Log:
    """Return the log of a session that is not a subagent."""
    # A file name that Claude Code chose is preferred, because the lines of a copy may still name the original.
    key = path.stem if UUID.fullmatch(path.stem) else as_text(message["sessionId"])
    return FileLog(path, key, facts={"has_subagent_logs": True} if _has_subagent_logs(path) else {})


def _subagent_log(path: Path, agent_id: str, message: Json) -> Log:
    """Return a subagent's log, with the facts from the meta file beside it."""
    meta = read_object_inside(path.parent, _meta_file(path).name)
    facts = {name: as_text(meta[name]) for name in META_FACTS if as_text(meta.get(name))}
    return FileLog(path, agent_id, facts={"parent": as_text(message["sessionId"]), **facts})


def _has_subagent_logs(log: Path) -> bool:
    return (log.parent / log.stem / "subagents").is_dir()


def _meta_file(log: Path) -> Path:
    return log.with_suffix(".meta.json")


def _is_message(record: Json) -> bool:
    """Return whether a record is a user or assistant message in Claude Code's form."""
    has_content = record.get("type") in ("user", "assistant") and "content" in as_object(record.get("message"))
    return has_content and bool(as_text(record.get("sessionId")))


def _is_distinctive(record: Json) -> bool:
    """Return whether a record is one that only Claude Code writes."""
    has_own_field = "sessionId" in record or "leafUuid" in record or "snapshot" in record
    return "isSidechain" in record or (has_own_field and as_text(record.get("type")) in DISTINCTIVE_TYPES)


def _first_message(probe: Probe) -> Json | None:
    """Return the log's first message. It may come after any number of other records."""
    if message := next(filter(_is_message, probe.records), None):
        return message
    with probe.open() as file:
        return next(filter(_is_message, records_containing(file, b'"message"')), None)
