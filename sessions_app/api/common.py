"""Parameters and responses that routes share."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any

from django.http import HttpResponse
from ninja import Field, Schema

from sessions_app.lib.json_values import dump
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.paging import MOST_ITEMS
from sessions_app.queries.search import EventFilter

Limit = Annotated[int, Field(ge=1, le=MOST_ITEMS)]


class Paging(Schema):
    limit: Limit = 100
    cursor: str | None = Field(None, description="The `next_cursor` of the page before.")


class Projected(Paging):
    only: str = Field("", alias="fields", description="Only these fields of each item, separated by commas.")

    def project_fields(self, answer: Mapping[str, Any], shape: type, *identity: str) -> Mapping[str, Any]:
        """The fields that identify an item always stay."""
        if not (names := split([self.only])):
            return answer
        if unknown := [name for name in names if name not in shape.__annotations__]:
            known = ", ".join(shape.__annotations__)
            raise BadRequestError(f"fields: there is no {', '.join(unknown)}. Choose from {known}.")
        return {**answer, "items": [{name: item[name] for name in (*identity, *names)} for item in answer["items"]]}


class ListIn(Paging):
    """For a list of one session's."""

    source: str | None = None


class ProjectedListIn(Projected, ListIn):
    pass


class During(Schema):
    start: datetime | None = Field(None, alias="from", description="Only events at or after this time.")
    end: datetime | None = Field(None, alias="to", description="Only events at or before this time.")

    def events(self, kinds: list[Any]) -> EventFilter:
        return EventFilter(kinds, as_ms(self.start), as_ms(self.end))


def split(values: list[str]) -> list[str]:
    """A parameter may be repeated, or hold several values separated by commas."""
    found = [part.strip() for value in values for part in value.split(",") if part.strip()]
    if len(found) > MOST_ITEMS:
        raise BadRequestError(f"A parameter may have at most {MOST_ITEMS} values.")
    return found


def respond(payload: object, status: int = 200) -> HttpResponse:
    """The payload is built to its declared type, so ninja need not validate it again."""
    return HttpResponse(dump(payload), content_type="application/json; charset=utf-8", status=status)


def as_ms(time: datetime | None) -> int | None:
    return None if time is None else round((time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp() * 1000)
