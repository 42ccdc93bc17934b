"""The names that addresses give to events, in their `e` parameter.

- `12-call` or `12-call-2` is a place: the first or second call that line 12 of the log holds. A reader's fix that adds
  events does not move it, so every link that people keep has this form.
- `n37` is the event that now has the number 37. Links between the pages have it, because it needs no query.
- `37` is the event that had this number when all links had this form. In a session imported since, it is `n37`.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sessions_app.db.sql.event_places import events_from_line, read_places
from sessions_app.models import MAX_EVENT_NUMBER, Event, NumberedEvent, Session
from sessions_app.queries.events import find_event
from sessions_app.queries.inspection import STRUCTURE_KINDS

CURRENT_NUMBER_PREFIX = "n"
_NUMBER = r"[0-9]{1,10}"
NUMBER_NAME = re.compile(rf"(?P<prefix>{CURRENT_NUMBER_PREFIX})?(?P<number>{_NUMBER})")
PLACE_NAME = re.compile(rf"(?P<line>{_NUMBER})-(?P<kind>[a-z_]+)(?:-(?P<ordinal>{_NUMBER}))?")


class EventPlace(NamedTuple):
    line: int
    kind: str
    ordinal: int  # among the line's events of this kind, counted from 1

    def __str__(self) -> str:
        return f"{self.line}-{self.kind}" if self.ordinal == 1 else f"{self.line}-{self.kind}-{self.ordinal}"


def current_name(number: int) -> str:
    """Return a name for the event that is valid until its session is derived again."""
    return f"{CURRENT_NUMBER_PREFIX}{number}"


def permanent_name(session: Session, number: int) -> str | None:
    """Return the name of the event's place in the log, or None if there is no such event."""
    event_id = session.row_id(number)
    return permanent_names([event_id]).get(event_id)


def permanent_names(event_ids: Iterable[int]) -> dict[int, str]:
    """Return the names of several events' places, by the event's id."""
    return {pk: str(EventPlace(line, kind, ordinal)) for pk, line, kind, ordinal in read_places(event_ids)}


def find_named_event(session: Session, name: str, *, old_numbers: bool) -> Event | None:
    """Return the event that a name of any form means. Without `old_numbers`, a bare number is a current one."""
    if place := PLACE_NAME.fullmatch(name):
        return _event_at(session, EventPlace(int(place["line"]), place["kind"], int(place["ordinal"] or 1)))
    numbered = NUMBER_NAME.fullmatch(name)
    if not numbered:
        return None
    number = min(int(numbered["number"]), MAX_EVENT_NUMBER)
    if old_numbers and not numbered["prefix"]:
        old_place = NumberedEvent.objects.filter(pk=session.row_id(number)).values_list(*EventPlace._fields).first()
        if old_place:
            return _event_at(session, EventPlace(*old_place))
    return find_event(session, number)


def _event_at(session: Session, place: EventPlace) -> Event | None:
    """Return the event at a place. If the reader no longer makes it, return another of that line, or of the next."""
    events = events_from_line(session.pk, place.line)
    of_kind = [pk for pk, kind in events if kind == place.kind][: place.ordinal]
    if of_kind:
        return Event.objects.get(pk=of_kind[-1])
    with_content = [pk for pk, kind in events if kind not in STRUCTURE_KINDS]
    if with_content:
        return Event.objects.get(pk=with_content[0])
    return Event.objects.get(pk=events[0][0]) if events else None
