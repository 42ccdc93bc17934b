"""Record model calls, which have one line for each block, and end the turns whose end is not logged."""

from sessions_app.agents.claude.calls import Calls
from sessions_app.agents.claude.records import blocks_of
from sessions_app.agents.claude.usage import context_size, provider_of, record_usage
from sessions_app.lib.json_values import as_int, as_object, as_text, dig, text_of
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.transcript import Json, Kind, Status, Step

MAX_RECENT = 16


def _looks_final(record: Json, stop_reason: str, block_type: str) -> bool:
    """Return whether a line looks like the end of the model's answer."""
    if stop_reason:
        return stop_reason not in ("tool_use", "pause_turn")
    # Releases that do not number their blocks also leave out the stop reason of a finished reply.
    return block_type == "text" and "apiBlockIndex" not in record


class Replies:
    """Handles `assistant` records, and decides where steps and turns begin and end."""

    def __init__(self, out: Recorder, calls: Calls) -> None:
        self.out = out
        self.calls = calls
        self.reply_key = ""  # of the current reply
        self.usage_keys: dict[str, str] = {}  # by reply key, because a gateway may use a reply's key again
        self.context_size = 0
        self.got_prompt = False  # a prompt came after the current reply's last line
        self.got_user_record = False  # any `user` record came after it, such as a result
        self.request_times: list[int] = []  # they are written earlier than the messages around them
        self.ready_at = 0  # the time of the latest message; the next request was sent no earlier
        self.pending_command = ""  # a slash command, which names the turn if the model answers it
        self.has_tool_call = False  # the current reply asks for a tool
        self.is_final = False  # the turn is over unless more follows

    def on_request(self) -> None:
        """Remember when a request was sent to the model."""
        if self.out.time:
            self.request_times = [*self.request_times[-MAX_RECENT:], self.out.time]

    def update_ready_time(self) -> None:
        """Note that the next request to the model was sent no earlier than the current message."""
        # Attachments are stamped as late as the reply that they precede, and a step includes its retries.
        if not self.out.type.startswith(("attachment", "system/api_error")):
            self.ready_at = max(self.ready_at, self.out.time or 0)

    def expect_reply(self) -> None:
        """Note input that the model will answer, and start a turn if none is open."""
        self.is_final = False
        self.got_prompt = True
        self.pending_command = ""
        if not self.out.open_turn:
            self.out.start_turn()

    def end_turn_if_over(self, unanswered: Status | None = None) -> None:
        """End the turn as completed if its last reply was final, or else with the status `unanswered`, if given.

        Only Claude Code's terminal interface logs the end of a turn.
        """
        status = Status.COMPLETED if self.is_final else unanswered
        if status:
            self.out.end_turn_at_last_activity(status)

    def record_line(self, record: Json, *, copied: bool) -> None:
        """Record one line of a reply. `copied` says that it is a copy from the parent session."""
        out = self.out
        message = as_object(record.get("message"))
        if record.get("isApiErrorMessage"):
            if self.pending_command:
                self.ensure_turn(self.ready_at)
            out.end_turn(Status.FAILED, text_of(message.get("content")))
            return
        if message.get("model") == "<synthetic>":
            out.event(Kind.NOTE, text_of(message.get("content")))
            return
        key = as_text(message.get("id")) + as_text(record.get("requestId"))
        is_first_line = not key or key not in self.usage_keys or self.is_new_reply_with_old_id(record)
        if is_first_line:
            self.start_reply(key, copied)
            out.set_session(provider=provider_of(record))
        # A late line of an earlier reply adds its block and its usage, but does not change the current step.
        step = out.replied(message.get("model")) if out.step and key == self.reply_key else None
        stop_reason = as_text(message.get("stop_reason"))
        block_type = ""
        for block in blocks_of(message.get("content")):
            block_type = as_text(block.get("type"))
            if step:
                self.set_block_time(step, block_type, record, is_first_line)
            self.record_block(block_type, block, record, stop_reason)
        record_usage(out, record, self.usage_keys[key])
        if key == self.reply_key:
            self.context_size = context_size(record)
            self.got_prompt = self.got_user_record = False
        if step:
            self.is_final = _looks_final(record, stop_reason, block_type) and not self.has_tool_call

    def is_new_reply_with_old_id(self, record: Json) -> bool:
        """Return whether a line with a known id starts a new reply, because a gateway gives all replies one id.

        A result before the line does not prove it, since tools start while a reply is still streaming.
        """
        if record.get("requestId") or not (self.got_prompt or self.got_user_record):
            return False
        blocks = blocks_of(dig(record, "message", "content"))
        is_further_call = bool(blocks) and blocks[0].get("type") == "tool_use"
        context_grew = 0 < self.context_size < context_size(record)
        return self.got_prompt or context_grew or not is_further_call

    def start_reply(self, key: str, copied: bool) -> None:
        """Start the step of a new reply, at the time when its request was sent."""
        out = self.out
        now = out.time or 0
        sent_at = next((time for time in self.request_times if self.ready_at <= time <= now), min(self.ready_at, now))
        if not copied and out.open_turn and out.open_turn.id < out.head.own_from:
            self.end_turn_if_over(Status.INTERRUPTED)  # what a fork adds to its parent's turn must count as its own
        self.ensure_turn(sent_at)
        step = out.start_step(sent_at or None)
        self.reply_key = key
        self.has_tool_call = False
        put_bounded(self.usage_keys, key, str(step.id), MAX_RECENT)

    def ensure_turn(self, started_at: int) -> None:
        """Start a turn without a prompt if none is open. It is named after the pending slash command."""
        if self.out.open_turn:
            return
        self.out.start_turn()
        if started_at:
            self.out.set_turn_start(started_at)
        self.out.set_turn_prompt(self.pending_command)
        self.pending_command = ""

    def record_block(self, type: str, block: Json, record: Json, stop_reason: str) -> None:
        """Record one block of a reply: text, reasoning, a tool call or a provider's tool result."""
        out = self.out
        if type == "text":
            out.reply(as_text(block.get("text")), cut_short=stop_reason == "max_tokens")
        elif type in ("thinking", "redacted_thinking"):
            thought = as_text(block.get("thinking"))
            ms = as_int(record.get("thinkingDurationMs"))
            pace = {"ms": ms, "rates": [round(len(thought) * 1000 / ms)]} if ms else None
            out.reasoning(thought, encrypted=True, pace=pace)
        elif type == "tool_use":
            self.has_tool_call = True
            self.calls.record_call(block)
        elif type in ("server_tool_use", "mcp_tool_use"):
            self.calls.record_call(block)
        elif type.endswith("tool_result"):
            self.calls.record_server_result(block)
        elif type == "fallback":
            out.event(Kind.NOTE, label=type)
        else:
            out.event(Kind.UNKNOWN, label=type)

    def set_block_time(self, step: Step, type: str, record: Json, is_first_line: bool) -> None:
        """Give the step the time at which a block began to stream.

        A line's time is when its block was complete, and only some lines say how long the block streamed.
        """
        out = self.out
        streamed_ms = as_int(record.get("thinkingDurationMs", record.get("toolInputStreamMs")))
        began_at = None
        if out.time and streamed_ms is not None:
            began_at = max(out.time - streamed_ms, step.started_at or 0)
        if is_first_line:
            out.set_first_token_time(step, began_at)
        if type == "tool_use" and not self.has_tool_call:
            out.set_arguments_time(step, began_at)
        elif type == "text" and not is_first_line and not self.has_tool_call:
            out.set_text_time(step, step.text_at or self.ready_at or None)
