"""The failures page and the MCP tools on a store of 20,000 sessions. Each should answer within 200 ms."""

import shutil
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import psutil

from benchmarks.bench import Bench, print_row, print_table, require
from benchmarks.programs import McpClient, Server
from benchmarks.workloads import Workload
from benchmarks.workloads.short_sessions import COMMON_FILE
from sessions_app.demo.builder import DshLog, bash

SESSION_COUNT = 20_000
ROUNDS = 5
PROJECT = "shop-1"
PATHS = ("/failures/", f"/failures/?project={PROJECT}", "/failures/?source=dsh", "/api/failures?limit=20")


class Timing(NamedTuple):
    ms: float
    cpu_ms: float  # of the server's process, which other work on the machine changes little


def failures_and_mcp(bench: Bench) -> None:
    workload = bench.workload("short", sessions=SESSION_COUNT)
    program = bench.dshviz(workload.home)
    program.run("ingest")  # the store is kept, so only the first run takes long
    with program.serve() as server, program.mcp() as client:
        require(server.json("/api/failures", limit=1)["items"][0]["sessions"] > 5000, "a failure is in 5,000 sessions")
        print_table("20,000 sessions", "Request", "Time", "CPU time", "First request")
        log = DshLog(f"live-{time.time_ns()}", cwd="/home/dev/live", at=int(time.time() * 1000))
        add_turn = partial(_add_turn, log, workload, server)
        for path in PATHS:
            _print_timings(f"`{path}`", partial(server.get, path), server.pid, add_turn)
        for tool, arguments in _tool_calls(workload):
            label = " ".join([tool, *(f"{name}={value}" for name, value in arguments.items())])
            request = partial(_call, client, tool, arguments)
            _print_timings(f"`{label.replace(workload.sessions[0].key, 'ID')}`", request, client.pid, add_turn)
    shutil.rmtree(log.path(workload.home).parent)


def _tool_calls(workload: Workload) -> list[tuple[str, dict[str, str]]]:
    session = workload.sessions[0]
    return [
        ("find_fix", {"error": "zsh: command not found: pnpm"}),
        ("find_fix", {"error": "cannot use"}),
        ("find_fix", {}),
        ("search", {"query": "pnpm"}),
        ("search", {"query": session.unique_word}),
        ("search", {"query": "缓存"}),
        ("list_sessions", {}),
        ("list_sessions", {"project": PROJECT}),
        ("show_session", {"session_id": session.key}),
        ("read_events", {"session_id": session.key}),
        ("file_history", {"path": COMMON_FILE}),
        ("file_history", {"path": f"/home/dev/{PROJECT}/{COMMON_FILE}"}),
        ("usage", {}),
        ("usage", {"by": "project"}),
        ("usage", {"project": PROJECT}),
    ]


def _call(client: McpClient, tool: str, arguments: dict[str, str]) -> None:
    answer = client.call(tool, arguments)
    require(answer.get("items") or answer.get("prompts"), f"{tool} finds something")


def _add_turn(log: DshLog, workload: Workload, server: Server) -> None:
    """Append to a log, and wait until the MCP server has imported the new lines."""
    written = len(log.records) if log.turns else 0
    log.exchange("Install it", bash("pnpm install", "bash: pnpm: command not found", 127))
    path = log.path(workload.home, compressed=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(b"".join(log.lines()[written:]))

    def is_imported() -> bool:
        sessions = server.json("/api/sessions", project=log.cwd)["items"]
        return any((session["id"], session["counts"]["turns"]) == (log.key, log.turns) for session in sessions)

    deadline = time.monotonic() + 600
    while not is_imported():
        require(time.monotonic() < deadline, "the MCP server imports a change")
        time.sleep(0.3)
    time.sleep(0.5)  # the import links and judges the session after it has stored it


def _print_timings(label: str, request: Callable[[], object], pid: int, change_store: Callable[[], None]) -> None:
    """An agent's own log grows between its calls, so the store changes before each request here too."""
    timings = []
    for _ in range(1 + ROUNDS):
        change_store()
        timings.append(_time(request, pid))
    first, *later = timings
    ms, cpu_ms = map(statistics.median, zip(*later, strict=True))
    print_row(label, f"{ms:.0f} ms", f"{cpu_ms:.0f} ms", f"{first.ms:.0f} ms ({first.cpu_ms:.0f} ms CPU)")


def _time(request: Callable[[], object], pid: int) -> Timing:
    def clocks() -> tuple[float, float]:
        used = psutil.Process(pid).cpu_times()
        return time.perf_counter(), used.user + used.system

    before = clocks()
    request()
    return Timing(*((end - start) * 1000 for start, end in zip(before, clocks(), strict=True)))
