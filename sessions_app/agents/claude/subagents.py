"""Subagents whose work is in their parent's log. Their calls are nested in the call that started them."""

from sessions_app.agents.claude.calls import Calls
from sessions_app.agents.claude.records import blocks_of, results_of
from sessions_app.agents.claude.usage import record_usage
from sessions_app.lib.json_values import as_text, dig, text_of
from sessions_app.recorder import Recorder, hold
from sessions_app.transcript import Json, Kind, Purpose


class InlineSubagents:
    def __init__(self, out: Recorder, calls: Calls) -> None:
        self.out, self.calls = out, calls
        self.main_began = False
        self.owners: dict[str, str] = {}  # by the uuid of a subagent's message, the key of the call that started it

    def is_sidechain(self, record: Json) -> bool:
        """Release 1 mixes subagents' messages with the parent's. A file of nothing else is a session of its own."""
        if record.get("isSidechain") is not True:
            self.main_began = True
            return False
        if self.main_began or as_text(record.get("parentUuid")) in self.owners:
            return True
        return text_of(dig(record, "message", "content")) == "Warmup"

    def sidechain(self, record: Json) -> None:
        text = text_of(dig(record, "message", "content"))
        owner = self.owners.get(as_text(record.get("parentUuid")))
        if owner is None:
            owner = self.calls.delegation_for(text)
        hold(self.owners, as_text(record.get("uuid")), owner)
        if text:
            self.out.event(Kind.NOTE, text, "subagent")
        self.record_calls(record, owner)
        if record.get("type") == "assistant":
            record_usage(self.out, record, as_text(dig(record, "message", "id")), Purpose.OTHER)

    def record_calls(self, record: Json, owner: str) -> None:
        if self.out.held_call(owner):
            for block in blocks_of(dig(record, "message", "content")):
                if block.get("type") == "tool_use":
                    self.calls.call(block, parent=owner)
        for result in results_of(record):
            if self.out.held_call(result.get("tool_use_id")):
                self.calls.result(result, record)
