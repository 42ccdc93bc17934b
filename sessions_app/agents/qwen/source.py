"""Find Qwen Code's logs, and the session that each holds."""

import re
from collections.abc import Iterable
from os.path import expandvars
from pathlib import Path

from sessions_app.agents.base import LineLabel, Log, Match, Probe, Source, folder_from_env, records_containing
from sessions_app.agents.qwen.outputs import ChatLog
from sessions_app.agents.qwen.reader import QwenReader
from sessions_app.agents.qwen.records import GROUPS, full_type, is_own_record
from sessions_app.agents.qwen.subagents import meta_file, subagent_log
from sessions_app.lib.json_values import as_text, as_time, parse_or_none
from sessions_app.transcript import Group, Json

STRING = r'"(?:[^"\\]|\\.)*"'
# The settings may have comments, so they are not JSON. This skips comments and other strings, and finds the one value.
OUTPUT_FOLDER_SETTING = re.compile(rf'//.*|/\*[\s\S]*?\*/|"runtimeOutputDir"\s*:\s*({STRING})|{STRING}')


class Qwen(Source):
    name = "qwen"
    title = "Qwen Code"
    patterns = ("*.jsonl",)
    reader = QwenReader
    archive_folder = "chats/archive"
    unrecorded = frozenset({"approvals", "retries"})

    def folders(self) -> list[Path]:
        home = folder_from_env("QWEN_HOME", Path.home() / ".qwen")
        return [folder_from_env("QWEN_RUNTIME_DIR", _output_folder(home) or home) / "projects"]

    def match(self, probe: Probe) -> Match:
        return Match.HEADER if any(map(is_own_record, probe.records)) else Match.NONE

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        if not _has_message(probe):
            return []  # the user only ran commands such as /help
        first = next(filter(is_own_record, probe.records))
        if first.get("isSidechain") and as_text(first.get("agentId")):
            return [subagent_log(probe.path, first)]
        return [ChatLog(probe.path, as_text(first["sessionId"]))]

    def stamp(self, path: Path) -> str:
        """Return whether a subagent's meta file exists, since it can appear after the log."""
        return "meta" if path.name.startswith("agent-") and meta_file(path).exists() else ""

    def resume_arguments(self, key: str, path: str) -> list[str]:
        return ["qwen", "--resume", key]

    def label(self, record: Json) -> LineLabel:
        type = full_type(record)
        group = GROUPS.get(type) or GROUPS.get(type.partition("/")[0], Group.SESSION)
        return LineLabel(type, group, as_time(record.get("timestamp")))


def _output_folder(home: Path) -> Path | None:
    """Return the folder that the user's settings name for logs. A relative one differs for each project."""
    try:
        settings = (home / "settings.json").read_text("utf-8", "replace")
        quoted = next(filter(None, OUTPUT_FOLDER_SETTING.findall(settings)), "")
        folder = Path(expandvars(as_text(parse_or_none(quoted)))).expanduser()
    except (OSError, RuntimeError):  # the second is for an unknown user in "~name"
        return None
    return folder if folder.is_absolute() else None


def _has_message(probe: Probe) -> bool:
    if any("message" in record for record in probe.records):
        return True
    with probe.open() as file:
        return any(records_containing(file, b'"parts"'))
