"""Choose which rows of a session a view shows: a time range, and a window of rows inside it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from django.db.models import Model, Q, QuerySet

from sessions_app.models import DerivedRow, Session, Turn

ROWS_BEFORE_SELECTION = 12
AnyModel = TypeVar("AnyModel", bound=Model)


@dataclass
class SessionRange:
    """A session, or the part of it between two times."""

    session: Session
    start: int | None = None
    end: int | None = None
    inherited: bool = False  # include the events that a fork copied from its parent

    @property
    def ranged(self) -> bool:
        """Whether a start time or an end time is set."""
        return self.start is not None or self.end is not None

    @cached_property
    def ids(self) -> tuple[int, int]:
        """The first and last row id to look at. Turns outside the time range are cut off, to keep queries short."""
        first, last = self.session.all_ids if self.inherited else self.session.own_ids
        turns = Turn.objects.filter(pk__range=(first, last)).order_by("pk")
        if self.start is not None:
            first = turns.filter(ended_at__lt=self.start).values_list("last_id", flat=True).last() or first
        if self.end is not None:
            last = turns.filter(started_at__gt=self.end).values_list("pk", flat=True).first() or last
        return first, last

    def rows(self, model: type[DerivedRow]) -> QuerySet[DerivedRow]:
        """Return the rows of this table that lie in the range, in order."""
        return self.within(model._default_manager.filter(pk__range=self.ids).order_by("pk"), *model.TIME_FIELDS)

    def within(self, rows: QuerySet[AnyModel], start_field: str, end_field: str) -> QuerySet[AnyModel]:
        """Keep the rows that overlap the time range. The two fields hold a row's start time and end time."""
        if self.start is not None:
            rows = rows.filter(Q(**{f"{start_field}__gte": self.start}) | Q(**{f"{end_field}__gte": self.start}))
        if self.end is not None:
            rows = rows.filter(**{f"{start_field}__lte": self.end})
        return rows

    def includes(self, time: int | None) -> bool:
        """Return whether the time is known and lies in the range."""
        return time is not None and (self.start or 0) <= time <= (self.end or time)


@dataclass
class WindowPosition:
    """Where a window lies, in event numbers. If nothing is set, it starts at the first row."""

    at: int | None = None  # the window's first row
    until: int | None = None  # the row after the window's last
    around: int | None = None  # a selected row, which is shown with a few rows before it
    tail: bool = False  # show the last rows

    @property
    def fills_backwards(self) -> bool:
        """Whether the window's end is fixed, so that it is filled from there towards the start."""
        return self.at is None and bool(self.until or self.tail)


@dataclass
class Window(Generic[DerivedRow]):
    """The part of a long list of rows that one page shows."""

    rows: list[DerivedRow]
    earlier: bool  # the page should offer to load earlier rows
    following: int | None  # the event number of the next row to load

    @property
    def first(self) -> int:
        """The event number of the first row."""
        return self.rows[0].event_number if self.rows else 1

    def keep(self, start: int, stop: int) -> None:
        """Shrink the window to `rows[start:stop]`."""
        if stop < len(self.rows):
            self.following = self.rows[stop].event_number
        if start > 0:
            self.earlier = True
        self.rows = self.rows[start:stop]


def load_window(
    session: Session, rows: QuerySet[DerivedRow], position: WindowPosition, size: int
) -> Window[DerivedRow]:
    """Load up to `size` of the rows at this position."""
    # Every bound is written as a range, because SQLite seeks by the last BETWEEN and only scans for a plain < or >.
    first_id, last_id = session.all_ids
    if position.until:
        last_id = session.row_id(position.until) - 1
    if position.fills_backwards:
        newest_first = list(rows.filter(pk__range=(first_id, last_id)).reverse()[: size + 1])
        return Window(newest_first[:size][::-1], len(newest_first) > size, None)

    has_earlier = False
    if position.at is not None:
        has_earlier = rows.filter(pk__range=(first_id, session.row_id(position.at) - 1)).exists()
        first_id = session.row_id(position.at)
    elif position.around:
        count_before = min(ROWS_BEFORE_SELECTION, size // 3)
        before = rows.filter(pk__range=(first_id, session.row_id(position.around) - 1))
        ids_before = list(before.reverse().values_list("pk", flat=True)[: count_before + 1])
        has_earlier = len(ids_before) > count_before
        if has_earlier:
            first_id = ids_before[-1] + 1
    loaded = list(rows.filter(pk__range=(first_id, last_id))[: size + 1])
    if position.at is None and has_earlier and len(loaded) < size:
        # Few rows follow the selection, so earlier ones fill the window. A short, filtered list is then shown whole.
        return load_window(session, rows, WindowPosition(until=position.until, tail=True), size)
    return Window(loaded[:size], has_earlier, loaded[size].event_number if len(loaded) > size else None)
