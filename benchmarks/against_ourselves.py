"""How dshviz's costs grow with the store and with the session."""

import shutil
import statistics
from collections.abc import Collection, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import pyzstd

from benchmarks.bench import REQUEST_COUNT, Bench, alternating_medians, column_medians, print_row, print_table, require
from benchmarks.browser import count_static_requests, page_timer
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


class SizeComparison:
    """Times the same work on a small and a large input.

    In a path or a command, ID means the longest session, OTHER the last one, and WORD a word that only ID has.
    """

    def __init__(self, bench: Bench, *workloads: Workload) -> None:
        self.programs = [bench.dshviz(workload.home) for workload in workloads]
        self.workloads = workloads

    def time_first_import(self) -> float:
        """Print the cost of both first imports, and return the seconds that the large one took."""
        runs = [program.first_import() for program in self.programs]
        print_growth("First import (one run)", [run.seconds for run in runs], "s")
        print_growth("Its peak memory", [run.peak_mb for run in runs], "MB")
        return runs[1].seconds

    def time_command(self, command: str, times: int = 5, exit_codes: Collection[int] = (0,)) -> None:
        def seconds(program: Dshviz, workload: Workload) -> float:
            arguments = _fill_in(command, workload).replace("FILE", str(program.data / "copy")).split()
            return program.run(*arguments, exit_codes=exit_codes).seconds

        rounds = (list(map(seconds, self.programs, self.workloads)) for _ in range(times))
        print_growth(f"`dshviz {command}`", column_medians(rounds), "s")

    def time_requests(self, paths: list[str]) -> None:
        with self.programs[0].serve() as small, self.programs[1].serve() as large:
            for path in paths:
                requests = [
                    partial(server.time_request, _fill_in(path, workload))
                    for server, workload in zip((small, large), self.workloads, strict=True)
                ]
                first = " and ".join(f"{request():.0f}" for request in requests)
                print_growth(f"`{path}`", alternating_medians(REQUEST_COUNT, *requests), "ms", f"{first} ms")


def _fill_in(text: str, workload: Workload) -> str:
    longest, last = workload.sessions[0], workload.sessions[-1]
    return text.replace("ID", longest.key).replace("OTHER", last.key).replace("WORD", longest.unique_word)


def print_growth(work: str, figures: Sequence[float], unit: str, first: str = "") -> None:
    decimals = 2 if unit == "s" else 0
    cells = (f"{figure:.{decimals}f} {unit}" for figure in figures)
    print_row(work, *cells, f"{figures[1] / figures[0]:.1f}x", first)


def store_growth(bench: Bench) -> None:
    # Both have more sessions than a page holds, so that a page shows the same amount.
    comparison = SizeComparison(bench, bench.workload("dsh4", scale=10), bench.workload("dsh4", scale=100))
    print_table("Ten times the sessions", "Work", "140 sessions", "1,400 sessions", "Growth", "First request")
    comparison.time_first_import()
    for command in ("ingest", "list", "search return", "sources"):
        comparison.time_command(command)
    comparison.time_requests(SITE_PATHS.split())
    for command in ("reindex", "backup FILE", "forget ID --yes"):
        comparison.time_command(command, times=1)


def session_growth(bench: Bench) -> None:
    long = bench.workload("dsh4", single_session_steps=10_000)
    comparison = SizeComparison(bench, bench.workload("dsh4", single_session_steps=1000), long)
    print_table("A very long session", "Work", "1,000 steps", "10,000 steps", "Growth", "First request")
    import_seconds = comparison.time_first_import()
    comparison.time_requests(SESSION_PATHS)
    comparison.time_command("show ID")
    for form in ("html", "md", "json", "trace"):
        comparison.time_command(f"export ID --format {form}", times=1)
    cost = _time_append(bench, Path(long.sessions[0].path))
    share = cost / import_seconds
    print(f"\nAppending a step adds {cost * 1000:.0f} ms to an import with no change: {share:.1%} of the first.")


def _time_append(bench: Bench, log: Path) -> float:
    """Return the seconds that one more step adds to an import. The log's last frames are appended two at a time."""
    data = memoryview(log.read_bytes())
    frame_ends = [0]
    while frame_ends[-1] < len(data):
        frame_ends.append(frame_ends[-1] + pyzstd.get_frame_size(data[frame_ends[-1] :]))
    growing = bench.folder / "growing/.dsh/sessions/project/session" / log.name
    shutil.rmtree(bench.folder / "growing", ignore_errors=True)
    growing.parent.mkdir(parents=True)
    program = bench.dshviz(bench.folder / "growing")
    cuts = frame_ends[-19::2]
    costs = []
    growing.write_bytes(data[: cuts[0]])
    program.first_import()
    for start, end in pairwise(cuts):
        with growing.open("ab") as file:
            file.write(data[start:end])
        with_new_step = program.run("ingest").seconds
        with_no_change = program.run("ingest").seconds
        costs.append(with_new_step - with_no_change)
    return statistics.median(costs)


def first_opening(bench: Bench) -> None:
    """Time a session of 16,500 lines, which must load within 3 s and draw its timeline within 1 s."""
    workload = bench.workload("dsh0", single_session_steps=280)
    program = bench.dshviz_after_import(workload)
    key = workload.sessions[0].key
    lines = workload.total("lines")
    require(lines >= 16_500, "the session has 16,500 lines")
    print_table(
        f"First opening of a session of {lines:,} lines, in Chromium", "View", "On a server just started", "Required"
    )
    with page_timer() as time_page:
        for view, selector, limit in (
            ("", ".headline", 3),
            ("story/", ".message .prose", 3),
            ("timeline/", "#drawing .bar", 1),
        ):
            times = []
            for _ in range(bench.runs):
                with program.serve() as server:
                    times.append(time_page(server, f"/s/{key}/{view}", selector))
            print_row(view.strip("/") or "summary", f"{statistics.median(times):.0f} ms", f"{limit} s")
    with program.serve() as server:
        first, second = count_static_requests(server, f"/s/{key}/", f"/s/{key}/story/")
    print(f"\nThe first page asks the server for {first} static files, and the next page for {second}.")
