"""Where Claude Code keeps logs, and which session a file holds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sessions_app.agents.base import Label, Log, Probe, Source, folder_from, read_inside
from sessions_app.agents.claude.reader import HANDLERS, ClaudeReader
from sessions_app.agents.claude.records import BOOKKEEPING, group_of, name_of
from sessions_app.agents.lines import read_lines
from sessions_app.lib.json_values import as_object, as_text, as_time, parse_or_none, text_of
from sessions_app.transcript import Json

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# Other agents use the names of the conversation's types too.
TELLING_TYPES = (BOOKKEEPING | HANDLERS.keys()) - {"user", "assistant", "system"}
META_FACTS = ("description", "toolUseId", "agentType", "name")


@dataclass(frozen=True)
class FileLog(Log):
    def side_file(self, name: str) -> bytes | None:
        """Names start at the project's folder, since a fork refers to output that its parent spilled."""
        subagents = next((folder for folder in self.path.parents[:4] if folder.name == "subagents"), None)
        return read_inside(subagents.parent.parent if subagents else self.path.parent, name)


class Claude(Source):
    name = "claude"
    title = "Claude Code"
    version = 2
    patterns = ("*.jsonl",)
    reader = ClaudeReader
    unrecorded = frozenset({"approvals", "retries"})

    def folders(self) -> list[Path]:
        return [folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "projects"]

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        path, first = probe.path, next(filter(_is_message, probe.records), None)
        if not first:
            if not any(map(_is_telling, probe.records)):
                return None
            if not (first := next(filter(_is_message, _records(path)), None)):
                return []
        if not (agent := first.get("isSidechain") and as_text(first.get("agentId"))):
            # The name comes first where Claude Code chose it: a copy's lines may still name their original.
            key = path.stem if UUID.fullmatch(path.stem) else as_text(first["sessionId"])
            return [FileLog(path, key, facts={"has_subagent_logs": True} if _has_subagent_logs(path) else {})]
        if agent == "model-calls" or text_of(first["message"]["content"]) == "Warmup":
            return []
        meta = as_object(parse_or_none(read_inside(path.parent, _meta_file(path).name) or b"{}"))
        known = {name: value for name in META_FACTS if (value := as_text(meta.get(name)))}
        return [FileLog(path, agent, facts={"parent": as_text(first["sessionId"]), **known})]

    def label(self, record: Json) -> Label:
        name = name_of(record, as_text(record.get("type")))
        return Label(name, group_of(name), as_time(record.get("timestamp")))

    def stamp(self, path: Path) -> str:
        if path.name.startswith("agent-"):
            return "meta" if _meta_file(path).exists() else ""
        return "subagents" if _has_subagent_logs(path) else ""


def _has_subagent_logs(log: Path) -> bool:
    return (log.parent / log.stem / "subagents").is_dir()


def _meta_file(log: Path) -> Path:
    return log.with_suffix(".meta.json")


def _is_message(record: Json) -> bool:
    spoken = record.get("type") in ("user", "assistant") and "content" in as_object(record.get("message"))
    return spoken and bool(as_text(record.get("sessionId")))


def _is_telling(record: Json) -> bool:
    named = "sessionId" in record or "leafUuid" in record or "snapshot" in record
    return "isSidechain" in record or (named and as_text(record.get("type")) in TELLING_TYPES)


def _records(path: Path) -> Iterator[Json]:
    """Any amount of bookkeeping can come before the first message."""
    with path.open("rb") as file:
        for piece in read_lines(file, chunk=1 << 16):
            yield from (as_object(parse_or_none(line)) for line in piece.text.split(b"\n") if b'"message"' in line)
