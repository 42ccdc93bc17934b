"""The same work for dshviz and agentsview."""

from functools import partial

from benchmarks.bench import REQUESTS, Bench, all_sessions, in_turn, require, row, table
from benchmarks.browser import stopwatch
from benchmarks.programs import Agentsview, Dshviz
from benchmarks.workloads import Workload

PEER_SEARCH = "/api/v1/search/content"


def _compare(work: str, ours: float, theirs: float, unit: str, *more: str) -> None:
    row(work, f"{ours:.1f} {unit}", f"{theirs:.1f} {unit}", f"{theirs / ours:.1f}x", *more)


def _check_whole_job(workload: Workload, ours: Dshviz, peer: Agentsview) -> None:
    with ours.serve() as us, peer.serve() as them:
        sessions = all_sessions(us)
        for part, name in (("counts", "steps"), ("counts", "tool_calls"), ("usage", "output")):
            require(sum(session[part][name] for session in sessions) == workload.total(name), f"dshviz has all {name}")
        listed = them.json("/api/v1/sessions", include_one_shot="true", include_automated="true")["total"]
        require(listed == len(sessions) == len(workload.sessions), "both have every session")
        needle = workload.sessions[0].needle
        require(us.json("/api/search", q=needle)["items"], "dshviz finds the end of the longest session")
        require(them.json(PEER_SEARCH, mode="substring", pattern=needle)["matches"], "agentsview finds it too")


def imports(bench: Bench) -> None:
    table("First import", "Logs", "dshviz", "agentsview", "Faster by", "Store, of the text", "Peak memory")
    kinds = {
        "DSH format 0": ("dsh0", 5),
        "DSH format 4": ("dsh4", 20),
        "Claude Code": ("claude", 10),
        "Codex": ("codex", 10),
    }
    made = {name: bench.workload(kind, scale=scale) for name, (kind, scale) in kinds.items()}
    for name, workload in (made | {home.name: Workload(home, []) for home in bench.extra_homes}).items():
        ours, peer = bench.ours(workload.home), bench.peer(workload.home)
        peaks: list[float] = []

        def our_time(program: Dshviz = ours, peaks: list[float] = peaks) -> float:
            run = program.first_import()
            peaks.append(run.peak_mb)
            return run.seconds

        our_seconds, their_seconds = in_turn(bench.runs, our_time, lambda peer=peer: peer.first_import().seconds)  # type: ignore[misc]
        size = workload.total("bytes") or sum(file.stat().st_size for file in workload.home.rglob("*.jsonl"))
        share = ours.store_size() / size
        if workload.sessions:
            _check_whole_job(workload, ours, peer)
        _compare(
            f"{name}, {size / 1e6:.0f} MB", our_seconds, their_seconds, "s", f"{share:.2f}", f"{max(peaks):.0f} MB"
        )


def reads(bench: Bench) -> None:
    workload = bench.workload("dsh4", scale=20)
    ours, peer, longest = bench.imported(workload), bench.peer(workload.home), workload.sessions[0]
    peer.first_import()
    table("Reading 280 sessions", "Request", "dshviz", "agentsview", "Faster by")
    queries = {
        "rare": longest.needle,
        "common": "return",
        "absent": "zqxwvk",
        "Chinese": "缓存",
        "inside a word": "ntimeErr",
    }
    with ours.serve() as us, peer.serve() as them, stopwatch() as shown:
        for name, query in queries.items():
            theirs = {"mode": "substring", "pattern": query, "limit": 50}
            found = us.json("/api/search", q=query, limit=50)["items"], them.json(PEER_SEARCH, **theirs)["matches"]
            require(bool(found[0]) == bool(found[1]) == (name != "absent"), f"both agree on whether {query} is there")
            times = in_turn(
                REQUESTS,
                partial(us.milliseconds, "/api/search", q=query, limit=50),
                partial(them.milliseconds, PEER_SEARCH, **theirs),
            )
            _compare(f"Search, {name}", times[0], times[1], "ms")
        story, their_key = f"/s/{longest.key}/story/", f"deepseek-harness:{longest.key}"
        for name, ours_at, theirs_at in (
            ("100 sessions", "/api/sessions?limit=100", "/api/v1/sessions?limit=100"),
            ("Story of the longest session", story, f"/api/v1/sessions/{their_key}/messages?limit=1000"),
        ):
            times = in_turn(REQUESTS, partial(us.milliseconds, ours_at), partial(them.milliseconds, theirs_at))
            _compare(name, times[0], times[1], "ms")
        times = in_turn(
            5,
            partial(shown, us, story, ".message .prose"),
            partial(shown, them, f"/sessions/{their_key}", ".message .text-content"),
        )
        _compare("That session readable in Chromium", times[0], times[1], "ms")
