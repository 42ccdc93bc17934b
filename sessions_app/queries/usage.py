"""Add up cost, tokens and time across sessions, from the sums that are stored for each quarter of an hour."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

from sessions_app.analysis.cost.totals import Charge, Cost
from sessions_app.db.prices import PriceBook, price_book
from sessions_app.db.sql.slots import TurnTotals, load_slots
from sessions_app.lib.sums import add_known, sum_known
from sessions_app.queries.memory import SessionCache
from sessions_app.queries.paging import Page, decode_cursor, encode_cursor
from sessions_app.queries.sessions import SessionFilter, sessions_version

MEASURES = ("cost", "tokens", "working", "active", "failures")


class UsageFilter(NamedTuple):
    first: date | None = None  # the first day that counts
    last: date | None = None  # the last day that counts
    source: str | None = None
    project: str | None = None
    model: str | None = None
    owner: str | None = None

    def accepts(self, model: str, day: date | None) -> bool:
        """Return whether this model's usage on this day counts. Undated usage counts only if no day is set."""
        if self.model and model != self.model:
            return False
        if day is None:
            return not (self.first or self.last)
        return (self.first or day) <= day <= (self.last or day)


@dataclass(slots=True)
class UsageTotals:
    cost: Cost = field(default_factory=Cost)
    tokens: int | None = None
    active_ms: int | None = None
    working_ms: int | None = None
    tool_calls: int = 0
    failed_tool_calls: int = 0
    sessions: set[int] = field(default_factory=set)

    def include(self, other: Self) -> None:
        """Add all of the other's figures to these."""
        self.cost.include(other.cost)
        self.tokens = add_known(self.tokens, other.tokens)
        self.add_work(other)
        self.sessions |= other.sessions

    def add_work(self, work: TurnTotals | Self) -> None:
        """Add the times and the counts of tool calls."""
        self.active_ms = add_known(self.active_ms, work.active_ms)
        self.working_ms = add_known(self.working_ms, work.working_ms)
        self.tool_calls += work.tool_calls
        self.failed_tool_calls += work.failed_tool_calls

    @property
    def failure_rate(self) -> float | None:
        return self.failed_tool_calls / self.tool_calls if self.tool_calls else None

    def value(self, measure: str) -> float | None:
        """Return the figure for one of MEASURES."""
        values = self.cost.usd, self.tokens, self.working_ms, self.active_ms, self.failure_rate
        return values[MEASURES.index(measure)]


def _sum_of(parts: list[UsageTotals]) -> UsageTotals:
    """Add up field by field, which is several times faster than `include`. The result must not be changed."""
    if len(parts) == 1:
        return parts[0]
    charges = [part.cost.charge for part in parts if part.cost.charge]
    return UsageTotals(
        cost=Cost(
            Charge._make(map(sum, zip(*charges, strict=True))) if charges else None,
            {missing for part in parts for missing in part.cost.missing},
        ),
        tokens=sum_known([part.tokens for part in parts]),
        active_ms=sum_known([part.active_ms for part in parts]),
        working_ms=sum_known([part.working_ms for part in parts]),
        tool_calls=sum(part.tool_calls for part in parts),
        failed_tool_calls=sum(part.failed_tool_calls for part in parts),
        sessions={pk for part in parts for pk in part.sessions},
    )


class _GroupSums:
    """Remembers each group's sum, so that a change to one session adds up only the groups that it is in."""

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[list[UsageTotals], UsageTotals]] = {}

    def sum_of(self, group: Hashable, parts: list[UsageTotals]) -> UsageTotals:
        known = self._known.get(group)
        if not known or known[0] != parts:
            known = self._known[group] = parts, _sum_of(parts)
        return known[1]


@lru_cache(maxsize=4)
def _group_sums(usage_filter: UsageFilter) -> _GroupSums:
    return _GroupSums()


class UsageCell(NamedTuple):
    day: date | None
    model: str
    source: str
    owner: str


