"""The options and helpers that all benchmark sections use."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import workloads
from benchmarks.programs import Agentsview, Dshviz, Server, install_agentsview
from benchmarks.workloads import Workload

REQUEST_COUNT = 11


@dataclass
class Bench:
    folder: Path
    seed: int
    runs: int
    extra_homes: list[Path]
    hub_sessions: int

    def workload(self, kind: str, **size: int) -> Workload:
        return workloads.make(self.folder, kind, self.seed, **size)

    def dshviz(self, home: Path) -> Dshviz:
        return Dshviz(home, self.folder / "stores" / f"dshviz-{home.name}")

    def agentsview(self, home: Path) -> Agentsview:
        return Agentsview(home, self.folder / "stores" / f"agentsview-{home.name}", install_agentsview(self.folder))

    def dshviz_after_import(self, workload: Workload) -> Dshviz:
        program = self.dshviz(workload.home)
        program.first_import()
        return program


def alternating_medians(times: int, *measures: Callable[[], float]) -> list[float]:
    """Return the median of each measurement. They take turns, so that the machine's load affects them equally."""
    return column_medians([measure() for measure in measures] for _ in range(times))


def column_medians(rounds: Iterable[Sequence[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def print_table(title: str, *headings: str) -> None:
    print(f"\n### {title}\n")
    print_row(*headings)
    print_row(*["---"] * len(headings))


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def require(condition: object, claim: str) -> None:
    """Stop the benchmark if the condition is false, because its figures would then mean nothing."""
    if not condition:
        raise SystemExit(f"The run does not count. It is not true that {claim}.")


def all_sessions(server: Server) -> list[dict[str, Any]]:
    page = server.json("/api/sessions", limit=500, children="true")
    sessions = list(page["items"])
    while page["next_cursor"]:
        page = server.json("/api/sessions", limit=500, children="true", cursor=page["next_cursor"])
        sessions += page["items"]
    return sessions
