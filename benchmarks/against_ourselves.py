"""How dshviz's costs grow with the store and with the session."""

import shutil
import statistics
from pathlib import Path

import pyzstd

from benchmarks.bench import REQUESTS, Bench, in_turn, require, row, table
from benchmarks.browser import stopwatch
from benchmarks.programs import Server

SITE_PATHS = (
    "/",
    "/search/?q=return",
    "/search/?q=zqxwvk",
    "/prompts/",
    "/usage/",
    "/sources/",
    "/api/sessions",
    "/api/prompts",
)
VIEWS = "story timeline flow files reasoning todos approvals tokens audit raw"
ROUTES = "tools approvals files events timeline reasoning tokens todos audit"
SESSION_PATHS = (
    "/s/{}/",
    *(f"/s/{{}}/{view}/" for view in VIEWS.split()),
    "/api/sessions/{}",
    *(f"/api/sessions/{{}}/{route}" for route in ROUTES.split()),
)


def _growth(work: str, small: float, large: float, unit: str, *more: str) -> None:
    digits = 2 if unit == "s" else 0
    row(work, f"{small:.{digits}f} {unit}", f"{large:.{digits}f} {unit}", f"{large / small:.1f}x", *more)


def _requests(path: str, small: tuple[Server, str], large: tuple[Server, str]) -> None:
    first = [server.milliseconds(path.format(key)) for server, key in (small, large)]
    again = in_turn(
        REQUESTS,
        lambda: small[0].milliseconds(path.format(small[1])),
        lambda: large[0].milliseconds(path.format(large[1])),
    )
    _growth(f"`{path.format('ID')}`", again[0], again[1], "ms", f"{first[0]:.0f} and {first[1]:.0f} ms")


def store_growth(bench: Bench) -> None:
    # Both have more sessions than a page holds, so that a page shows the same amount.
    few, many = bench.workload("dsh4", scale=10), bench.workload("dsh4", scale=100)
    small, large = bench.ours(few.home), bench.ours(many.home)
    table("Ten times the sessions", "Work", "140 sessions", "1,400 sessions", "Growth", "First request")
    runs = small.first_import(), large.first_import()
    _growth("First import (one run)", runs[0].seconds, runs[1].seconds, "s", "")
    _growth("Its peak memory", runs[0].peak_mb, runs[1].peak_mb, "MB", "")
    for command in (["ingest"], ["list"], ["search", "return"]):
        times = in_turn(5, lambda c=command: small.run(*c).seconds, lambda c=command: large.run(*c).seconds)  # type: ignore[misc]
        _growth(f"`dshviz {' '.join(command)}`, nothing changed", times[0], times[1], "s", "")
    with small.serve() as one, large.serve() as other:
        for path in (*SITE_PATHS, "/s/{}/story/"):
            _requests(path, (one, few.sessions[0].key), (other, many.sessions[0].key))


def session_growth(bench: Bench) -> None:
    short, long = bench.workload("dsh4", giant=255), bench.workload("dsh4", giant=10_000)
    small, large = bench.ours(short.home), bench.ours(long.home)
    keys = short.sessions[0].key, long.sessions[0].key
    table("A very long session", "Work", "255 steps", "10,000 steps", "Growth", "First request")
    runs = small.first_import(), large.first_import()
    _growth("First import (one run)", runs[0].seconds, runs[1].seconds, "s", "")
    _growth("Its peak memory", runs[0].peak_mb, runs[1].peak_mb, "MB", "")
    with small.serve() as one, large.serve() as other:
        for path in SESSION_PATHS:
            _requests(path, (one, keys[0]), (other, keys[1]))
    for command in (["show"], *(["export", "--format", form] for form in ("html", "md", "json", "trace"))):
        _growth(
            f"`dshviz {' '.join(command)}`",
            small.run(*command, keys[0]).seconds,
            large.run(*command, keys[1]).seconds,
            "s",
            "",
        )
    cost = _append_cost(bench, Path(long.sessions[0].path))
    share = cost / runs[1].seconds
    print(f"\nAppending a step adds {cost * 1000:.0f} ms to an import with no change: {share:.1%} of the first.")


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
    for start, end in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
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