class UsageReport:
    """The totals of all chosen usage, and the totals for each day, model, agent, project, owner and session."""

    def __init__(self) -> None:
        self.total = UsageTotals()
        self.cells: dict[UsageCell, UsageTotals] = defaultdict(UsageTotals)
        self.days: dict[date, UsageTotals] = defaultdict(UsageTotals)
        self.models: dict[str, UsageTotals] = defaultdict(UsageTotals)
        self.sources: dict[str, UsageTotals] = defaultdict(UsageTotals)
        self.projects: dict[str, UsageTotals] = defaultdict(UsageTotals)
        self.owners: dict[str, UsageTotals] = defaultdict(UsageTotals)
        self.sessions: dict[int, UsageTotals] = defaultdict(UsageTotals)

    def ranked(self, by: str, measure: str) -> list[tuple[str | int, UsageTotals]]:
        """Return the groups with the largest measure first. `by` names an attribute, such as "models"."""

        def size(group: tuple[str | int, UsageTotals]) -> tuple[float, int]:
            _key, totals = group
            return totals.value(measure) or 0, totals.tokens or 0

        return sorted(getattr(self, by).items(), key=size, reverse=True)


TotalsByModelAndDay = dict[tuple[str, date | None], UsageTotals]


@lru_cache(maxsize=2)
def _totals_cache(zone: ZoneInfo | None, book: PriceBook) -> SessionCache[TotalsByModelAndDay]:
    """Return the cache of each session's totals for this time zone and these prices.

    Without it, every change to one session would price all sessions again: 700 ms for 5,000 of them.
    """

    def compute_totals(session_ids: list[int]) -> dict[int, TotalsByModelAndDay]:
        by_session: dict[int, TotalsByModelAndDay] = {pk: defaultdict(UsageTotals) for pk in session_ids}
        for session_id, model_calls, work in load_slots(session_ids):
            day = datetime.fromtimestamp(model_calls.time / 1000, zone).date() if model_calls.time else None
            totals = by_session[session_id][model_calls.model, day]
            totals.sessions.add(session_id)
            totals.add_work(work)
            if model_calls.tokens is not None:
                totals.cost.add(book.price(model_calls))
                totals.tokens = add_known(totals.tokens, model_calls.tokens)
        return by_session

    return SessionCache(compute_totals)


def usage_report(usage_filter: UsageFilter, zone: ZoneInfo | None) -> UsageReport:
    """Add up the usage that the filter accepts. Days are counted in this time zone."""
    return _build_report(usage_filter, _totals_cache(zone, price_book()), sessions_version())


@lru_cache(maxsize=4)
def _build_report(
    usage_filter: UsageFilter, cache: SessionCache[TotalsByModelAndDay], version: tuple[int, int]
) -> UsageReport:
    """Cached until a session changes, which saves 40 ms for 5,000 sessions on each change of page or measure."""
    chosen = SessionFilter(usage_filter.source, owner=usage_filter.owner, project=usage_filter.project, children=True)
    rows = list(chosen.sessions().values_list("pk", "changed_at", "source", "project", "owner"))
    by_session = cache.get({pk: changed_at for pk, changed_at, *_groups in rows})
    report = UsageReport()
    by_cell: dict[tuple[date | None, str, str, str], list[UsageTotals]] = defaultdict(list)
    by_project: dict[str, list[UsageTotals]] = defaultdict(list)
    for pk, _changed_at, source, project, owner in rows:
        parts = []
        for (model, day), totals in by_session[pk].items():
            if usage_filter.accepts(model, day):
                parts.append(totals)
                by_cell[day, model, source, owner].append(totals)
        if parts:
            report.sessions[pk] = _sum_of(parts)
            by_project[project].append(report.sessions[pk])
    sums = _group_sums(usage_filter)
    report.cells.update({UsageCell(*cell): sums.sum_of(cell, parts) for cell, parts in by_cell.items()})
    report.projects.update({project: sums.sum_of(project, parts) for project, parts in by_project.items()})
    for cell, totals in report.cells.items():
        report.models[cell.model].include(totals)
        report.sources[cell.source].include(totals)
        report.owners[cell.owner].include(totals)
        if cell.day:
            report.days[cell.day].include(totals)
    for totals in report.sources.values():
        report.total.include(totals)
    return report


def list_usage_groups(report: UsageReport, by: str, cursor: str | None, limit: int) -> Page[tuple[str, UsageTotals]]:
    """Return a page of the report's groups. They are sorted by name, because that order holds while figures grow."""
    groups = {str(key): totals for key, totals in getattr(report, by).items()}
    last_name = decode_cursor(cursor, str)[0] if cursor else None
    names = sorted(name for name in groups if last_name is None or name > last_name)
    next_cursor = encode_cursor(names[limit - 1]) if len(names) > limit else None
    return Page([(name, groups[name]) for name in names[:limit]], next_cursor)
