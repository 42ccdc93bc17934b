"""The JSON for lists, times and token counts, which the other serializers use."""

import time
from collections.abc import Callable
from typing import Generic, NotRequired, TypeVar

from django.conf import settings
from typing_extensions import TypedDict

from sessions_app.models import Forgotten, Session, WithTimeSplit, WithTokens
from sessions_app.queries.paging import Page

T = TypeVar("T")
Item = TypeVar("Item")


class WithOwner(TypedDict):
    owner: NotRequired[str | None]  # only on a team hub


def owner_out(session: Session | Forgotten) -> WithOwner:
    return {"owner": session.owner or None} if settings.IS_HUB else {}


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


def page_out(page: Page[Item], serialize: Callable[[Item], T]) -> Items[T]:
    """Serialize each item of a page, and keep the page's cursor."""
    return {"items": [serialize(item) for item in page.items], "next_cursor": page.next_cursor}


def iso_time(ms: int | None) -> str | None:
    """Format Unix milliseconds as ISO 8601 in UTC. None and 0 both give None."""
    if not ms:
        return None
    seconds, milliseconds = divmod(ms, 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{milliseconds:03}Z"


def round_usd(usd: float | None) -> float | None:
    """Round away the noise of floating-point sums."""
    return None if usd is None else round(usd, 8)


def tokens_out(row: WithTokens) -> Tokens:
    return Tokens(
        input=row.input,
        cache_read=row.cache_read,
        cache_write=row.cache_write,
        output=row.output,
        reasoning=row.reasoning,
    )


def time_split_out(row: WithTimeSplit) -> TimeSplit:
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
