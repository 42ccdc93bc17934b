"""The query parameters and the JSON response that the routes share."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any

from django.http import HttpResponse
from ninja import Field, Schema
from pydantic import WrapValidator

from sessions_app.formatting.times import end_of_range
from sessions_app.lib.json_values import dump
from sessions_app.queries.errors import BadRequestError
from sessions_app.queries.paging import MAX_PAGE_SIZE
from sessions_app.queries.search import EventFilter

Limit = Annotated[int, Field(ge=1, le=MAX_PAGE_SIZE)]


def _parse_end_time(value: object, parse: Callable[[object], datetime]) -> datetime:
    return end_of_range(parse(value), str(value))


EndTime = Annotated[datetime, WrapValidator(_parse_end_time)]


class Paging(Schema):
    limit: Limit = 100
    cursor: str | None = Field(None, description="The `next_cursor` of the page before.")


class FieldsIn(Paging):
    field_names: str = Field("", alias="fields", description="Only these fields of each item, separated by commas.")

    def keep_chosen_fields(self, body: Mapping[str, Any], item_type: type, id_field: str) -> Mapping[str, Any]:
        """Reduce each item of a list response to its id and the fields named in the `fields` parameter."""
        names = split_commas([self.field_names])
        if not names:
            return body
        unknown = [name for name in names if name not in item_type.__annotations__]
        if unknown:
            known = ", ".join(item_type.__annotations__)
            raise BadRequestError(f"fields: there is no {', '.join(unknown)}. Choose from {known}.")
        kept = (id_field, *names, "cut")  # without `cut`, a value that was cut would look whole
        return {**body, "items": [{name: item[name] for name in kept if name in item} for item in body["items"]]}


class ListIn(Paging):
    """The parameters of a list that belongs to one session."""

    source: str | None = None


class ProjectedListIn(FieldsIn, ListIn):
    """The parameters of a list that belongs to one session, with `fields`."""


class TimeRangeIn(Schema):
    start: datetime | None = Field(None, alias="from", description="Only events at or after this time.")
    end: EndTime | None = Field(None, alias="to", description="Only events up to this time, minute or day, included.")

    def event_filter(self, kinds: list[Any]) -> EventFilter:
        return EventFilter(kinds, to_ms(self.start), to_ms(self.end))


def split_commas(values: list[str]) -> list[str]:
    """Return all values of a parameter that may be repeated, and may hold several values separated by commas."""
    parts = [part.strip() for value in values for part in value.split(",") if part.strip()]
    if len(parts) > MAX_PAGE_SIZE:
        raise BadRequestError(f"A parameter may have at most {MAX_PAGE_SIZE} values.")
    return parts


def json_response(payload: object, status: int = 200) -> HttpResponse:
    """Send the payload as JSON. This skips ninja's validation, because the serializers already build the right type."""
    return HttpResponse(dump(payload), content_type="application/json; charset=utf-8", status=status)


def to_ms(time: datetime | None) -> int | None:
    """Convert a time to Unix milliseconds. A time without an offset is taken as UTC."""
    if time is None:
        return None
    if not time.tzinfo:
        time = time.replace(tzinfo=UTC)
    return round(time.timestamp() * 1000)
