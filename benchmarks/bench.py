"""What the sections share."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import workloads
from benchmarks.programs import Agentsview, Dshviz, Server, install_peer
from benchmarks.workloads import Workload

REQUESTS = 11


@dataclass
class Bench:
    folder: Path
    seed: int
    runs: int
    extra_homes: list[Path]

    def workload(self, kind: str, **size: int) -> Workload:
        return workloads.make(self.folder, kind, self.seed, **size)

    def ours(self, home: Path) -> Dshviz:
        return Dshviz(home, self.folder / "stores" / f"dshviz-{home.name}")

    def peer(self, home: Path) -> Agentsview:
        return Agentsview(home, self.folder / "stores" / f"agentsview-{home.name}", install_peer(self.folder))

    def imported(self, workload: Workload) -> Dshviz:
        program = self.ours(workload.home)
        program.first_import()
        return program


def in_turn(times: int, *measures: Callable[[], float]) -> list[float]:
    """The median of each, taken alternately so that all meet the same conditions."""
    return medians([measure() for measure in measures] for _ in range(times))


def medians(rounds: Iterable[Sequence[float]]) -> list[float]:
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def table(title: str, *headings: str) -> None:
    print(f"\n### {title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def require(holds: object, claim: str) -> None:
    if not holds:
        raise SystemExit(f"The run does not count. It is not true that {claim}.")


def all_sessions(server: Server) -> list[dict[str, dict[str, int]]]:
    page = server.json("/api/sessions", limit=500, children="true")
    sessions = list(page["items"])
    while page["next_cursor"]:
        page = server.json("/api/sessions", limit=500, children="true", cursor=page["next_cursor"])
        sessions += page["items"]
    return sessions
