"""Pages and cursors. A cursor names the last item given, so it stays right while the store grows."""

import base64
import math
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import orjson
from django.db.models import Q, QuerySet

from sessions_app.models import LAST_NUMBER, DerivedRow, Session
from sessions_app.queries.errors import BadRequestError

MOST_ITEMS = 500
T = TypeVar("T")


@dataclass
class Page(Generic[T]):
    items: list[T]
    next_cursor: str | None = None


def encode_cursor(*place: int | str) -> str:
    return base64.urlsafe_b64encode(orjson.dumps(place)).decode().rstrip("=")


def decode_cursor(cursor: str, *types: type) -> list[Any]:
    try:
        place = orjson.loads(base64.urlsafe_b64decode(cursor + "=="))
    except ValueError:
        place = None
    if not isinstance(place, list) or tuple(map(type, place)) != types or any(map(_overflows, place)):
        raise BadRequestError("The cursor is not one that this list gave.")
    return place


def _overflows(value: object) -> bool:
    return isinstance(value, int) and abs(value) >= 2**62


def page_of(rows: QuerySet[DerivedRow], cursor: str | None, limit: int) -> Page[DerivedRow]:
    if cursor:
        # SQLite seeks by the last BETWEEN. Given a plain `>`, it would scan from the session's first row.
        last = decode_cursor(cursor, int)[0]
        rows = rows.filter(pk__range=(last + 1, last | LAST_NUMBER))
    items = list(rows.order_by("pk")[: limit + 1])
    return Page(items[:limit], encode_cursor(items[limit - 1].pk) if len(items) > limit else None)


def newest_first(sessions: QuerySet[Session], cursor: str | None) -> tuple[QuerySet[Session], int, int]:
    """For a list of events across sessions: those still to come, and the session and event where the cursor stands."""
    sessions = sessions.order_by("-started_at", "-pk")
    if not cursor:
        return sessions, 0, 0
    started, session, event = decode_cursor(cursor, int, int, int)
    return sessions.filter(Q(started_at__lt=started) | Q(started_at=started, pk__lte=session)), session, event


def page_count(items: int, size: int) -> int:
    return max(1, math.ceil(items / size))
