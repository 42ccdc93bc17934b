"""Cursors. Each names the last item given, so it stays right while the store grows."""

import base64
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import orjson
from django.db.models import QuerySet

from sessions_app.models import EVENT_BITS, Derived

MOST_ITEMS = 500
T = TypeVar("T")
Row = TypeVar("Row", bound=Derived)


class BadRequestError(Exception):
    """The message tells the caller what to change."""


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


def page_of(rows: QuerySet[Row], cursor: str | None, limit: int) -> Page[Row]:
    if cursor:
        # SQLite seeks by the last BETWEEN. Given a plain `>`, it would scan from the session's first row.
        last = decode_cursor(cursor, int)[0]
        rows = rows.filter(pk__range=(last + 1, last | ((1 << EVENT_BITS) - 1)))
    items = list(rows.order_by("pk")[: limit + 1])
    return Page(items[:limit], encode_cursor(items[limit - 1].pk) if len(items) > limit else None)
