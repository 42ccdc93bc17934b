"""Samples of a session's rows for the HTML report, which cannot hold all of a long session."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from heapq import nlargest
from typing import Generic, TypeVar

from django.db.models import QuerySet

from sessions_app.lib.compression import unpack_text
from sessions_app.models import Approval, DerivedRow, Event, FileChange, Session, ToolCall, Turn
from sessions_app.queries import steps
from sessions_app.queries.approvals import approval_events, load_approvals
from sessions_app.queries.scope import SessionRange
from sessions_app.transcript import FAILED_STATUSES, Kind

T = TypeVar("T")


@dataclass
class Sample(Generic[T]):
    """Some items of a list, and the length of the whole list."""

    items: list[T]
    total: int
    gap_after: int | None = None  # if the middle of the list was left out: how many items come before it

    @property
    def left_out(self) -> int:
        return self.total - len(self.items)


def sample_messages(session: Session, limit: int) -> Sample[Event]:
    """Prompts, replies and errors."""
    return _first_and_last(Event.own(session).filter(kind__in=(Kind.PROMPT, Kind.REPLY, Kind.ERROR)), limit)


def sample_changes(session: Session, limit: int) -> Sample[FileChange]:
    return _first_and_last(FileChange.own(session).select_related("call"), limit)


def sample_approvals(session: Session, limit: int) -> Sample[Approval]:
    events = _first_and_last(approval_events(SessionRange(session)), limit)
    return Sample(load_approvals(events.items), events.total, events.gap_after)


def sample_turns(session: Session, limit: int) -> Sample[Turn]:
    return _first_and_last(Turn.own(session), limit)


def sample_calls(session: Session, limit: int) -> Sample[ToolCall]:
    """Failed calls, then the others. If not all calls fit, failed calls get up to half of the limit."""
    calls = ToolCall.own(session)
    failed_limit = limit // 2 if calls.count() > limit else limit
    failed = _first_and_last(calls.filter(status__in=FAILED_STATUSES), failed_limit)
    others = _first_and_last(calls.exclude(status__in=FAILED_STATUSES), limit - len(failed.items))
    return Sample(failed.items + others.items, failed.total + others.total)


def sample_reasoning(session: Session, limit: int, score: Callable[[str], tuple[int, ...]]) -> Sample[Event]:
    """The reasoning events whose texts have the highest scores, in the order of the log."""
    events = steps.reasoning_events(SessionRange(session))
    scored = ((score(unpack_text(body)), event_id) for event_id, body in events.values_list("pk", "body").iterator())
    best_ids = [event_id for _score, event_id in nlargest(limit, scored)]
    return Sample(list(events.filter(pk__in=best_ids)), events.count())


def events_by_id(ids: Iterable[int | None]) -> dict[int | None, Event]:
    return Event.objects.in_bulk([event_id for event_id in ids if event_id])


def _first_and_last(rows: QuerySet[DerivedRow], limit: int) -> Sample[DerivedRow]:
    """All rows if they fit the limit, and otherwise the same number from the start and from the end."""
    total = rows.count()
    if total <= limit:
        return Sample(list(rows), total)
    half = limit // 2
    last_rows = list(rows.reverse()[:half])
    return Sample([*rows[:half], *reversed(last_rows)], total, gap_after=half)
