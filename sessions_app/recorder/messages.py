"""What the person and the model say, and what it costs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_int, as_objects, as_text
from sessions_app.recorder.events import hold, preview
from sessions_app.recorder.titles import is_command_with_option, plain_words
from sessions_app.recorder.turns import TurnRecorder
from sessions_app.transcript import Json, Kind, Part, Purpose, Relation, TodoSnapshot, Usage

MAX_CALL_USD = 1_000_000


class Tokens(NamedTuple):
    """Input excludes cache, and output includes reasoning. Anything but a number means not recorded."""

    input: Any = None
    cache_read: Any = None
    cache_write: Any = None
    output: Any = None
    reasoning: Any = None


class Billing(NamedTuple):
    """What decides a model call's price, besides its model and tokens. Values of the wrong type are ignored."""

    provider: Any = None  # without one, the session's current provider
    speed: Any = None  # a service tier with its own price, such as "fast"
    cache_write_1h: Any = None  # the part of the cache writes that is kept for an hour
    recorded_usd: Any = None  # the cost that the log itself gives


NO_BILLING = Billing()


class MessageRecorder(TurnRecorder):
    def __init__(self) -> None:
        super().__init__()
        self._usages: dict[str, Usage] = {}
        self._wants_better_prompt = False

    def restate(self) -> None:
        super().restate()
        for usage in self._usages.values():
            self.amend(usage)

    def inherit(self) -> None:
        """A fork goes by the prompt that it copied until it has one of its own."""
        copied = self.head.first_prompt
        super().inherit()
        if self.head.relation != Relation.SUBAGENT:
            self.head.first_prompt, self._wants_better_prompt = copied, True

    def prompt(self, text: str, images: Sequence[str] = ()) -> int:
        """It joins the open turn, as steering does. Call `start_turn` first if it begins a new one."""
        turn = self.open_turn or self.start_turn()
        text = as_text(text).strip()
        turn.prompt = turn.prompt or preview(text)
        if not self.head.first_prompt or self._wants_better_prompt:
            self._offer_first_prompt(text)
        return self.event(Kind.PROMPT, text, detail={"images": list(images)} if images else None)

    def _offer_first_prompt(self, text: str) -> None:
        words, weak = preview(plain_words(text)), is_command_with_option(text)
        if words and not (weak and self.head.first_prompt):
            self.head.first_prompt, self._wants_better_prompt = words, weak

    def reasoning(self, text: str, *, encrypted: bool = False, pace: Json | None = None) -> None:
        """`pace` is {"ms": how long it streamed, "rates": characters a second at even intervals}."""
        if as_text(text).strip():
            self.event(Kind.REASONING, text, detail=pace)
        elif encrypted:
            self.event(Kind.REASONING, detail={"encrypted": True})

    def reply(self, text: str, *, cut_short: bool = False) -> None:
        if as_text(text).strip():
            self.head.answer_number = self.event(Kind.REPLY, text, detail={"cut_short": True} if cut_short else None)

    def usage(
        self,
        tokens: Tokens,
        purpose: Purpose = Purpose.REPLY,
        model: Any = None,
        key: str = "",
        billing: Billing = NO_BILLING,
    ) -> None:
        """One model call. A later figure under the same `key` replaces this one."""
        counts = [None if (count := as_int(value)) is None else max(count, 0) for value in tokens]
        if counts.count(None) == len(counts):
            return
        if usage := self._usages.get(key):
            if usage.purpose == Purpose.ATTEMPT:
                usage.purpose = purpose
        else:
            step_id = self.step.id if self.step else None
            model = as_text(model) or self.head.model
            usage = Usage(self.event(Kind.USAGE, label=purpose), step_id, purpose, model, self.time)
            if key:
                hold(self._usages, key, usage, 16)
        usage.input, usage.cache_read, usage.cache_write, usage.output, usage.reasoning = counts
        usage.provider, usage.speed = as_text(billing.provider) or self.head.provider, as_text(billing.speed)
        usage.cache_write_1h, usage.recorded_usd = as_int(billing.cache_write_1h), _as_cost(billing.recorded_usd)
        self.amend(usage)

    def retry(self, message: str, delay_ms: Any = None, label: str = "") -> None:
        """An attempt failed, and another follows after the delay."""
        delay = as_int(delay_ms)
        number = self.event(Kind.RETRY, message, label, {"ms": delay})
        if delay and self.time is not None:
            self._start_span(number, Part.RETRY, self.time)
            self._end_span(number, self.time + delay)
            self._waits.explain(self.open_turn, self.time, self.time + delay)

    def compaction(self, summary: str, *, tokens: Any = None, seqs: Sequence[int] = ()) -> None:
        """`tokens` and `seqs` are the size and the sequence numbers of what the summary replaces."""
        replaced = {"count": len(seqs), "first_seq": min(seqs), "last_seq": max(seqs)} if seqs else {}
        self.event(Kind.COMPACTION, summary, detail={"tokens": as_int(tokens), **replaced})

    def todos(self, items: Any, field: str = "content") -> None:
        """The whole list. Each has its text in `field`, and a status: pending, in_progress, completed or cancelled."""
        todos = [
            {"content": as_text(item.get(field)), "status": as_text(item.get("status"))} for item in as_objects(items)
        ]
        self.amend(TodoSnapshot(self.event(Kind.TODOS, "\n".join(todo["content"] for todo in todos)), todos))


def _as_cost(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and 0 <= value < MAX_CALL_USD else None
