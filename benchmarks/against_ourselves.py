"""How dshviz's costs grow with the store and with the session."""

import shutil
import statistics
from functools import partial
from itertools import pairwise
from pathlib import Path

import pyzstd

from benchmarks.bench import REQUESTS, Bench, in_turn, medians, require, row, table
from benchmarks.browser import stopwatch
from benchmarks.programs import Dshviz
from benchmarks.workloads import Workload

SITE_PATHS = """
/ /?sort=-cost /?q=cache /search/?q=return /search/?q=zqxwvk /prompts/ /prompts/?q=cache /usage/ /sources/ /settings/
/api/sessions /api/prompts /api/search?q=return /api/sources /sessions /stats /admin/sessions_app/session/ /s/ID/story/
"""
VIEWS = "story/ timeline/ flow/ files/ reasoning/ todos/ approvals/ tokens/ audit/ raw/ head inspector?e=100"
ROUTES = "conversation turns steps tools approvals files events events/100 timeline reasoning tokens todos audit"
SESSION_PATHS = [
    "/s/ID/",
    *(f"/s/ID/{view}" for view in VIEWS.split()),
    "/api/sessions/ID",
    *(f"/api/sessions/ID/{route}" for route in ROUTES.split()),
    *(f"/sessions/ID{route}" for route in ("", "/messages", "/final")),
]


class Pair:
    """The same work on a small input and a large one. In a path or a command, ID stands for the longest session."""

    def __init__(self, bench: Bench, *workloads: Workload) -> None:
        self.programs = [bench.ours(workload.home) for workload in workloads]
        self.keys = [workload.sessions[0].key for workload in workloads]

    def first_import(self) -> float:
        """Returns the seconds that the large one took."""
        runs = [program.first_import() for program in self.programs]
        _growth("First import (one run)", [run.seconds for run in runs], "s")
        _growth("Its peak memory", [run.peak_mb for run in runs], "MB")
        return runs[1].seconds

    def command(self, command: str, times: int = 5) -> None:
        def seconds(program: Dshviz, key: str) -> float:
            return program.run(*command.replace("ID", key).replace("FILE", str(program.data / "copy")).split()).seconds

        rounds = (list(map(seconds, self.programs, self.keys)) for _ in range(times))
        _growth(f"`dshviz {command}`", medians(rounds), "s")

    def requests(self, paths: list[str]) -> None:
        with self.programs[0].serve() as small, self.programs[1].serve() as large:
            for path in paths:
                requests = [
                    partial(server.milliseconds, path.replace("ID", key))
                    for server, key in zip((small, large), self.keys, strict=True)
                ]
                first = " and ".join(f"{request():.0f}" for request in requests)
                _growth(f"`{path}`", in_turn(REQUESTS, *requests), "ms", f"{first} ms")


def _growth(work: str, figures: list[float], unit: str, first: str = "") -> None:
    shown = (f"{figure:.{2 if unit == 's' else 0}f} {unit}" for figure in figures)
    row(work, *shown, f"{figures[1] / figures[0]:.1f}x", first)


def store_growth(bench: Bench) -> None:
    # Both have more sessions than a page holds, so that a page shows the same amount.
    pair = Pair(bench, bench.workload("dsh4", scale=10), bench.workload("dsh4", scale=100))
    table("Ten times the sessions", "Work", "140 sessions", "1,400 sessions", "Growth", "First request")
    pair.first_import()
    for command in ("ingest", "list", "search return", "sources"):
        pair.command(command)
    pair.requests(SITE_PATHS.split())
    for command in ("reindex", "backup FILE", "forget ID --yes"):
        pair.command(command, times=1)


def session_growth(bench: Bench) -> None:
    long = bench.workload("dsh4", giant=10_000)
    pair = Pair(bench, bench.workload("dsh4", giant=255), long)
    table("A very long session", "Work", "255 steps", "10,000 steps", "Growth", "First request")
    whole = pair.first_import()
    pair.requests(SESSION_PATHS)
    pair.command("show ID")
    for form in ("html", "md", "json", "trace"):
        pair.command(f"export ID --format {form}", times=1)
    cost = _append_cost(bench, Path(long.sessions[0].path))
    print(f"\nAppending a step adds {cost * 1000:.0f} ms to an import with no change: {cost / whole:.1%} of the first.")


def _append_cost(bench: Bench, log: Path) -> float:
    """The log's last frames are held back, and then appended a step's worth at a time."""
    data, ends = memoryview(log.read_bytes()), [0]
    while ends[-1] < len(data):
        ends.append(ends[-1] + pyzstd.get_frame_size(data[ends[-1] :]))
    growing = bench.folder / "growing/.dsh/sessions/project/session" / log.name
    shutil.rmtree(bench.folder / "growing", ignore_errors=True)
    growing.parent.mkdir(parents=True)
    program, cuts, costs = bench.ours(bench.folder / "growing"), ends[-19::2], []
    growing.write_bytes(data[: cuts[0]])
    program.first_import()
    for start, end in pairwise(cuts):
        with growing.open("ab") as file:
            file.write(data[start:end])
        costs.append(program.run("ingest").seconds - program.run("ingest").seconds)
    return statistics.median(costs)


def first_opening(bench: Bench) -> None:
    """The requirement: a session of 16,500 lines loads within 3 s, and its timeline draws within 1 s."""
    workload = bench.workload("dsh0", giant=280)
    program, key, lines = bench.imported(workload), workload.sessions[0].key, workload.total("lines")
    require(lines >= 16_500, "the session has 16,500 lines")
    table(f"First opening of a session of {lines:,} lines, in Chromium", "View", "On a server just started", "Required")
    with stopwatch() as shown:
        for view, selector, limit in (
            ("", ".headline", 3),
            ("story/", ".message .prose", 3),
            ("timeline/", "#drawing .bar", 1),
        ):
            times = []
            for _ in range(bench.runs):
                with program.serve() as server:
                    times.append(shown(server, f"/s/{key}/{view}", selector))
            row(view.strip("/") or "summary", f"{statistics.median(times):.0f} ms", f"{limit} s")
