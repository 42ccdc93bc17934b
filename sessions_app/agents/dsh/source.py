"""Find DSH's logs, and the session in a log file."""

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
    UnreadableError,
    folder_from_env,
    read_file_inside,
)
from sessions_app.agents.dsh.events import group_of
from sessions_app.agents.dsh.reader import DshReader
from sessions_app.lib.json_values import as_int, as_list, as_text, as_time, dig
from sessions_app.transcript import Json

LOG_NAME = re.compile(r"session(?:\.v([1-9][0-9]{0,5}))?\.jsonl")
ATTACHMENT = re.compile(r"sha256:([0-9a-f]{64})")


@dataclass(frozen=True)
class FileLog(Log):
    """A log in a file of its own. Its attachments are in a folder above it."""

    def side_file(self, name: str) -> bytes | None:
        match = ATTACHMENT.fullmatch(name)
        if not match:
            return None
        digest = match[1]
        # The log is <home>/sessions/<project>/<id>/<log>, or it is in an unpacked export.
        for folder in self.path.parents[:4]:
            names = [Path("attachments/v1/objects", digest[:2], digest), *_exported_files(folder, digest)]
            for candidate in names:
                data = read_file_inside(folder, candidate)
                if data is not None:
                    return data
        return None


class Dsh(Source):
    name = "dsh"
    title = "DSH"
    patterns = ("*.jsonl", "*.zstd", "session*.json")
    reader = DshReader
    resume_reads_prompt = True

    def folders(self) -> list[Path]:
        usual = folder_from_env("DSH_HOME", Path.home() / ".dsh") / "sessions"
        return list({usual: None, folder_from_env("DSH_SESSION_ROOT", usual): None})

    def match(self, probe: Probe) -> Match:
        if _key_and_version(probe.records):
            return Match.HEADER
        if not LOG_NAME.fullmatch(probe.path.name):
            return Match.NONE
        return Match.NAME_AND_RECORDS if _has_dsh_records(probe) else Match.NAME

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        if identity := _key_and_version(probe.records):
            return [FileLog(probe.path, *identity)]
        name = LOG_NAME.fullmatch(probe.path.name)
        if not name:
            return None
        # The folder is named after the session, so a log with a damaged header can still be read.
        if _has_dsh_records(probe):
            return [FileLog(probe.path, probe.path.parent.name, int(name[1] or 0))]
        if not probe.records and not probe.unfinished:
            raise UnreadableError(probe.why_not_json())
        return None

    def resume_arguments(self, key: str, path: str) -> list[str]:
        # Of the profiles that DSH comes with, only this one takes a session's id. "-" reads the prompt from the input.
        return ["dsh", "--profile", "headless", "--session-id", key, "-"]

    def label(self, record: Json) -> LineLabel:
        type = as_text(record.get("type"))
        packed = as_list(dig(record, "data", "texts") or dig(record, "data", "args")) if "seq0" in record else ()
        seq = as_int(record.get("seq", record.get("seq0")))
        return LineLabel(type, group_of(type), self.time_of(record), seq, packed)

    def time_of(self, record: Json) -> int | None:
        return as_time(record["time"] if "time" in record else record.get("time0", record.get("createdAt")))


def _exported_files(folder: Path, digest: str) -> list[Path]:
    """Return the files of an export that have this digest in their name, or in that of their folder."""
    patterns = (f"media/*{digest}*", f"files/*{digest}*", f"files/*{digest}*/*", f"files/*/{digest}/*")
    return [path for pattern in patterns for path in folder.glob(pattern)]


def _has_dsh_records(probe: Probe) -> bool:
    return any("seq" in record and "data" in record for record in probe.records)


def _key_and_version(records: list[Json]) -> tuple[str, int] | None:
    """Return the session's id and format version, or None if the first record is not a DSH header."""
    header = records[0] if records else {}
    key = as_text(header.get("id"))
    if key and header.get("type") == "session" and "createdAt" in header:
        return key, as_int(header.get("version")) or 0
    return None
