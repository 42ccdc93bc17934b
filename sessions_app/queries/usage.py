"""Usage across sessions, added up from their slots."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sessions_app.analysis.cost import Cost
from sessions_app.queries.memory import BySession
from sessions_app.queries.sessions import SessionFilter, sessions_version
from sessions_app.store.prices import PriceBook, price_book
from sessions_app.store.sqlite.slots import slots_of

MEASURES = ("cost", "tokens", "active", "failures")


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
    tool_calls: int = 0
    failed_tool_calls: int = 0
    sessions: set[int] = field(default_factory=set)

    def include(self, other: "Tally") -> None:
        self.cost.include(other.cost)
        if other.tokens is not None:
            self.tokens = (self.tokens or 0) + other.tokens
        if other.active_ms is not None:
            self.active_ms = (self.active_ms or 0) + other.active_ms
        self.tool_calls += other.tool_calls
        self.failed_tool_calls += other.failed_tool_calls
        self.sessions |= other.sessions

    @property
    def failure_rate(self) -> float | None:
        return self.failed_tool_calls / self.tool_calls if self.tool_calls else None

    def value(self, measure: str) -> float | None:
        values = self.cost.usd, self.tokens, self.active_ms, self.failure_rate
        return values[MEASURES.index(measure)]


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
        for session, used, active_ms, tool_calls, failed in slots_of(session_ids):
            tally = tallies[session][used.model, day_of(used.time)]
            tally.sessions.add(session)
            if used.input is not None or used.output is not None:
                tally.cost.add(used.model, book.price(used))
                tally.tokens = (tally.tokens or 0) + sum(filter(None, used[3:]))
            if active_ms is not None:
                tally.active_ms = (tally.active_ms or 0) + active_ms
            tally.tool_calls += tool_calls
            tally.failed_tool_calls += failed
        return tallies

    return BySession(add_up)


def usage_report(chosen: UsageFilter, zone: ZoneInfo | None) -> Report:
    """Kept until the store or a price changes, so that switching the measure or the page adds nothing up again."""
    return _report(chosen, _ledger(zone, price_book()), sessions_version())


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
