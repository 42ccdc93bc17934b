"""Find Pi's logs."""

from collections.abc import Iterable
from pathlib import Path

from sessions_app.agents.base import LineLabel, Log, Match, Probe, Source, folder_from_env
from sessions_app.agents.pi import files
from sessions_app.agents.pi.entries import label_of
from sessions_app.agents.pi.reader import PiReader
from sessions_app.lib.json_values import as_int, dig
from sessions_app.transcript import Json


class Pi(Source):
    name = files.PI
    title = "Pi"
    patterns = ("*.jsonl",)
    reader = PiReader
    unrecorded = frozenset({"approvals", "first_token"})

    def folders(self) -> list[Path]:
        usual = folder_from_env("PI_CODING_AGENT_DIR", Path.home() / ".pi" / "agent") / "sessions"
        return list(dict.fromkeys([usual, folder_from_env("PI_CODING_AGENT_SESSION_DIR", usual)]))

    def match(self, probe: Probe) -> Match:
        return files.match_format(probe)

    def logs(self, probe: Probe) -> Iterable[Log] | None:
        if files.identify_agent(probe) != self.name:
            return None
        version = as_int(dig(files.find_header(probe.records), "version")) or 1
        return [Log(probe.path, files.session_id(probe), version, files.fork_facts(probe))]

    def resume_arguments(self, key: str, path: str) -> list[str]:
        return ["pi", "--session", key]

    def label(self, record: Json) -> LineLabel:
        return label_of(record)
