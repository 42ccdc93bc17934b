"""What a report shows of a session too long to show whole."""

from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nlargest
from typing import Generic, NamedTuple, TypeVar

from django.db.models import QuerySet

from sessions_app.formatting.markup import TURNING_PHRASES
from sessions_app.lib.compression import unpack
from sessions_app.lib.json_values import parse_or_none
from sessions_app.models import DerivedRow, Event, FileChange, Session, ToolCall
from sessions_app.queries import steps, story
from sessions_app.queries.events import text_of
from sessions_app.queries.scope import Scope
from sessions_app.transcript import FAILURES, Kind
from sessions_app.web.session.excerpts import EDGE_SIZE

T = TypeVar("T")

MOST_MESSAGES, MOST_CALLS, MOST_CHANGES, MOST_THOUGHTS = 200, 500, 200, 12
# Characters of input and output that the table of calls carries in all.
MOST_EVIDENCE = 600_000


@dataclass
class Chosen(Generic[T]):
    items: list[T]
    total: int
    gap_after: int | None = None  # how many items come before those left out, where they lie together

    @property
    def left_out(self) -> int:
        return self.total - len(self.items)


class ShownCall(NamedTuple):
    call: ToolCall
    place: str
    request: Event | None  # None: there was no room for its input and output
    arguments: object
    result: Event | None


def both_ends(rows: QuerySet[DerivedRow], most: int) -> Chosen[DerivedRow]:
    if (total := rows.count()) <= most:
        return Chosen(list(rows), total)
    return Chosen([*rows[: most // 2], *list(rows.reverse()[: most // 2])[::-1]], total, most // 2)


def conversation(session: Session) -> Chosen[story.Row]:
    chosen = both_ends(Event.own(session).filter(kind__in=(*story.SPOKEN, Kind.ERROR)), MOST_MESSAGES)
    return Chosen(story.rows_of(session, chosen.items), chosen.total, chosen.gap_after)


def calls(session: Session) -> Chosen[ShownCall]:
    """Failures come first, both for a row and for room to show their output."""
    everything = ToolCall.own(session)
    most_failed = MOST_CALLS // 2 if everything.count() > MOST_CALLS else MOST_CALLS
    failed = both_ends(everything.filter(status__in=FAILURES), most_failed)
    others = both_ends(everything.exclude(status__in=FAILURES), MOST_CALLS - len(failed.items))
    chosen = failed.items + others.items
    places, room, shown = steps.step_names(call.step_id for call in chosen), MOST_EVIDENCE, []
    for call in chosen:
        events = Event.objects.in_bulk([call.pk, call.result_id or call.pk]) if room > 0 else {}
        text = text_of(events[call.pk]) if events else ""
        room -= min(len(text), 4 * EDGE_SIZE) + min(call.output_size, 2 * EDGE_SIZE)
        request, result = events.get(call.pk), events.get(call.result_id)
        shown.append(ShownCall(call, places.get(call.step_id, ""), request, parse_or_none(text), result))
    return Chosen(sorted(shown, key=lambda item: item.call.pk), failed.total + others.total)


def changes(session: Session) -> Chosen[tuple[FileChange, Event]]:
    chosen = both_ends(FileChange.own(session).select_related("call"), MOST_CHANGES)
    events = Event.objects.in_bulk([change.pk for change in chosen.items])
    return Chosen([(change, events[change.pk]) for change in chosen.items], chosen.total, chosen.gap_after)


def key_reasoning(session: Session) -> Chosen[Event]:
    """The passages in which the model changed course most often, then the longest."""
    events = steps.reasoning_events(Scope(session))
    texts = ((pk, unpack(body)) for pk, body in events.values_list("pk", "body").iterator())
    best = nlargest(MOST_THOUGHTS, ((len(TURNING_PHRASES.findall(text)), len(text), pk) for pk, text in texts))
    return Chosen(list(events.filter(pk__in=[pk for *_, pk in best])), events.count())


def with_actions(session: Session, events: Iterable[Event]) -> list[steps.Thought]:
    # One at a time, since the query reads all that lies between the first and the last.
    return [thought for event in events for thought in steps.thoughts(session, [event])]
