"""A session's events, for programs that filter or follow them."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Field, Query, Router
from ninja.errors import HttpError
from typing_extensions import TypedDict

from sessions_app.api.common import During, ProjectedListIn, respond, split
from sessions_app.models import LAST_NUMBER
from sessions_app.queries import terms
from sessions_app.queries.events import list_events
from sessions_app.queries.feed import events_where, records_on, snapshot_of
from sessions_app.queries.sessions import find_session
from sessions_app.serializers.events import EventOut, event_out
from sessions_app.transcript import Group, Kind

router = Router(tags=["One session"])


class EventsIn(ProjectedListIn, During):
    type: list[str] = Field([], description="The agent's own event types, or kinds.")
    kind: list[Kind] = []
    group: list[Group] = []
    important: bool | None = Field(None, description="True leaves out bookkeeping, and false gives only that.")
    q: str = Field("", description="Only events that hold these words.")
    after: int = Field(0, ge=0, le=LAST_NUMBER, description="Only events with a higher number.")
    raw: bool = Field(False, description="Fill `record` with each event's line of the log.")
    snapshot: str | None = Field(None, description="That of an earlier answer: 409 if the log was rewritten since.")


class RecordedEvent(EventOut):
    record: Any


class EventList(TypedDict):
    items: list[RecordedEvent]
    next_cursor: str | None
    snapshot: str


@router.get("/{path:id}/events", response=EventList)
def events(request: HttpRequest, id: str, given: Query[EventsIn]) -> HttpResponse:
    """Merged events, never chunks. Text is cut at 20,000 characters; the event's line has all of it."""
    session = find_session(id, given.source)
    snapshot = snapshot_of(session)
    if given.snapshot and given.snapshot != snapshot:
        raise HttpError(409, "The session was rewritten since that snapshot. Read its events from the start.")
    wanted = events_where(session, split(given.type), given.kind, given.important, given.after)
    page = list_events(session, wanted, given.events(given.group), terms.Query(given.q), given.cursor, given.limit)
    records = records_on(session, {event.line for event in page.items}) if given.raw else {}
    items = [RecordedEvent(**event_out(session, event), record=records.get(event.line)) for event in page.items]
    answer = EventList(items=items, next_cursor=page.next_cursor, snapshot=snapshot)
    return respond(given.project_fields(answer, RecordedEvent, "event"))
