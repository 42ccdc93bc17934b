"""Find Gemini CLI's chats, and identify the session in a file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO, ClassVar

from sessions_app.agents.base import (
    LineLabel,
    Log,
    Match,
    Probe,
    Source,
    UnreadableError,
    folder_from_env,
    json_lines,
    known_facts,
    read_file_inside,
)
from sessions_app.agents.gemini.lines import group_of, time_of, type_of
from sessions_app.agents.gemini.projects import project_folder, read_cwd
from sessions_app.agents.gemini.reader import GeminiReader
from sessions_app.lib.json_values import as_objects, as_text, parse_or_none
from sessions_app.lib.saved_files import read_document
from sessions_app.transcript import Json

# When an old session is resumed it exists in both formats, and the lines are newer.
DOCUMENT_GENERATION = 0
LINES_GENERATION = 1
DOCUMENT_START = re.compile(rb'[^{\[]{0,8}\{\s*"sessionId":\s*"[^"]+",\s*"projectHash"')
SESSION_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f-]{27}")


@dataclass(frozen=True)
class ChatLog(Log):
    def side_file(self, name: str) -> bytes | None:
        project = project_folder(self.path)
        return read_file_inside(project / "tool-outputs", name) if project else None


@dataclass(frozen=True)
class DocumentLog(ChatLog):
    """A chat in the old format, a single JSON document, presented as lines."""

    resumable: ClassVar[bool] = False

    def open(self) -> IO[bytes]:
        document = _read_document(self.path)
        # With `lastUpdated` in the header, each new message would look like a rewrite of the whole log.
        header = {name: value for name, value in document.items() if name not in ("messages", "lastUpdated")}
        return json_lines([header, *as_objects(document.get("messages"))])


class Gemini(Source):
    name = "gemini"
    title = "Gemini CLI"
    patterns = ("*.jsonl", "session-*.json")
    reader = GeminiReader
    unrecorded = frozenset({"approvals", "retries", "first_token"})

    def __init__(self) -> None:
        self.cwd_by_folder: dict[str, str] = {}

    def folders(self) -> list[Path]:
        home = folder_from_env("GEMINI_CLI_HOME", Path.home())
        return [home / ".gemini" / "tmp", home / ".cache" / ".gemini" / "tmp"]  # the macOS sandbox uses the second

    def match(self, probe: Probe) -> Match:
        return Match.HEADER if probe.records and _session_key(probe.records[0]) else Match.UNCHECKED

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        path = probe.path
        records = probe.records
        header = records[0] if records else {}
        if key := _session_key(header):
            if "messages" in header and len(records) == 1:
                return [DocumentLog(path, key, DOCUMENT_GENERATION, self.find_facts(path))]
            return [ChatLog(path, key, LINES_GENERATION, self.find_facts(path))]
        if project_folder(path) and any("$set" in record for record in records):
            # The header is damaged, so the file's name serves as the session's key.
            return [ChatLog(path, path.stem, LINES_GENERATION, self.find_facts(path))]
        if DOCUMENT_START.match(probe.start) or (path.match("session-*.json") and project_folder(path)):
            if path.suffix == ".jsonl" and probe.unfinished:
                return None
            if key := _session_key(_read_document(probe.file)):
                return [DocumentLog(path, key, DOCUMENT_GENERATION, self.find_facts(path))]
        return None

    def find_facts(self, path: Path) -> Json:
        """Return the working directory and the parent session, which only the log's location shows."""
        folder = path.parent
        named_after_parent = folder.parent.name == "chats" or SESSION_ID.fullmatch(folder.name)
        facts = {"cwd": self.find_cwd(path), "parent": folder.name if named_after_parent else ""}
        return known_facts(facts)

    def find_cwd(self, path: Path) -> str:
        folder = str(path.parent)
        if folder not in self.cwd_by_folder:
            project = project_folder(path)
            self.cwd_by_folder[folder] = read_cwd(project) if project else ""
        return self.cwd_by_folder[folder]

    def stamp(self, path: Path) -> str:
        return self.find_cwd(path)

    def resume_arguments(self, key: str, path: str) -> list[str]:
        return ["gemini", "--resume", key]

    def label(self, record: Json) -> LineLabel:
        return LineLabel(type_of(record), group_of(record), time_of(record))


def _session_key(header: Json) -> str:
    """Return the session id if the record is a Gemini CLI header, or else an empty string."""
    is_gemini_header = "type" not in header and ("projectHash" in header or "startTime" in header)
    return as_text(header.get("sessionId")) if is_gemini_header else ""


def _read_document(path: Path) -> Json:
    document = parse_or_none(read_document(path))
    if not isinstance(document, dict):
        raise UnreadableError("its JSON is damaged or incomplete")
    return document
