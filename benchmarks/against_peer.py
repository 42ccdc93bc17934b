"""Time the same work in dshviz and in agentsview."""

import statistics
from functools import partial

from benchmarks.bench import (
    REQUEST_COUNT,
    Bench,
    all_sessions,
    alternating_medians,
    column_medians,
    print_row,
    print_table,
    require,
)
from benchmarks.browser import page_timer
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


def _print_comparison(work: str, times: list[float], unit: str, *more: str) -> None:
    ours, theirs = times
    print_row(work, f"{ours:.1f} {unit}", f"{theirs:.1f} {unit}", f"{theirs / ours:.2f}x", *more)


def _check_imports_are_complete(workload: Workload, ours: Dshviz, peer: Agentsview) -> None:
    with ours.serve() as our_server, peer.serve() as their_server:
        sessions = all_sessions(our_server)
        listed = their_server.json("/api/v1/sessions", **EVERY_SESSION)["total"]
        if not workload.sessions:  # the true totals of a home from --home are not known
            require(len(sessions) >= listed > 0, "dshviz has at least the sessions that agentsview has")
            return
        require(listed == len(sessions) == len(workload.sessions), "both have every session")
        for part, name in (("counts", "steps"), ("counts", "tool_calls"), ("usage", "output")):
            require(sum(session[part][name] for session in sessions) == workload.total(name), f"dshviz has all {name}")
        unique_word = workload.sessions[0].unique_word
        require(our_server.json("/api/search", q=unique_word)["items"], "dshviz finds the end of the longest session")
        require(
            their_server.json(PEER_SEARCH, mode="substring", pattern=unique_word)["matches"], "agentsview finds it too"
        )


def imports(bench: Bench) -> None:
    print_table("First import", "Logs", "dshviz", "agentsview", "Faster by", "Store, of the text", "Peak memory")
    # Logs that agents really wrote say more than generated ones, so they come first.
    for home in bench.extra_homes:
        _time_import(bench, home.name, Workload(home, []))
    for name, (kind, scale) in IMPORTS.items():
        _time_import(bench, f"Generated {name}", bench.workload(kind, scale=scale))


def _time_import(bench: Bench, name: str, workload: Workload) -> None:
    ours = bench.dshviz(workload.home)
    peer = bench.agentsview(workload.home)
    our_runs, their_runs = zip(*((ours.first_import(), peer.first_import()) for _ in range(bench.runs)), strict=True)
    size = workload.total("bytes") or sum(file.stat().st_size for file in workload.home.rglob("*.jsonl"))
    share = ours.store_size() / size
    peak = max(run.peak_mb for run in our_runs)
    _check_imports_are_complete(workload, ours, peer)
    seconds = [statistics.median(run.seconds for run in runs) for runs in (our_runs, their_runs)]
    _print_comparison(f"{name}, {size / 1e6:.0f} MB", seconds, "s", f"{share:.2f}", f"{peak:.0f} MB")


def reads(bench: Bench) -> None:
    workload = bench.workload("dsh4", scale=20)
    ours = bench.dshviz_after_import(workload)
    peer = bench.agentsview(workload.home)
    longest = workload.sessions[0]
    peer.first_import()
    print_table("Reading 280 sessions", "Request", "dshviz", "agentsview", "Faster by")
    with ours.serve() as our_server, peer.serve() as their_server:
        for name, query in {"rare": longest.unique_word, **QUERIES}.items():
            their_params = {"mode": "substring", "pattern": query, "limit": 50}
            our_hits = our_server.json("/api/search", q=query, limit=50)["items"]
            their_hits = their_server.json(PEER_SEARCH, **their_params)["matches"]
            require(bool(our_hits) == bool(their_hits) == (name != "absent"), f"both agree on whether {query} is there")
            # Both orders are compared with agentsview's substring search, which is the one that finds the same texts.
            for sort, order in (("newest", "newest first"), ("relevance", "by relevance")):
                searches = (
                    partial(our_server.time_request, "/api/search", q=query, limit=50, sort=sort),
                    partial(their_server.time_request, PEER_SEARCH, **their_params),
                )
                _print_comparison(f"Search, {name}, {order}", alternating_medians(REQUEST_COUNT, *searches), "ms")

        lists = "/api/sessions?limit=100", "/api/v1/sessions?limit=100"
        require(
            len(our_server.json(lists[0])["items"]) == len(their_server.json(lists[1])["sessions"]) == 100,
            "both list 100",
        )
        for name, paths in (("100 sessions", lists), ("Story of the longest session", _story_paths(longest.key))):
            requests = partial(our_server.time_request, paths[0]), partial(their_server.time_request, paths[1])
            _print_comparison(name, alternating_medians(REQUEST_COUNT, *requests), "ms")
        unopened = [
            session.key for session in workload.sessions[1:] if session.totals["steps"] == longest.totals["steps"]
        ]
        visits = [
            (our_server.time_request(story), their_server.time_request(messages))
            for story, messages in map(_story_paths, unopened)
        ]
        _print_comparison("Story of as long a session, first visit", column_medians(visits), "ms")

        with page_timer() as time_page:
            openings = (
                partial(time_page, our_server, f"/s/{longest.key}/story/", ".message .prose"),
                partial(time_page, their_server, f"/sessions/deepseek-harness:{longest.key}", ".message .text-content"),
            )
            _print_comparison("The longest session readable in Chromium", alternating_medians(5, *openings), "ms")


def _story_paths(key: str) -> tuple[str, str]:
    """Return the paths at which dshviz and agentsview serve a session's conversation."""
    return f"/s/{key}/story/", f"/api/v1/sessions/deepseek-harness:{key}/messages?limit=1000"
