"""Record the model's calls, and work out how each turn ended, which no line says."""

from typing import NamedTuple

from sessions_app.agents.parts import texts_of
from sessions_app.agents.qwen.calls import Calls
from sessions_app.agents.qwen.records import message_parts
from sessions_app.lib.json_values import as_int, as_object, as_text
from sessions_app.recorder import LinePosition, Recorder, Tokens
from sessions_app.transcript import Json, Purpose, Relation, Status

# The prompt, its cached part, the answer, the thoughts and the total, in a reply and in telemetry.
REPLY_COUNTS = (
    "promptTokenCount", "cachedContentTokenCount", "candidatesTokenCount", "thoughtsTokenCount", "totalTokenCount",
)  # fmt: skip
TELEMETRY_COUNTS = (
    "input_token_count", "cached_content_token_count", "output_token_count", "thoughts_token_count",
    "total_token_count",
)  # fmt: skip


class Ending(NamedTuple):
    """How the open turn ended, unless the model goes on."""

    status: Status
    position: LinePosition
    error: str = ""


class Response(NamedTuple):
    """What telemetry says about a model call, just before the line with its reply."""

    model: str
    tokens: Tokens
    started_at: int | None
    first_token_ms: int | None


class Steps:
    def __init__(self, out: Recorder, calls: Calls) -> None:
        self.out = out
        self.calls = calls
        self.ending: Ending | None = None
        self.response: Response | None = None

    # Turns

    def expect_end(self, status: Status, error: str = "") -> None:
        self.ending = Ending(status, self.out.current_position(), error)

    def end_turn_if_over(self) -> None:
        if ending := self.ending:
            self.ending = None
            with self.out.at_position(ending.position):
                self.out.end_step_at_last_activity()
                self.out.end_turn(ending.status, ending.error)

    def end_turn(self) -> None:
        """End the open turn, because another begins. With no sign of its end, it was cut off."""
        self.end_turn_if_over()
        self.out.end_step_at_last_activity()
        self.out.end_turn_at_last_activity(Status.INTERRUPTED)
        self.response = None

    def continue_turn(self) -> None:
        """Note that the model was asked again. So a failed request was retried, and the turn is not over."""
        out = self.out
        if self.ending and self.ending.status is Status.FAILED:
            with out.at_position(self.ending.position):
                out.retry(self.ending.error)
        self.ending = None
        if not out.open_turn and out.turn and out.turn.id >= out.head.own_from:
            out.reopen_turn()

    # Telemetry

    def read_error(self, event: Json) -> None:
        if self.out.open_turn:  # requests between turns are Qwen Code's own
            self.out.end_step_at_last_activity()
            self.continue_turn()
            self.expect_end(Status.FAILED, as_text(event.get("error_message")) or as_text(event.get("error")))

    def read_response(self, event: Json) -> None:
        now = self.out.time
        duration = as_int(event.get("duration_ms"))
        started_at = now - duration if now and duration is not None else None
        tokens = _parse_tokens(event, TELEMETRY_COUNTS)
        self.response = Response(as_text(event.get("model")), tokens, started_at, as_int(event.get("ttft_ms")))

    def record_compaction_usage(self) -> None:
        """Record the tokens of the response that has no reply, because it wrote a summary."""
        if response := self.response:
            self.response = None
            self.out.usage(response.tokens, Purpose.COMPACTION, response.model)

    # Replies

    def read_reply(self, record: Json) -> None:
        """Record a model call. In a subagent's log, each of its tool calls follows on a line of its own."""
        out = self.out
        is_subagent = out.head.relation == Relation.SUBAGENT
        parts = message_parts(record)
        requests = [as_object(part["functionCall"]) for part in parts if "functionCall" in part]
        usage = as_object(record.get("usageMetadata"))
        is_cut_short = not (usage or self.response or requests or is_subagent or record.get("subtype"))
        self.continue_turn()
        if not is_subagent or "agentRound" in record or usage or not out.step:
            self.start_step(record)
        out.usage(_parse_tokens(usage, REPLY_COUNTS))
        out.reasoning("".join(as_text(part.get("text")) for part in parts if part.get("thought")))
        text = "".join(texts_of(parts))
        out.reply(text, cut_short=is_cut_short)
        for request in requests:
            self.calls.record_call(request)
        if not requests and (text or not is_subagent):
            self.expect_end(Status.ABORTED if is_cut_short else Status.COMPLETED)
        if not is_subagent:
            self.end_turn_if_over()

    def start_step(self, record: Json) -> None:
        out = self.out
        response, self.response = self.response, None
        last_activity = out.open_turn.ended_at if out.open_turn else None
        self.out.end_step_at_last_activity()
        out.set_context_window(as_int(record.get("contextWindowSize")))
        step = out.start_step(max(response.started_at or 0, last_activity or 0) if response else last_activity)
        out.replied(record.get("model") or (response and response.model))
        if response and response.started_at and response.first_token_ms is not None:
            out.set_first_token_time(step, max(response.started_at + response.first_token_ms, step.started_at or 0))


def _parse_tokens(usage: Json, names: tuple[str, ...]) -> Tokens:
    """Convert the counts. The prompt includes the cache. Only the total always includes the thoughts."""
    prompt, cached, answer, thoughts, total = (as_int(usage.get(name)) for name in names)
    if prompt is None:  # some servers report only a total, which is mostly input
        return Tokens(total and total - (answer or 0) - (cached or 0), cached, None, answer, thoughts)
    output = answer if total is None else max(total - prompt, answer or 0)
    return Tokens(prompt - (cached or 0), cached, None, output, thoughts)
