"""The JSON for a model's reasoning."""

from typing_extensions import TypedDict

from sessions_app.queries.steps import Thought
from sessions_app.serializers.common import iso_time


class ThoughtOut(TypedDict):
    event: int
    step: str
    time: str | None
    text: str | None
    encrypted: bool
    duration_ms: int | None
    characters_per_second: list[int]
    then: list[str]


def thought_out(thought: Thought) -> ThoughtOut:
    detail = thought.event.detail or {}
    return ThoughtOut(
        event=thought.event.event_number,
        step=thought.name,
        time=iso_time(thought.event.time),
        text=thought.text or None,
        encrypted="encrypted" in detail,
        duration_ms=detail.get("ms"),
        characters_per_second=detail.get("rates", []),
        then=[call.name for call in thought.then],
    )
