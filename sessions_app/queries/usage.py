"""Usage across sessions, added up from their slots."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sessions_app.analysis.cost.totals import Cost
from sessions_app.db.prices import PriceBook, price_book
from sessions_app.db.sqlite.slots import Work, slots_of
from sessions_app.queries.memory import BySession
from sessions_app.queries.paging import Page, decode_cursor, encode_cursor
from sessions_app.queries.sessions import SessionFilter, sessions_version

MEASURES = ("cost", "tokens", "working", "active", "failures")


class UsageFilter(NamedTuple):
    first: date | None = None
    last: date | None = None
    source: str | None = None
    project: str | None = None
    model: str | None = None

    def covers(self, model: str, day: date | None) -> bool:
        if self.model and model != self.model:
            return False
        return (self.first or day) <= day <= (self.last or day) if day else not (self.first or self.last)


@dataclass(slots=True)
class Tally:
    cost: Cost = field(default_factory=Cost)
    tokens: int | None = None
    active_ms: int | None = None
    working_ms: int | None = None
    tool_calls: int = 0
    failed_tool_calls: int = 0
    sessions: set[int] = field(default_factory=set)

    def include(self, other: "Tally") -> None:
        self.cost.include(other.cost)
        self.tokens = _plus(self.tokens, other.tokens)
        self.add_work(other)
        self.sessions |= other.sessions

    def add_work(self, work: "Work | Tally") -> None:
        self.active_ms = _plus(self.active_ms, work.active_ms)
        self.working_ms = _plus(self.working_ms, work.working_ms)
        self.tool_calls += work.tool_calls
        self.failed_tool_calls += work.failed_tool_calls

    @property
    def failure_rate(self) -> float | None:
        return self.failed_tool_calls / self.tool_calls if self.tool_calls else None

    def value(self, measure: str) -> float | None:
        values = self.cost.usd, self.tokens, self.working_ms, self.active_ms, self.failure_rate
        return values[MEASURES.index(measure)]


def _plus(total: int | None, more: int | None) -> int | None:
    """A total stays None until something has been recorded."""
    return total if more is None else (total or 0) + more


class Report:
    def __init__(self) -> None:
        self.total = Tally()
        self.days: dict[date, Tally] = defaultdict(Tally)
        self.models: dict[str, Tally] = defaultdict(Tally)
        self.sources: dict[str, Tally] = defaultdict(Tally)
        self.projects: dict[str, Tally] = defaultdict(Tally)
        self.sessions: dict[int, Tally] = defaultdict(Tally)
        self._ranks: dict[tuple[str, str], list[tuple[str | int, Tally]]] = {}

    def ranked(self, by: str, measure: str) -> list[tuple[str | int, Tally]]:
        """The largest first. `by` is models, sources, projects or sessions."""
        if (by, measure) not in self._ranks:
            self._ranks[by, measure] = sorted(
                getattr(self, by).items(), key=lambda item: (-(item[1].value(measure) or 0), -(item[1].tokens or 0))
            )
        return self._ranks[by, measure]


Tallies = dict[tuple[str, date | None], Tally]  # of one session, by model and day


@lru_cache(maxsize=2)
def _ledger(zone: ZoneInfo | None, book: PriceBook) -> BySession[Tallies]:
    day_of = cache(lambda time: datetime.fromtimestamp(time / 1000, zone).date() if time else None)

    def add_up(session_ids: list[int]) -> dict[int, Tallies]:
        tallies: dict[int, Tallies] = {pk: defaultdict(Tally) for pk in session_ids}
        for session, used, work in slots_of(session_ids):
            tally = tallies[session][used.model, day_of(used.time)]
            tally.sessions.add(session)
            tally.add_work(work)
            if used.tokens is not None:
                tally.cost.add(book.price(used))
                tally.tokens = _plus(tally.tokens, used.tokens)
        return tallies

    return BySession(add_up)


def usage_report(chosen: UsageFilter, zone: ZoneInfo | None) -> Report:
    """Kept until the store or a price changes, so that switching the measure or the page adds nothing up again."""
    return _report(chosen, _ledger(zone, price_book()), sessions_version())


def page_of_groups(report: Report, by: str, cursor: str | None, limit: int) -> Page[tuple[str, Tally]]:
    """In the order of their names, which stays the same while figures grow."""
    groups = {str(key): tally for key, tally in getattr(report, by).items()}
    after = decode_cursor(cursor, str)[0] if cursor else None
    names = sorted(name for name in groups if after is None or name > after)
    next_cursor = encode_cursor(names[limit - 1]) if len(names) > limit else None
    return Page([(name, groups[name]) for name in names[:limit]], next_cursor)


@lru_cache(maxsize=4)
def _report(chosen: UsageFilter, ledger: BySession[Tallies], version: tuple[int, int]) -> Report:
    sessions = SessionFilter(chosen.source, project=chosen.project, children=True).sessions()
    rows = list(sessions.values_list("pk", "changed_at", "source", "project"))
    tallies = ledger.of({pk: changed_at for pk, changed_at, _, _ in rows})
    report = Report()
    for pk, _, source, project in rows:
        for (model, day), tally in tallies[pk].items():
            if chosen.covers(model, day):
                for group in (report.sessions[pk], report.sources[source], report.projects[project]):
                    group.include(tally)
                report.models[model].include(tally)
                if day:
                    report.days[day].include(tally)
    for tally in report.sources.values():
        report.total.include(tally)
    return report
