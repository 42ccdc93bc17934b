"""The route for a session's events, for programs that filter or follow them."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router
from ninja.errors import HttpError
from typing_extensions import TypedDict

from sessions_app.api.common import ProjectedListIn, TimeRangeIn, json_response, split_commas
from sessions_app.models import MAX_EVENT_NUMBER, Event, Session
from sessions_app.queries import terms
from sessions_app.queries.events import list_events
from sessions_app.queries.feed import event_condition, snapshot_token
from sessions_app.queries.raw import RawLog
from sessions_app.queries.sessions import find_session
from sessions_app.serializers.events import EventOut, event_out
from sessions_app.serializers.long_values import cut_long_record, text_url
from sessions_app.transcript import Group, Kind

router = Router(tags=["One session"])


class EventsIn(ProjectedListIn, TimeRangeIn):
    type: list[str] = Field([], description="The agent's own event types, or kinds.")
    kind: list[Kind] = []
    group: list[Group] = []
    important: bool | None = Field(None, description="True leaves out bookkeeping, and false gives only that.")
    q: str = Field("", description="Only events that hold these words.")
    after: int = Field(0, ge=0, le=MAX_EVENT_NUMBER, description="Only events with a higher number.")
    raw: bool = Field(False, description="Fill `record` with each event's line of the log.")
    snapshot: str | None = Field(None, description="From an earlier response. Gives 409 if the log was rewritten.")


class RecordedEvent(EventOut):
    record: Any


class EventList(TypedDict):
    items: list[RecordedEvent]
    next_cursor: str | None
    snapshot: str


@router.get("/{path:id}/events", response=EventList)
def events(request: HttpRequest, id: str, params: Query[EventsIn]) -> HttpResponse:
    """Events, with streamed chunks merged. Text is cut at 20,000 characters, and `cut` links to the whole."""
    session = find_session(id, params.source)
    snapshot = snapshot_token(session)
    if params.snapshot and params.snapshot != snapshot:
        raise HttpError(409, "The session was rewritten since that snapshot. Read its events from the start.")
    condition = event_condition(session, split_commas(params.type), params.kind, params.important, params.after)
    query = terms.SearchQuery(params.q)
    page = list_events(session, condition, params.event_filter(params.group), query, params.cursor, params.limit)
    records = RawLog(session).parse_lines({event.line for event in page.items}) if params.raw else {}
    items = [_listed_event(session, event, records.get(event.line)) for event in page.items]
    body = EventList(items=items, next_cursor=page.next_cursor, snapshot=snapshot)
    return json_response(params.keep_chosen_fields(body, RecordedEvent, "event"))


def _listed_event(session: Session, event: Event, record: Any) -> RecordedEvent:
    item = RecordedEvent(**event_out(session, event), record=record)
    if item["truncated"]:
        item["cut"] = {"text": text_url(session, event.event_number)}
    return cut_long_record(item, session, event.line)
