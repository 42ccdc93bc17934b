"""The part of a session that a view looks at, and a window onto a long list of its rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from django.db.models import Model, Q, QuerySet

from sessions_app.models import DerivedRow, Session, Turn

ROWS_BEFORE_ANCHOR = 12
Row = TypeVar("Row", bound=Model)


@dataclass
class Scope:
    session: Session
    start: int | None = None
    end: int | None = None
    inherited: bool = False

    @property
    def ranged(self) -> bool:
        return self.start is not None or self.end is not None

    @cached_property
    def ids(self) -> tuple[int, int]:
        """Turns narrow a time range to ids first, so that no query has to pass over the whole session."""
        first, last = self.session.all_ids if self.inherited else self.session.own_ids
        turns = Turn.objects.filter(pk__range=(first, last)).order_by("pk")
        if self.start is not None:
            first = turns.filter(ended_at__lt=self.start).values_list("last_id", flat=True).last() or first
        if self.end is not None:
            last = turns.filter(started_at__gt=self.end).values_list("pk", flat=True).first() or last
        return first, last

    def rows(self, model: type[DerivedRow]) -> QuerySet[DerivedRow]:
        """In order."""
        return self.within(model._default_manager.filter(pk__range=self.ids).order_by("pk"), *model.PERIOD)

    def within(self, rows: QuerySet[Row], began: str, ended: str) -> QuerySet[Row]:
        """The rows that overlap the time range, by the fields that hold their start and end."""
        if self.start is not None:
            rows = rows.filter(Q(**{f"{began}__gte": self.start}) | Q(**{f"{ended}__gte": self.start}))
        return rows if self.end is None else rows.filter(**{f"{began}__lte": self.end})

    def includes(self, time: int | None) -> bool:
        return time is not None and (self.start or 0) <= time <= (self.end or time)


@dataclass
class Place:
    """Where a window lies, in event numbers. With none given, it starts at the top."""

    at: int | None = None  # its first row
    until: int | None = None  # the row after its last
    around: int | None = None
    tail: bool = False


@dataclass
class Window(Generic[DerivedRow]):
    rows: list[DerivedRow]
    earlier: bool
    following: int | None  # the number of the next row

    @property
    def first(self) -> int:
        return self.rows[0].event_number if self.rows else 1

    def keep(self, start: int, stop: int) -> None:
        if stop < len(self.rows):
            self.following = self.rows[stop].event_number
        self.rows, self.earlier = self.rows[start:stop], self.earlier or start > 0


def window(session: Session, rows: QuerySet[DerivedRow], place: Place, size: int) -> Window[DerivedRow]:
    # Bounds are always ranges: SQLite seeks by the last BETWEEN, and after one would only scan for a plain < or >.
    first, last = session.all_ids
    if place.at is None and (place.until or place.tail):
        end = session.row_id(place.until) if place.until else last + 1
        found = list(rows.filter(pk__range=(first, end - 1)).reverse()[: size + 1])
        return Window(found[:size][::-1], len(found) > size, None)
    earlier = False
    if place.at is not None:
        first = session.row_id(place.at)
    elif place.around:
        lead = min(ROWS_BEFORE_ANCHOR, size // 3)
        before = list(
            rows.filter(pk__range=(first, session.row_id(place.around) - 1))
            .reverse()
            .values_list("pk", flat=True)[: lead + 1]
        )
        if earlier := len(before) > lead:
            first = before[-1] + 1
    if place.until:
        last = session.row_id(place.until) - 1
    found = list(rows.filter(pk__range=(first, last))[: size + 1])
    return Window(found[:size], earlier, found[size].event_number if len(found) > size else None)
