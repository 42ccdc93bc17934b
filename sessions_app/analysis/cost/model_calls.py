"""A single model call with its price, and how it follows on the call before."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sessions_app.analysis.cost.rates import SummedCalls
from sessions_app.analysis.cost.totals import Charge, MissingPrice
from sessions_app.transcript import Purpose


class ModelCall(NamedTuple):
    event: int  # the step of a reply; for another call, its own usage event
    usage_event: int
    turn: int | None
    step: int | None
    purpose: str
    used: SummedCalls
    reasoning: int
    price: Charge | MissingPrice | None
    in_range: bool  # calls before a time range are needed too, because they filled its context

    @property
    def name(self) -> str:
        """A name such as "T2 S5", which is step 5 of turn 2."""
        return f"T{self.turn} S{self.step}" if self.step else ""

    @property
    def charge(self) -> Charge:
        """The price, or nothing for a call that has none."""
        return self.price if isinstance(self.price, Charge) else Charge()


class Reply(NamedTuple):
    """A model call that carried the conversation."""

    call: ModelCall
    previous: ModelCall | None  # the reply whose context it continues; None at the start and after a compaction


def link_replies(calls: Sequence[ModelCall], compaction_events: Sequence[int]) -> Iterator[Reply]:
    """Yield each reply with the one before it. Both arguments are in the order of the log."""
    compactions_left = list(reversed(compaction_events))
    previous = None
    recent_sizes: deque[int] = deque(maxlen=2)  # two, so that one oversized prompt is not taken as the size before
    for call in calls:
        if call.purpose != Purpose.REPLY or not call.used.prompt_tokens:
            continue
        while compactions_left and compactions_left[-1] < call.usage_event:
            compactions_left.pop()
            previous = None
        # A prompt that has lost half of its size shows a rewind, or a compaction that the log does not mark.
        if previous and call.used.prompt_tokens < min(recent_sizes) / 2:
            previous = None
        yield Reply(call, previous)
        previous = call
        recent_sizes.append(call.used.prompt_tokens)
