"""20 members push to two hub processes. Reads should then take at most three times as long as on SQLite."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

import psutil

from benchmarks.bench import REQUEST_COUNT, Bench, all_sessions, alternating_medians, print_row, print_table, require
from benchmarks.programs import Dshviz, Server
from benchmarks.scratch_database import SERVER_VARIABLE, ScratchDatabase
from benchmarks.workloads import STEPS_PER_SESSION, GeneratedSession, Workload
from sessions_app.analysis.masking.masker import MARK

MEMBER_COUNT = 20
MIN_SESSIONS = 2 * MEMBER_COUNT
HUB_PROCESS_COUNT = 2
COMPARED_FIELDS = ("counts", "usage", "cost_usd", "verification", "project")


@dataclass
class Member:
    name: str
    program: Dshviz
    keys: set[str]
    token: str = ""


def hub(bench: Bench) -> None:
    server_url = os.environ.get(SERVER_VARIABLE)
    if not server_url:
        print("\nThe hub section needs PostgreSQL. Run: .ci/with_postgres python -m benchmarks --only hub")
        return
    long = bench.workload("claude")
    short = bench.workload("short", sessions=bench.hub_sessions - len(STEPS_PER_SESSION))
    logs = [(workload, session) for workload in (long, short) for session in workload.sessions]
    names = [f"member{number + 1}" for number in range(MEMBER_COUNT)]
    shares = [logs[number::MEMBER_COUNT] for number in range(MEMBER_COUNT)]
    members = [
        Member(name, _imported(bench, name, share), {session.key for _, session in share})
        for name, share in zip(names, shares, strict=True)
    ]
    on_sqlite = _imported(bench, "everyone", logs)

    with ScratchDatabase(server_url) as database, _hub_processes(bench, database, members) as hubs:
        _push_all(members, hubs, database, sum(Path(session.path).stat().st_size for _, session in logs))
        owner, teammate = (hubs[0].with_token(member.token) for member in members[:2])
        with on_sqlite.serve() as sqlite:
            _check_totals(members, hubs[1].with_token(members[0].token), sqlite, short)
            # The first member has every twentieth log.
            own_short = logs[MEMBER_COUNT][1]
            _time_reads(_requests(long.sessions[0], own_short), sqlite, owner, teammate)


def _imported(bench: Bench, name: str, logs: list[tuple[Workload, GeneratedSession]]) -> Dshviz:
    """Return a program whose own store has these logs. The store is kept, so only the first run takes long."""
    home = bench.folder / f"{name}-of{bench.hub_sessions}-seed{bench.seed}"
    for workload, session in logs:
        link = home / Path(session.path).relative_to(workload.home)
        if not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(session.path)
    program = bench.dshviz(home)
    program.run("ingest")
    return program


@contextmanager
def _hub_processes(bench: Bench, database: ScratchDatabase, members: list[Member]) -> Iterator[list[Server]]:
    """Add the members, and start the processes. Each has a data folder of its own, so they share only the database."""
    programs = [bench.dshviz(bench.folder / f"hub{number}") for number in range(HUB_PROCESS_COUNT)]
    for program in programs:
        program.reset()
        program.environment["DSHVIZ_DATABASE_URL"] = database.url
    for member in members:
        member.token = programs[0].output("team", "add", member.name).splitlines()[-1]
    with ExitStack() as running:
        yield [running.enter_context(program.serve(members[0].token)) for program in programs]


def _push_all(members: list[Member], hubs: list[Server], database: ScratchDatabase, log_bytes: int) -> None:
    session_count = sum(len(member.keys) for member in members)
    title = f"{len(members)} members push {session_count:,} sessions ({log_bytes / 1e6:.0f} MB) at the same time"
    print_table(title, "Push", "Time", "CPU of the hubs", "CPU of PostgreSQL", "CPU of the members", "Load average")
    processes = [psutil.Process(server.pid) for server in hubs]

    def push(number: int, expected: str) -> None:
        member = members[number]
        member.program.environment["DSHVIZ_HUB_TOKEN"] = member.token
        printed = member.program.output("push", f"http://127.0.0.1:{hubs[number % len(hubs)].port}", "--all")
        require(expected.format(len(member.keys)) in printed, f"{member.name} pushes every session once")

    def clocks() -> list[float]:
        own = psutil.Process().cpu_times()
        of_members = own.children_user + own.children_system
        return [time.perf_counter(), _cpu_seconds(processes), _cpu_seconds(database.processes()), of_members]

    for label, expected in (("First", "\n{} new, 0 updated"), ("Nothing new", "\n0 new, 0 updated, {} unchanged")):
        before = clocks()
        with ThreadPoolExecutor(len(members)) as pool:
            list(pool.map(partial(push, expected=expected), range(len(members))))
        seconds = [f"{end - start:.1f} s" for start, end in zip(before, clocks(), strict=True)]
        print_row(label, *seconds, f"{psutil.getloadavg()[0]:.1f}")
    memory = max(process.memory_info().rss for process in processes)
    print(f"\nThe database takes {database.size() / 1e6:.0f} MB, and a hub process {memory / 1e6:.0f} MB of memory.")


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    """Return the CPU time of these processes, with that of their children which have ended."""
    seconds = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            used = process.cpu_times()
            seconds += used.user + used.system + used.children_user + used.children_system
    return seconds


def _check_totals(members: list[Member], on_hub: Server, sqlite: Server, short: Workload) -> None:
    pushed, imported = ({row["id"]: row for row in all_sessions(server)} for server in (on_hub, sqlite))
    owners = {key: member.name for member in members for key in member.keys}
    require({key: row["owner"] for key, row in pushed.items()} == owners, "each session is on the hub as its member's")
    for name in COMPARED_FIELDS:
        require(all(row[name] == imported[key][name] for key, row in pushed.items()), f"{name} is the same on SQLite")
    unmasked = [key for key, row in pushed.items() if MARK not in row["title"]]  # random prose can look like a secret
    require(all(pushed[key]["title"] == imported[key]["title"] for key in unmasked), "titles are the same on SQLite")
    failed_count = sum(pushed[session.key]["counts"]["failed_tool_calls"] for session in short.sessions)
    require(failed_count == short.total("failed_tool_calls"), "the hub has every failed call that was generated")
    total = on_hub.json("/api/usage", by="model")["total"]
    require(total == sqlite.json("/api/usage", by="model")["total"], "the totals are the same on SQLite")
    amounts = f"{total['sessions']:,} sessions, {total['tool_calls']:,} tool calls and {total['tokens']:,} tokens"
    print(f"The totals are exact: {amounts}.")


def _requests(long: GeneratedSession, short: GeneratedSession) -> dict[str, str]:
    return {
        "The list": "/",
        "`/api/sessions`": "/api/sessions",
        "Search for a common word": "/search/?q=pnpm",
        "Search for a word in one session": f"/search/?q={short.unique_word}",
        "Search for a fragment": f"/search/?q={short.unique_word[4:-2]}",
        "Search for a Chinese word": f"/search/?q={quote('缓存')}",
        "`/api/search` for a common word": "/api/search?q=pnpm",
        "The Story of a short session": f"/s/{short.key}/story/",
        f"The Story of {STEPS_PER_SESSION[0]} steps": f"/s/{long.key}/story/",
    }


def _time_reads(requests: dict[str, str], sqlite: Server, owner: Server, teammate: Server) -> None:
    print_table("Reads", "Request", "SQLite", "Hub, as the owner", "Hub, as a teammate")
    for label, path in requests.items():
        measures = [partial(server.time_request, path) for server in (sqlite, owner, teammate)]
        sqlite_ms, *hub_ms = alternating_medians(REQUEST_COUNT, *measures)
        print_row(label, f"{sqlite_ms:.0f} ms", *(f"{ms:.0f} ms ({ms / sqlite_ms:.1f}x)" for ms in hub_ms))
    print(f"\nThe load average was {psutil.getloadavg()[0]:.1f}.")
