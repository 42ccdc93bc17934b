"""Record the messages of the user and the model, and their token usage."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sessions_app.lib.json_values import as_int, as_objects, as_text
from sessions_app.recorder.events import preview, put_bounded
from sessions_app.recorder.titles import is_command_with_option, plain_words
from sessions_app.recorder.turns import TurnRecorder
from sessions_app.transcript import Json, Kind, Purpose, Relation, TimePart, TodoSnapshot, Usage

PRICED_TIERS = ("fast", "priority", "flex", "batch")  # the service tiers that have their own price
MAX_CALL_USD = 1_000_000
MAX_RECENT_USAGES = 16  # that a later line can still correct


class Tokens(NamedTuple):
    """The token counts of one model call. Input excludes the cache, and output includes reasoning.

    A value that is not a number counts as not recorded.
    """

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
    """Adds prompts, replies, usage, retries, compactions and todo lists."""

    def __init__(self) -> None:
        super().__init__()
        self._usages: dict[str, Usage] = {}
        self._wants_better_prompt = False

    def save_open_records(self) -> None:
        super().save_open_records()
        for usage in self._usages.values():
            self.save_record(usage)

    def mark_inherited(self) -> None:
        """Also keep the copied first prompt as a fork's name, until the fork has a prompt of its own."""
        copied = self.head.first_prompt
        super().mark_inherited()
        if self.head.relation != Relation.SUBAGENT:
            self.head.first_prompt = copied
            self._wants_better_prompt = True

    def prompt(self, text: str, images: Sequence[str] = ()) -> int:
        """Record a prompt and return its number.

        It joins the open turn, so call `start_turn` first if it begins a new one.
        """
        turn = self.open_turn or self.start_turn()
        text = as_text(text).strip()
        turn.prompt = turn.prompt or preview(text)
        if not self.head.first_prompt or self._wants_better_prompt:
            self._offer_first_prompt(text)
        return self.event(Kind.PROMPT, text, detail={"images": list(images)} if images else None)

    def _offer_first_prompt(self, text: str) -> None:
        """Use a prompt as the session's name. A command such as `/model opus` is used only until a better one comes."""
        words = preview(plain_words(text))
        is_weak = is_command_with_option(text)
        if words and not (is_weak and self.head.first_prompt):
            self.head.first_prompt = words
            self._wants_better_prompt = is_weak

    def reasoning(self, text: str, *, encrypted: bool = False, pace: Json | None = None) -> None:
        """Record the model's reasoning. Blank text is recorded only if `encrypted` says that the log hides it.

        `pace` is {"ms": how long it streamed, "rates": characters per second at even intervals}.
        """
        if as_text(text).strip():
            self.event(Kind.REASONING, text, detail=pace)
        elif encrypted:
            self.event(Kind.REASONING, detail={"encrypted": True})

    def reply(self, text: str, *, cut_short: bool = False) -> None:
        """Record the model's text, unless it is blank. The latest reply is the session's answer."""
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
        """Record the tokens of one model call. Later figures with the same `key` replace these."""
        counts = [None if count is None else max(count, 0) for count in map(as_int, tokens)]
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
                put_bounded(self._usages, key, usage, MAX_RECENT_USAGES)
        usage.input, usage.cache_read, usage.cache_write, usage.output, usage.reasoning = counts
        usage.provider = as_text(billing.provider) or self.head.provider
        usage.speed = as_text(billing.speed)
        usage.cache_write_1h = as_int(billing.cache_write_1h)
        usage.recorded_usd = _as_cost(billing.recorded_usd)
        self.save_record(usage)

    def retry(self, message: str, delay_ms: Any = None, label: str = "") -> None:
        """Record that a request to the model failed and is sent again after a delay."""
        delay = as_int(delay_ms)
        number = self.event(Kind.RETRY, message, label, {"ms": delay})
        if delay and self.time is not None:
            self._start_span(number, TimePart.RETRY, self.time)
            self._end_span(number, self.time + delay)
            self._waits.note_busy(self.open_turn, self.time, self.time + delay)

    def compaction(self, summary: str, *, tokens: Any = None, seqs: Sequence[int] = ()) -> None:
        """Record a summary that replaces earlier messages. `tokens` and `seqs` are their size and sequence numbers."""
        replaced = {"count": len(seqs), "first_seq": min(seqs), "last_seq": max(seqs)} if seqs else {}
        self.event(Kind.COMPACTION, summary, detail={"tokens": as_int(tokens), **replaced})

    def todos(self, items: Any, field: str = "content") -> None:
        """Record the whole todo list.

        Each item has its text in `field`, and a status: pending, in_progress, completed or cancelled.
        """
        todos = [
            {"content": as_text(item.get(field)), "status": as_text(item.get("status"))} for item in as_objects(items)
        ]
        self.save_record(TodoSnapshot(self.event(Kind.TODOS, "\n".join(todo["content"] for todo in todos)), todos))


def _as_cost(value: Any) -> float | None:
    """Return a believable cost in US dollars, or None."""
    return float(value) if type(value) in (int, float) and 0 <= value < MAX_CALL_USD else None
