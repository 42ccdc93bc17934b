"""Record an assistant message: one model call with its tools, a compaction's summary, or a command of the user's."""

from sessions_app.agents.opencode import tools
from sessions_app.agents.opencode.usage import parse_tokens
from sessions_app.lib.json_values import as_text, as_time, dig
from sessions_app.recorder import Billing, Recorder, Tokens
from sessions_app.transcript import Json, Kind, Purpose, Status, Step

ABORTED = "MessageAbortedError"


class ModelCall:
    """A message that is a step. The step starts with its first content, because a request that failed makes no step."""

    def __init__(self, out: Recorder, start: Json, version: str) -> None:
        self.out = out
        self.version = version
        self.model = as_text(start.get("modelID"))
        self.provider = as_text(start.get("providerID"))
        self.started_at = out.time
        self.step: Step | None = None
        self.has_calls = False
        self.was_refused = False

    def read_text(self, part: Json) -> None:
        text = as_text(part.get("text"))
        is_first = self.step is None
        step = self.note_reply()
        started = as_time(part.get("started"))
        # Old releases overwrite the start of a text with its end.
        if started and started < (self.out.time or 0):
            if is_first:
                self.out.set_first_token_time(step, started)
            if part.get("type") == "text" and not step.text_at:
                self.out.set_text_time(step, started)
        if part.get("type") == "reasoning":
            self.out.reasoning(text, encrypted=bool(part.get("metadata")))
        else:
            self.out.reply(text)

    def read_call(self, call: Json) -> None:
        self.out.set_time(tools.true_start(call, self.started_at))
        self.note_reply()
        self.has_calls = True
        name = as_text(call.get("tool"))
        self.out.call(call.get("callID"), name, call.get("input"), tools.describe(name, call.get("input")))

    def read_result(self, result: Json) -> None:
        tools.record_result(self.out, result)
        self.was_refused = self.was_refused or tools.stops_turn(result)

    def read_end(self, end: Json) -> None:
        """Record the tokens, end the step, and end the turn unless the model will be called again."""
        out = self.out
        if tokens := parse_tokens(end, self.version):
            if not self.step:
                self.note_reply()
            self.record_usage(tokens, end, Purpose.REPLY)
        if out.step:
            out.end_step()
        if self.was_refused or dig(end, "error", "name") == ABORTED:
            out.end_turn(Status.ABORTED)
        elif end.get("error"):
            out.end_turn(Status.FAILED, error_message(end))
        elif end.get("finish") not in (None, "tool-calls", "unknown") and not self.has_calls:
            out.end_turn(Status.COMPLETED)

    def note_reply(self) -> Step:
        """Note that more of the answer has arrived, and return its step."""
        out = self.out
        if not self.step:
            if not out.open_turn:  # OpenCode goes on without a prompt, for example after a compaction
                out.reopen_turn()
            out.set_session(provider=self.provider)
            self.step = out.start_step(self.started_at)
        # A tool starts while the text before it is still open, so the lines' times can go backwards.
        if (out.time or 0) >= (self.step.replied_at or 0):
            out.replied(self.model)
        return self.step

    def record_usage(self, tokens: Tokens, end: Json, purpose: Purpose) -> None:
        # A cost of 0 means a subscription or an unknown price.
        billing = Billing(self.provider, recorded_usd=end.get("cost") or None)
        self.out.usage(tokens, purpose, self.model, as_text(end.get("id")), billing)


class Summary(ModelCall):
    """The message that a compaction puts in place of the earlier ones. It has tokens, but is not a step."""

    text = ""

    def read_text(self, part: Json) -> None:
        if part.get("type") == "text":
            self.text += as_text(part.get("text"))

    def read_end(self, end: Json) -> None:
        if not end.get("error"):
            self.out.compaction(self.text)
        if tokens := parse_tokens(end, self.version):
            self.record_usage(tokens, end, Purpose.COMPACTION)
        if dig(end, "error", "name") == ABORTED:
            self.out.end_turn(Status.ABORTED)
        elif end.get("error"):
            self.out.end_turn(Status.FAILED, error_message(end))


class UserCommand(ModelCall):
    """The message that OpenCode makes up for a shell command that the user ran with `!`."""

    def read_call(self, call: Json) -> None:
        self.out.event(Kind.COMMAND, f"!{as_text(dig(call, 'input', 'command'))}")

    def read_result(self, result: Json) -> None:
        self.out.event(Kind.COMMAND, tools.result_text(result), "output")


def error_message(record: Json) -> str:
    return as_text(dig(record, "error", "data", "message")) or as_text(dig(record, "error", "name"))
