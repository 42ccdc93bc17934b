"""The same work for dshviz and agentsview."""

import statistics
from functools import partial

from benchmarks.bench import REQUESTS, Bench, all_sessions, in_turn, medians, require, row, table
from benchmarks.browser import stopwatch
from benchmarks.programs import Agentsview, Dshviz
from benchmarks.workloads import Workload

PEER_SEARCH = "/api/v1/search/content"
EVERY_SESSION = {"include_one_shot": "true", "include_automated": "true"}
IMPORTS = {
    "DSH format 0": ("dsh0", 5),
    "DSH format 4": ("dsh4", 20),
    "Claude Code": ("claude", 10),
    "Codex": ("codex", 10),
}
QUERIES = {"common": "return", "absent": "zqxwvk", "Chinese": "缓存", "inside a word": "ntimeErr"}


def _compare(work: str, times: list[float], unit: str, *more: str) -> None:
    ours, theirs = times
    row(work, f"{ours:.1f} {unit}", f"{theirs:.1f} {unit}", f"{theirs / ours:.2f}x", *more)


def _check_whole_job(workload: Workload, ours: Dshviz, peer: Agentsview) -> None:
    with ours.serve() as us, peer.serve() as them:
        sessions = all_sessions(us)
        listed = them.json("/api/v1/sessions", **EVERY_SESSION)["total"]
        if not workload.sessions:  # a home that was given, whose true totals are not known
            require(len(sessions) >= listed > 0, "dshviz has at least the sessions that agentsview has")
            return
        require(listed == len(sessions) == len(workload.sessions), "both have every session")
        for part, name in (("counts", "steps"), ("counts", "tool_calls"), ("usage", "output")):
            require(sum(session[part][name] for session in sessions) == workload.total(name), f"dshviz has all {name}")
        needle = workload.sessions[0].needle
        require(us.json("/api/search", q=needle)["items"], "dshviz finds the end of the longest session")
        require(them.json(PEER_SEARCH, mode="substring", pattern=needle)["matches"], "agentsview finds it too")


def imports(bench: Bench) -> None:
    table("First import", "Logs", "dshviz", "agentsview", "Faster by", "Store, of the text", "Peak memory")
    for name, (kind, scale) in IMPORTS.items():
        _import(bench, name, bench.workload(kind, scale=scale))
    for home in bench.extra_homes:
        _import(bench, home.name, Workload(home, []))


def _import(bench: Bench, name: str, workload: Workload) -> None:
    ours, peer = bench.ours(workload.home), bench.peer(workload.home)
    our_runs, their_runs = zip(*((ours.first_import(), peer.first_import()) for _ in range(bench.runs)), strict=True)
    size = workload.total("bytes") or sum(file.stat().st_size for file in workload.home.rglob("*.jsonl"))
    share, peak = ours.store_size() / size, max(run.peak_mb for run in our_runs)
    _check_whole_job(workload, ours, peer)
    seconds = [statistics.median(run.seconds for run in runs) for runs in (our_runs, their_runs)]
    _compare(f"{name}, {size / 1e6:.0f} MB", seconds, "s", f"{share:.2f}", f"{peak:.0f} MB")


def reads(bench: Bench) -> None:
    workload = bench.workload("dsh4", scale=20)
    ours, peer, longest = bench.imported(workload), bench.peer(workload.home), workload.sessions[0]
    peer.first_import()
    table("Reading 280 sessions", "Request", "dshviz", "agentsview", "Faster by")
    with ours.serve() as us, peer.serve() as them:
        for name, query in {"rare": longest.needle, **QUERIES}.items():
            theirs = {"mode": "substring", "pattern": query, "limit": 50}
            found = us.json("/api/search", q=query, limit=50)["items"], them.json(PEER_SEARCH, **theirs)["matches"]
            require(bool(found[0]) == bool(found[1]) == (name != "absent"), f"both agree on whether {query} is there")
            searches = (
                partial(us.milliseconds, "/api/search", q=query, limit=50),
                partial(them.milliseconds, PEER_SEARCH, **theirs),
            )
            _compare(f"Search, {name}", in_turn(REQUESTS, *searches), "ms")

        lists = "/api/sessions?limit=100", "/api/v1/sessions?limit=100"
        require(len(us.json(lists[0])["items"]) == len(them.json(lists[1])["sessions"]) == 100, "both list 100")
        for name, paths in (("100 sessions", lists), ("Story of the longest session", _stories(longest.key))):
            requests = partial(us.milliseconds, paths[0]), partial(them.milliseconds, paths[1])
            _compare(name, in_turn(REQUESTS, *requests), "ms")
        unopened = [made.key for made in workload.sessions[1:] if made.totals["steps"] == longest.totals["steps"]]
        visits = [(us.milliseconds(story), them.milliseconds(messages)) for story, messages in map(_stories, unopened)]
        _compare("Story of as long a session, first visit", medians(visits), "ms")

        with stopwatch() as shown:
            openings = (
                partial(shown, us, f"/s/{longest.key}/story/", ".message .prose"),
                partial(shown, them, f"/sessions/deepseek-harness:{longest.key}", ".message .text-content"),
            )
            _compare("The longest session readable in Chromium", in_turn(5, *openings), "ms")


def _stories(key: str) -> tuple[str, str]:
    return f"/s/{key}/story/", f"/api/v1/sessions/deepseek-harness:{key}/messages?limit=1000"
