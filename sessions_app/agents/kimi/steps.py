"""Record the model's calls and their tokens."""

from typing import NamedTuple

from sessions_app.lib.json_values import as_int, as_object, as_text
from sessions_app.recorder import Billing, LinePosition, Recorder, Tokens, put_bounded
from sessions_app.transcript import Json, Purpose, Step

COUNT_NAMES = ("inputOther", "inputCacheRead", "inputCacheCreation", "output")


class HeldUsage(NamedTuple):
    """Tokens that wait for the end of their step, since only that line has the model's real name."""

    tokens: Tokens
    alias: str  # the user's name for the model, usually "provider/model"
    position: LinePosition


class Steps:
    """A step starts with the model's answer, because a request that was rejected makes no step."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.models: dict[str, str] = {}  # the real name of each alias
        self.alias = ""
        self.requested_at: int | None = None
        self.usage: HeldUsage | None = None
        self.answered_at: int | None = None
        self.is_cancelled = False
        self.is_compacting = False

    def use_alias(self, alias: str) -> None:
        if alias:
            self.alias = alias
            self.out.set_session(model=self.model_of(alias))

    def model_of(self, alias: str) -> str:
        return self.models.get(alias) or alias.split("/", 1)[-1]

    def read_begin(self, _event: Json) -> None:
        self.end_step()
        self.requested_at = self.out.time

    def read_cancel(self, record: Json) -> None:
        self.is_cancelled |= record.get("target") != "queued" and self.requested_at is not None

    def read_usage(self, record: Json) -> None:
        counts = as_object(record.get("usage"))
        tokens = Tokens(*(as_int(counts.get(name)) for name in COUNT_NAMES))
        usage = HeldUsage(tokens, as_text(record.get("model")), self.out.current_position())
        if record.get("usageScope") == "session":
            self.record_usage(usage, Purpose.COMPACTION if self.is_compacting else Purpose.OTHER)
            return
        if self.usage:
            self.record_usage(self.usage, Purpose.ATTEMPT)
        self.usage = usage
        self.answered_at = self.out.time
        self.use_alias(usage.alias)

    def note_reply(self) -> Step:
        """Return the open step, and start it if this is the first sign of the model's answer."""
        out = self.out
        if out.step:
            return out.step
        with out.at_time(self.answered_at or out.time):
            out.start_step(self.requested_at)
            return out.replied()

    def read_part(self, event: Json) -> None:
        step = self.note_reply()
        part = as_object(event.get("part"))
        if part.get("type") == "think":
            self.out.reasoning(as_text(part.get("think")), encrypted=bool(part.get("encrypted")))
            return
        self.out.reply(as_text(part.get("text")), cut_short=self.is_cancelled)
        if step.text_at is None and (started_at := as_int(event.get("startedAt"))):
            self.out.set_text_time(step, started_at)

    def read_end(self, event: Json) -> None:
        """End the step. The line's own tokens repeat the record, or are only a guess."""
        out = self.out
        if model := as_text(event.get("model")):
            put_bounded(self.models, self.alias, model)
            out.set_step_model(model)
            out.set_session(model=model)
        latency = as_int(event.get("llmFirstTokenLatencyMs"))
        if out.step and self.requested_at and latency is not None:
            out.set_first_token_time(out.step, self.requested_at + latency)
        self.end_step()

    def end_step(self) -> None:
        self.record_held_usage()
        self.out.end_step_at_last_activity()
        self.requested_at = self.answered_at = None
        self.is_cancelled = False

    def record_held_usage(self) -> None:
        if self.usage:
            self.record_usage(self.usage, Purpose.REPLY if self.out.step else Purpose.ATTEMPT)
            self.usage = None

    def record_usage(self, usage: HeldUsage, purpose: Purpose) -> None:
        """Record tokens. The provider is taken from the alias, since the log's field names only a protocol."""
        provider, slash, _ = usage.alias.partition("/")
        with self.out.at_position(usage.position):
            self.out.usage(
                usage.tokens, purpose, self.model_of(usage.alias), billing=Billing(provider if slash else "")
            )
