"""Model calls and their tokens. No line stands for a call, so its bounds are told from the lines around it."""

from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_int, as_object, as_text, as_time
from sessions_app.recorder import Billing, Place, Recorder, Tokens
from sessions_app.transcript import Json, Kind, Purpose, Step

PRICED_TIERS = ("fast", "priority", "flex", "batch")


class Bill(NamedTuple):
    place: Place
    tokens: Tokens
    model: str
    key: str
    billing: Billing


class Steps:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.model = ""
        self.service_tier = ""
        # Before legacy, a call's items are written together after its tokens, each tool call beside its output.
        self.batched = True
        self.itemized = False  # each call has a usage record, which running totals only repeat
        self.total: Any = None
        self.unassigned: Bill | None = None
        self.asked_at: int | None = None  # when the model had all its input
        self.over = True  # the next item belongs to a new call
        self.billed = False
        self.written_late = False  # its items came after its tokens, so their times say nothing
        self.first: Step | None = None  # of the turn
        self.began: dict[str, int] = {}
        self.announced = False  # a batched call was made, and its items are yet to come
        self.echoes: list[tuple[Place, Kind, str]] = []

    def boundary(self) -> None:
        """The model was given something new, so what it says next is another call's."""
        self.over, self.asked_at = True, self.out.time

    def announce(self) -> None:
        self.settle()
        self.boundary()
        self.announced = True

    def tool_answered(self) -> None:
        if not self.batched:
            self.boundary()

    def item(self) -> None:
        """The model said something."""
        out = self.out
        if self.batched and self.unassigned:
            with out.back_at(self.unassigned.place):
                self.current()
                self.assign(Purpose.REPLY)
        step = self.current()
        self.written_late = self.billed
        if not self.billed:
            out.replied(self.model)
        for phase, time in self.began.items():
            if time >= (step.started_at or 0):
                step.first_token_at = step.first_token_at or time
                step.text_at = step.text_at or (time if phase == "AgentMessage" else None)
        self.began, self.echoes, self.announced = {}, [], False

    def current(self) -> Step:
        out = self.out
        if out.step and not self.over:
            return out.step
        if not self.batched:
            self.assign(Purpose.OTHER)
        step = out.start_step(self.asked_at if out.open_turn else None)
        step.model = self.model
        self.over = self.billed = False
        if step.number == 1:
            self.first = step
        return step

    def streamed(self, event: Json) -> None:
        if time := as_time(event.get("started_at_ms")):
            self.began.setdefault(event["item"]["type"], time)

    def echo(self, kind: Kind, text: Any) -> None:
        """A batched call that is cut off leaves nothing but what the screen showed of it."""
        if self.announced:
            self.current()
            self.echoes.append((self.out.here(), kind, as_text(text)))

    def time_first_token(self, end: Json) -> None:
        """A turn's end says how long its first token took, which is all that legacy logs know."""
        step, took, waited = self.first, as_int(end.get("duration_ms")), as_int(end.get("time_to_first_token_ms"))
        if step and step.first_token_at is None and self.out.time and took is not None and waited is not None:
            time = self.out.time - took + waited
            if (step.started_at or time) <= time <= (step.replied_at or 0):
                step.first_token_at = time
                self.out.amend(step)

    def settle(self) -> None:
        """No more will come of the current call."""
        for place, kind, text in self.echoes:
            with self.out.back_at(place):
                self.out.event(kind, text)
        self.assign(Purpose.OTHER)
        self.began, self.echoes, self.announced = {}, [], False

    def compacted(self) -> None:
        self.assign(Purpose.COMPACTION)
        self.settle()
        self.boundary()

    def usage_record(self, record: Json) -> None:
        self.itemized = True
        self.bill(as_object(record.get("usage")), as_text(record.get("model")), as_text(record.get("response_id")))

    def token_count(self, event: Json) -> None:
        info = as_object(event.get("info"))
        self.out.context_window = as_int(info.get("model_context_window")) or self.out.context_window
        total, last = info.get("total_token_usage"), as_object(info.get("last_token_usage"))
        # Each figure is written several times, and one without input or output only estimates the context's size.
        if total and total != self.total and not self.itemized:
            self.total = total
            if last.get("input_tokens") or last.get("output_tokens"):
                self.bill(last)

    def bill(self, usage: Json, model: str = "", key: str = "") -> None:
        """Without a step to pay for, only a later line tells what the call was."""
        self.assign(Purpose.OTHER)
        billing = Billing(self.out.head.provider, self.service_tier if self.service_tier in PRICED_TIERS else "")
        self.unassigned = Bill(self.out.here(), _tokens(usage), model or self.model, key, billing)
        if self.out.step and not self.billed and not (self.batched and self.over):
            self.assign(Purpose.REPLY)

    def assign(self, purpose: Purpose) -> None:
        if not (bill := self.unassigned):
            return
        self.unassigned = None
        with self.out.back_at(bill.place):
            if purpose is Purpose.REPLY:
                if not self.over:
                    self.out.replied(bill.model)
                    if not self.batched:
                        self.boundary()
                self.billed = True
            self.out.usage(bill.tokens, purpose, bill.model, bill.key, bill.billing)


def _tokens(usage: Json) -> Tokens:
    names = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens")
    whole, read, written = (as_int(usage.get(name)) for name in names)
    fresh = None if whole is None else whole - (read or 0) - (written or 0)
    return Tokens(fresh, read, written, usage.get("output_tokens"), usage.get("reasoning_output_tokens"))
