"""Parameters and responses that routes share."""

from datetime import UTC, datetime
from typing import Annotated

from django.http import HttpResponse
from ninja import Field, Schema

from sessions_app.sources.values import dump

Limit = Annotated[int, Field(ge=1, le=500)]


class Paging(Schema):
    limit: Limit = 100
    cursor: str | None = None


def respond(payload: object, status: int = 200) -> HttpResponse:
    """The payload is built to its declared type, so ninja need not validate it again."""
    return HttpResponse(dump(payload), content_type="application/json; charset=utf-8", status=status)


def as_ms(time: datetime | None) -> int | None:
    return None if time is None else round((time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp() * 1000)
