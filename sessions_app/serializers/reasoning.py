"""The JSON for a model's reasoning."""

from sessions_app.models import Session
from sessions_app.queries.steps import Thought
from sessions_app.serializers.common import iso_time
from sessions_app.serializers.long_values import MayBeCut, cut_long_values


class ThoughtOut(MayBeCut):
    event: int
    step: str
    time: str | None
    text: str | None
    encrypted: bool
    duration_ms: int | None
    characters_per_second: list[int]
    then: list[str]


def thought_out(session: Session, thought: Thought) -> ThoughtOut:
    detail = thought.event.detail or {}
    item = ThoughtOut(
        event=thought.event.event_number,
        step=thought.name,
        time=iso_time(thought.event.time),
        text=thought.text or None,
        encrypted="encrypted" in detail,
        duration_ms=detail.get("ms"),
        characters_per_second=detail.get("rates", []),
        then=[call.name for call in thought.then],
    )
    return cut_long_values(item, session, text=thought.event.event_number)
