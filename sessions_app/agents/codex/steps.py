"""Record model calls and their tokens. No line marks a model call, so its bounds are inferred from other lines."""

from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_int, as_object, as_text, as_time
from sessions_app.recorder import Billing, LinePosition, Recorder, Tokens
from sessions_app.recorder.messages import PRICED_TIERS
from sessions_app.transcript import Json, Kind, Purpose, Step


class PendingUsage(NamedTuple):
    """Token counts whose purpose is not known yet."""

    position: LinePosition
    tokens: Tokens
    model: str
    key: str
    billing: Billing


class Steps:
    """Starts a step for each model call, and gives it its tokens and times."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.model = ""
        self.service_tier = ""
        # The bare and early generations write a model call's items together, after its tokens. Each tool call is then
        # beside its output.
        self.batched = True
        self.has_usage_records = False  # if so, the running totals only repeat them
        self.last_total: Any = None
        self.pending_usage: PendingUsage | None = None
        self.asked_at: int | None = None  # when the model had all its input
        self.step_is_over = True  # the next item belongs to a new call
        self.step_has_usage = False
        self.written_late = False  # its items came after its tokens, so their times say nothing
        self.first_step: Step | None = None  # of the open turn
        self.stream_starts: dict[str, int] = {}  # when each type of item began to stream
        self.awaits_items = False  # a batched call was made, and its items are yet to come
        self.screen_texts: list[tuple[LinePosition, Kind, str]] = []  # what the screen showed of that call

    def mark_new_input(self) -> None:
        """Note that the model was given new input, so its next item starts a new step."""
        self.step_is_over = True
        self.asked_at = self.out.time

    def on_batched_request(self) -> None:
        """Record what the last model call left pending, and note a new one whose items are written when it ends."""
        self.flush()
        self.mark_new_input()
        self.awaits_items = True

    def on_tool_output(self) -> None:
        """End the step at a tool's output, except in batched logs, where more calls of the step can follow."""
        if not self.batched:
            self.mark_new_input()

    def on_model_item(self) -> None:
        """Start or continue the step for an item from the model. Call it before recording the item."""
        out = self.out
        if self.batched and self.pending_usage:
            with out.at_position(self.pending_usage.position):
                self.ensure_step()
                self.record_pending_usage(Purpose.REPLY)
        step = self.ensure_step()
        self.written_late = self.step_has_usage
        if not self.step_has_usage:
            out.replied(self.model)
        for phase, time in self.stream_starts.items():
            if time >= (step.started_at or 0):
                if not step.first_token_at:
                    out.set_first_token_time(step, time)
                if not step.text_at and phase == "AgentMessage":
                    out.set_text_time(step, time)
        self.clear_stream()

    def clear_stream(self) -> None:
        """Forget what is known about items that were streaming."""
        self.stream_starts = {}
        self.screen_texts = []
        self.awaits_items = False

    def ensure_step(self) -> Step:
        """Return the open step, or start a new one if the last is over."""
        out = self.out
        if out.step and not self.step_is_over:
            return out.step
        if not self.batched:
            self.record_pending_usage(Purpose.OTHER)
        step = out.start_step(self.asked_at if out.open_turn else None)
        out.set_step_model(self.model)
        self.step_is_over = self.step_has_usage = False
        if step.number == 1:
            self.first_step = step
        return step

    def on_item_streamed(self, event: Json) -> None:
        """Remember when a reasoning or message item began to stream."""
        if time := as_time(event.get("started_at_ms")):
            self.stream_starts.setdefault(event["item"]["type"], time)

    def on_screen_text(self, kind: Kind, text: Any) -> None:
        """Keep a text that the screen showed. It is all that remains of a batched call that is cut off."""
        if self.awaits_items:
            self.ensure_step()
            self.screen_texts.append((self.out.current_position(), kind, as_text(text)))

    def set_first_token_from_turn_end(self, end: Json) -> None:
        """Give the turn's first step the time of its first token, which legacy logs give only at the turn's end."""
        step = self.first_step
        took = as_int(end.get("duration_ms"))
        waited = as_int(end.get("time_to_first_token_ms"))
        if step and step.first_token_at is None and self.out.time and took is not None and waited is not None:
            time = self.out.time - took + waited
            if (step.started_at or time) <= time <= (step.replied_at or 0):
                self.out.set_first_token_time(step, time)

    def flush(self) -> None:
        """Record the screen texts and the tokens that are still pending, because their model call is over."""
        for position, kind, text in self.screen_texts:
            with self.out.at_position(position):
                self.out.event(kind, text)
        self.record_pending_usage(Purpose.OTHER)
        self.clear_stream()

    def on_compaction(self) -> None:
        """Record the pending tokens as the cost of a compaction, and end the step."""
        self.record_pending_usage(Purpose.COMPACTION)
        self.flush()
        self.mark_new_input()

    def on_usage_record(self, record: Json) -> None:
        """Take a model call's tokens from a usage record, and ignore the running totals from now on."""
        self.has_usage_records = True
        self.add_usage(as_object(record.get("usage")), as_text(record.get("model")), as_text(record.get("response_id")))

    def update_context_window(self, fields: Json) -> None:
        if tokens := as_int(fields.get("model_context_window")):
            self.out.set_context_window(tokens)

    def on_token_count(self, event: Json) -> None:
        """Update the context window. If the log has no usage records, also take the latest model call's tokens."""
        info = as_object(event.get("info"))
        self.update_context_window(info)
        total = info.get("total_token_usage")
        last = as_object(info.get("last_token_usage"))
        # Each figure is written several times, and one without input or output only estimates the context's size.
        if total and total != self.last_total and not self.has_usage_records:
            self.last_total = total
            if last.get("input_tokens") or last.get("output_tokens"):
                self.add_usage(last)

    def add_usage(self, usage: Json, model: str = "", key: str = "") -> None:
        """Record tokens for the open step. If no step needs them, keep them until a later line shows their purpose."""
        self.record_pending_usage(Purpose.OTHER)
        billing = Billing(self.out.head.provider, self.service_tier if self.service_tier in PRICED_TIERS else "")
        self.pending_usage = PendingUsage(
            self.out.current_position(), _parse_tokens(usage), model or self.model, key, billing
        )
        if self.out.step and not self.step_has_usage and not (self.batched and self.step_is_over):
            self.record_pending_usage(Purpose.REPLY)

    def record_pending_usage(self, purpose: Purpose) -> None:
        """Record any pending tokens at their own line and with this purpose. A reply's tokens may end its step."""
        usage = self.pending_usage
        if not usage:
            return
        self.pending_usage = None
        with self.out.at_position(usage.position):
            if purpose is Purpose.REPLY:
                if not self.step_is_over:
                    self.out.replied(usage.model)
                    if not self.batched:
                        self.mark_new_input()
                self.step_has_usage = True
            self.out.usage(usage.tokens, purpose, usage.model, usage.key, usage.billing)


def _parse_tokens(usage: Json) -> Tokens:
    """Convert Codex's counts, whose input includes the cached tokens."""
    names = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens")
    whole, read, written = (as_int(usage.get(name)) for name in names)
    fresh = None if whole is None else whole - (read or 0) - (written or 0)
    return Tokens(fresh, read, written, usage.get("output_tokens"), usage.get("reasoning_output_tokens"))
