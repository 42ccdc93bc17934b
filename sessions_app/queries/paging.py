"""Pages and cursors. A cursor names the last item of a page, so it stays valid while the store grows."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import orjson
from django.db.models import Q, QuerySet

from sessions_app.models import DerivedRow, Session
from sessions_app.queries.bounds import end_of_session
from sessions_app.queries.errors import BadRequestError

MAX_PAGE_SIZE = 500
INTEGER_LIMIT = 2**62  # a larger number from a client could overflow SQLite's integers
T = TypeVar("T")


@dataclass
class Page(Generic[T]):
    items: list[T]
    next_cursor: str | None = None


def encode_cursor(*values: int | str) -> str:
    return base64.urlsafe_b64encode(orjson.dumps(values)).decode().rstrip("=")


def decode_cursor(cursor: str, *types: type) -> list[Any]:
    """Return the cursor's values. Raise BadRequestError unless they have exactly these types."""
    try:
        values = orjson.loads(base64.urlsafe_b64decode(cursor + "=="))
    except ValueError:
        values = None
    if not isinstance(values, list) or tuple(map(type, values)) != types or any(map(_is_too_large, values)):
        raise BadRequestError("The cursor is not one that this list gave.")
    return values


def _is_too_large(value: object) -> bool:
    return isinstance(value, int) and abs(value) >= INTEGER_LIMIT


def load_page(rows: QuerySet[DerivedRow], cursor: str | None, limit: int) -> Page[DerivedRow]:
    """Return the rows of one session that follow the cursor, in order."""
    if cursor:
        # SQLite seeks by the last BETWEEN. With a plain `>`, it would scan from the session's first row.
        last_id = decode_cursor(cursor, int)[0]
        rows = rows.filter(pk__range=(last_id + 1, end_of_session(last_id)))
    items = list(rows.order_by("pk")[: limit + 1])
    return Page(items[:limit], encode_cursor(items[limit - 1].pk) if len(items) > limit else None)


def page_by_position(items: Sequence[T], cursor: str | None, limit: int) -> Page[T]:
    """Return a page of a list that is already in memory. The cursor holds a position in that list."""
    start = max(decode_cursor(cursor, int)[0], 0) if cursor else 0
    end = start + limit
    return Page(list(items[start:end]), encode_cursor(end) if len(items) > end else None)


class EventCursor(NamedTuple):
    """The last event that was returned from a list of events across sessions."""

    session_started_at: int = 0
    session_id: int = 0
    event_number: int = 0


def sessions_from_cursor(sessions: QuerySet[Session], cursor: str | None) -> tuple[QuerySet[Session], EventCursor]:
    """Return the cursor's session and all older ones, the newest first, and the decoded cursor."""
    sessions = sessions.order_by("-started_at", "-pk")
    if not cursor:
        return sessions, EventCursor()
    last = EventCursor(*decode_cursor(cursor, int, int, int))
    started_earlier = Q(started_at__lt=last.session_started_at)
    started_together = Q(started_at=last.session_started_at, pk__lte=last.session_id)
    return sessions.filter(started_earlier | started_together), last


class NumberedPage(NamedTuple):
    """One page of a list whose pages have numbers."""

    number: int
    page_count: int
    rows: slice


def numbered_page(wanted: int, item_count: int, page_size: int) -> NumberedPage:
    """Return the wanted page, or the last one if there are not so many. An empty list has one page."""
    page_count = max(1, math.ceil(item_count / page_size))
    number = min(wanted, page_count)
    return NumberedPage(number, page_count, slice((number - 1) * page_size, number * page_size))
