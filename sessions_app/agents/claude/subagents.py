"""Record subagents whose messages are in their parent's log. Claude Code calls those messages a sidechain."""

from sessions_app.agents.claude.calls import Calls
from sessions_app.agents.claude.records import blocks_of, results_of
from sessions_app.agents.claude.usage import record_usage
from sessions_app.lib.json_values import as_text, dig, text_of
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.transcript import Json, Kind, Purpose


class InlineSubagents:
    """Nests a subagent's calls in the call that started it."""

    def __init__(self, out: Recorder, calls: Calls) -> None:
        self.out = out
        self.calls = calls
        self.main_session_began = False
        # By the uuid of a subagent's message, the key of the call that started it.
        self.parent_keys: dict[str, str] = {}

    def is_sidechain(self, record: Json) -> bool:
        """Return whether a message is a subagent's inside its parent's log, as release 1 writes them.

        A file that has only a subagent's messages is a session of its own, so the answer there is no.
        """
        if record.get("isSidechain") is not True:
            self.main_session_began = True
            return False
        if self.main_session_began or as_text(record.get("parentUuid")) in self.parent_keys:
            return True
        return text_of(dig(record, "message", "content")) == "Warmup"

    def record_message(self, record: Json) -> None:
        """Record a subagent's message: its text as a note, its calls and results, and its tokens."""
        text = text_of(dig(record, "message", "content"))
        parent_key = self.parent_keys.get(as_text(record.get("parentUuid")))
        if parent_key is None:
            parent_key = self.calls.pop_delegation(text)
        put_bounded(self.parent_keys, as_text(record.get("uuid")), parent_key)
        if text:
            self.out.event(Kind.NOTE, text, "subagent")
        self.record_calls(record, parent_key)
        if record.get("type") == "assistant":
            record_usage(self.out, record, as_text(dig(record, "message", "id")), Purpose.OTHER)

    def record_calls(self, record: Json, parent_key: str) -> None:
        """Record the calls and results in a subagent's message, nested in the call with `parent_key`."""
        if self.out.find_call(parent_key):
            for block in blocks_of(dig(record, "message", "content")):
                if block.get("type") == "tool_use":
                    self.calls.record_call(block, parent=parent_key)
        for result in results_of(record):
            if self.out.find_call(result.get("tool_use_id")):
                self.calls.record_result(result, record)
