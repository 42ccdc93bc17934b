"""Record the model's calls. What the log names a turn is one such call with its tools, which is a step here."""

from sessions_app.agents.copilot.calls import Calls
from sessions_app.agents.copilot.usage import Totals, parse_tokens
from sessions_app.lib.json_values import as_int, as_object, as_objects, as_text
from sessions_app.recorder import Recorder, Tokens
from sessions_app.transcript import Json, Status, Step


class Steps:
    """A step starts with the model's answer, because a request that was cancelled or failed makes no step."""

    def __init__(self, out: Recorder, calls: Calls) -> None:
        self.out = out
        self.calls = calls
        self.totals = Totals(out)
        self.is_requested = False  # between the lines that start and end a model call
        self.requested_at: int | None = None
        self.has_usage = False
        self.is_last_of_turn = False

    def read_start(self, _data: Json) -> None:
        self.end_step()
        self.is_requested = True
        self.requested_at = self.out.time

    def read_end(self, _data: Json) -> None:
        """End the step. No line ends a turn, so a step without tool calls does."""
        ends_turn = self.is_last_of_turn
        self.end_step()
        if ends_turn:
            self.out.end_turn(Status.COMPLETED)

    def read_task_complete(self, _data: Json) -> None:
        """In autopilot mode, the model ends its turn with a tool call."""
        self.is_last_of_turn = True
        if not self.is_requested:
            self.read_end({})

    def end_step(self) -> None:
        self.out.end_step_at_last_activity()
        self.is_requested = self.has_usage = self.is_last_of_turn = False

    def read_usage(self, data: Json) -> None:
        """Record the tokens and the speed of a call. This line comes just before the call's message."""
        out = self.out
        usage = as_object(data.get("usage"))
        if not self.is_requested:
            self.end_step()
        out.set_context_window(as_int(usage.get("maxPromptTokens")))
        step = self.note_reply(usage)
        out.usage(parse_tokens(usage), model=usage.get("model"))
        self.has_usage = self.totals.has_call_records = True
        duration = as_int(usage.get("duration"))
        first_token_ms = as_int(usage.get("timeToFirstTokenMs"))
        if out.time and duration is not None and first_token_ms is not None:
            out.set_first_token_time(step, max(out.time - duration, step.started_at or 0) + first_token_ms)
            if usage.get("reasoningTokens") == 0:
                out.set_text_time(step, step.first_token_at)

    def read_message(self, data: Json) -> None:
        """Record an answer with its calls. After a background command, Copilot CLI adds one that is not a step."""
        out = self.out
        requests = as_objects(data.get("toolRequests"))
        is_from_model = self.is_requested or data.get("model") or "outputTokens" in data or not requests
        if is_from_model:
            if not self.is_requested and not self.has_usage:  # some releases mark no start for a subagent's calls
                self.end_step()
            self.note_reply(data)
            self.record_output_tokens(data)
            self.is_last_of_turn = not requests
            self.has_usage = self.has_usage and self.is_requested
        elif not out.open_turn:
            out.start_turn()
        is_encrypted = bool(data.get("reasoningOpaque") or data.get("encryptedContent"))
        out.reasoning(as_text(data.get("reasoningText")), encrypted=is_encrypted)
        out.reply(as_text(data.get("content")))
        for request in requests:
            self.calls.record_call(request.get("toolCallId"), request.get("name"), request.get("arguments"))

    def note_reply(self, data: Json) -> Step:
        out = self.out
        if not out.step:
            last_activity = out.open_turn.ended_at if out.open_turn else None
            started_at = self.requested_at if self.is_requested else last_activity
            if not out.open_turn:  # a notification has woken the agent
                with out.at_time(started_at or out.time):
                    out.start_turn()
            out.start_step(started_at)
        self.totals.has_calls_since_exit = True
        return out.replied(data.get("model"))

    def record_output_tokens(self, message: Json) -> None:
        """Record the one figure that older releases have for each call."""
        if "outputTokens" in message and not self.has_usage:
            self.totals.has_output_counts = True
            self.out.usage(Tokens(output=message["outputTokens"]), key=as_text(message.get("apiCallId")))
