"""Model calls, each spread over a line per block, and the turns whose end only they imply."""

from sessions_app.agents.claude.calls import Calls
from sessions_app.agents.claude.records import blocks_of
from sessions_app.agents.claude.usage import context_size, provider_of, record_usage
from sessions_app.lib.json_values import as_int, as_object, as_text, dig, text_of
from sessions_app.recorder import Recorder, hold, preview
from sessions_app.transcript import Json, Kind, Status, Step

RECENT = 16


class Replies:
    def __init__(self, out: Recorder, calls: Calls) -> None:
        self.out, self.calls = out, calls
        self.key = ""  # of the current reply
        self.usage_keys: dict[str, str] = {}  # by the keys of recent replies, which a gateway may use again
        self.context_size = 0
        self.prompted = False  # since the current reply's last line
        self.got_input = False  # any `user` record since then, such as a result
        self.requests: list[int] = []  # written in advance of the messages around them
        self.ready_at = 0  # the latest message, after which the next request can have been sent
        self.command = ""  # names the turn, if the model answers it
        self.called = False  # the current reply asks for a tool
        self.answered = False  # the turn is over unless more follows

    def requested(self) -> None:
        if self.out.time:
            self.requests = [*self.requests[-RECENT:], self.out.time]

    def waited(self) -> None:
        # Attachments are stamped as late as the reply that they precede, and a step includes its retries.
        if not self.out.type.startswith(("attachment", "system/api_error")):
            self.ready_at = max(self.ready_at, self.out.time or 0)

    def expect(self) -> None:
        """Input has come that the model will answer."""
        self.answered, self.prompted, self.command = False, True, ""
        if not self.out.open_turn:
            self.out.start_turn()

    def settle(self, unanswered: Status | None = None) -> None:
        """End the turn if it looks over, or else as `unanswered`. Only the terminal UI writes down that it is."""
        if status := Status.COMPLETED if self.answered else unanswered:
            self.out.end_turn_in_hindsight(status)

    def add(self, record: Json, *, copied: bool) -> None:
        out, message = self.out, as_object(record.get("message"))
        if record.get("isApiErrorMessage"):
            if self.command:
                self.open_turn(self.ready_at)
            out.end_turn(Status.FAILED, text_of(message.get("content")))
            return
        if message.get("model") == "<synthetic>":
            out.event(Kind.NOTE, text_of(message.get("content")))
            return
        key = as_text(message.get("id")) + as_text(record.get("requestId"))
        first = not key or key not in self.usage_keys or self.reuses_id(record)
        if first:
            self.begin(key, copied)
            out.head.provider = provider_of(record)
        # A straggler from an earlier reply adds its block and its usage, and says nothing of the current one.
        step = out.replied(message.get("model")) if out.step and key == self.key else None
        stop, type = as_text(message.get("stop_reason")), ""
        for block in blocks_of(message.get("content")):
            type = as_text(block.get("type"))
            if step:
                self.time_block(step, type, record, first)
            self.block(type, block, record, stop)
        record_usage(out, record, self.usage_keys[key])
        if key == self.key:
            self.context_size, self.prompted, self.got_input = context_size(record), False, False
        if step:
            # Releases that do not number their blocks leave the stop reason out of finished replies too.
            final = stop not in ("tool_use", "pause_turn") if stop else type == "text" and "apiBlockIndex" not in record
            self.answered = final and not self.called

    def reuses_id(self, record: Json) -> bool:
        """A gateway may give all replies one id. A result alone proves nothing: tools start while a reply streams."""
        if record.get("requestId") or not (self.prompted or self.got_input):
            return False
        blocks, size = blocks_of(dig(record, "message", "content")), context_size(record)
        is_further_call = bool(blocks) and blocks[0].get("type") == "tool_use"
        context_grew = 0 < self.context_size < size
        return self.prompted or context_grew or not is_further_call

    def begin(self, key: str, copied: bool) -> None:
        out, now = self.out, self.out.time or 0
        sent = next((time for time in self.requests if self.ready_at <= time <= now), min(self.ready_at, now))
        if not copied and out.open_turn and out.open_turn.id < out.head.own_from:
            self.settle(Status.INTERRUPTED)  # what a fork adds to its parent's turn must count as its own
        self.open_turn(sent)
        step = out.start_step(sent or None)
        self.key, self.called = key, False
        hold(self.usage_keys, key, str(step.id), RECENT)

    def open_turn(self, started_at: int) -> None:
        if not self.out.open_turn:
            turn = self.out.start_turn()
            turn.started_at, turn.prompt, self.command = started_at or turn.started_at, preview(self.command), ""

    def block(self, type: str, block: Json, record: Json, stop: str) -> None:
        out = self.out
        if type == "text":
            out.reply(as_text(block.get("text")), cut_short=stop == "max_tokens")
        elif type in ("thinking", "redacted_thinking"):
            thought, ms = as_text(block.get("thinking")), as_int(record.get("thinkingDurationMs"))
            pace = {"ms": ms, "rates": [round(len(thought) * 1000 / ms)]} if ms else None
            out.reasoning(thought, encrypted=True, pace=pace)
        elif type == "tool_use":
            self.called = True
            self.calls.call(block)
        elif type in ("server_tool_use", "mcp_tool_use"):
            self.calls.call(block)
        elif type.endswith("tool_result"):
            self.calls.server_result(block)
        elif type == "fallback":
            out.event(Kind.NOTE, label=type)
        else:
            out.event(Kind.UNKNOWN, label=type)

    def time_block(self, step: Step, type: str, record: Json, first: bool) -> None:
        """A line is stamped when its block is complete, and some say how long the block streamed."""
        now, ms = self.out.time, as_int(record.get("thinkingDurationMs", record.get("toolInputStreamMs")))
        began = max(now - ms, step.started_at or 0) if now and ms is not None else None
        if first:
            step.first_token_at = began
        if type == "tool_use" and not self.called:
            step.arguments_at = began
        elif type == "text" and not first and not self.called:
            step.text_at = step.text_at or self.ready_at or None
