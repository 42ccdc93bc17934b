"""Lists, times and tokens."""

import time
from typing import Generic, TypeVar

from typing_extensions import TypedDict

from sessions_app.models import Session, WithTimeSplit, WithTokens

T = TypeVar("T")


class Items(TypedDict, Generic[T]):
    items: list[T]
    next_cursor: str | None


class Tokens(TypedDict):
    """Input excludes cache, output includes reasoning, and null means not recorded."""

    input: int | None
    cache_read: int | None
    cache_write: int | None
    output: int | None
    reasoning: int | None


class TimeSplit(TypedDict):
    """Model, tools, approval, estimated_wait, retry and other add up to active.

    `estimated_wait` is waiting for the user that the log does not mark. `working` is active without that and approval.
    """

    active: int | None
    working: int | None
    model: int | None
    tools: int | None
    approval: int | None
    estimated_wait: int | None
    retry: int | None
    other: int | None
    idle: int | None


def iso(ms: int | None) -> str | None:
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(ms // 1000))}.{ms % 1000:03}Z" if ms else None


def tokens_out(row: WithTokens) -> Tokens:
    return Tokens(
        input=row.input,
        cache_read=row.cache_read,
        cache_write=row.cache_write,
        output=row.output,
        reasoning=row.reasoning,
    )


def time_out(row: WithTimeSplit) -> TimeSplit:
    return TimeSplit(
        active=row.active_ms,
        working=row.working_ms,
        model=row.model_ms,
        tools=row.tools_ms,
        approval=row.approval_ms,
        estimated_wait=row.estimated_wait_ms,
        retry=row.retry_ms,
        other=row.other_ms,
        idle=row.idle_ms if isinstance(row, Session) else None,
    )
