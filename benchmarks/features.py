"""Failures, blame, commits, usage, verify, compare and pull, each through its page, its API and its command."""

import secrets

from benchmarks.against_ourselves import SizeComparison, print_growth
from benchmarks.bench import Bench, all_sessions, print_table, require
from benchmarks.programs import Dshviz
from benchmarks.workloads.short_sessions import COMMON_FILE

STORE_PATHS = f"""
/failures/ /api/failures /blame/?path={COMMON_FILE} /api/blame?path={COMMON_FILE}
/blame/?path={COMMON_FILE}&text=return+WORD /api/blame?path={COMMON_FILE}&text=return+WORD
/api/commits /api/commits?q=value /search/?q=abc1234 /usage/ /api/usage /api/usage?by=project
"""
STORE_COMMANDS = ("failures", f"blame {COMMON_FILE}", "usage", "usage --by project")
SESSION_PATHS = "/compare/?a=ID&b=OTHER /api/compare?a=ID&b=OTHER /api/sessions/ID/cost /api/sessions/ID/git"
VERDICT_CODES = (0, 1)
# No command adds a machine, so this does what the Sources page does.
ADD_MACHINE = """
from sessions_app.models import Peer
from sessions_app.sync.registry import save
save(Peer(name="other", address="http://127.0.0.1:{port}"), "{token}")
"""


def features(bench: Bench) -> None:
    stores = SizeComparison(bench, *(bench.workload("short", sessions=count) for count in (200, 2000)))
    print_table("Features in a large store", "Work", "200 sessions", "2,000 sessions", "Growth", "First request")
    stores.time_first_import()
    stores.time_requests(STORE_PATHS.split())
    for command in STORE_COMMANDS:
        stores.time_command(command)
    stores.time_command("verify ID", exit_codes=VERDICT_CODES)
    _time_pulls(bench, stores)

    pairs = SizeComparison(bench, *(bench.workload("dsh4", sessions=2, steps=steps) for steps in (300, 3000)))
    print_table("Features on two long sessions", "Work", "300 steps", "3,000 steps", "Growth", "First request")
    pairs.time_first_import()
    pairs.time_requests(SESSION_PATHS.split())
    pairs.time_command("compare ID OTHER")
    pairs.time_command("verify ID", exit_codes=VERDICT_CODES)
    _time_pulls(bench, pairs)


def _time_pulls(bench: Bench, comparison: SizeComparison) -> None:
    first, unchanged = zip(*(_pull_twice(bench, source) for source in comparison.programs), strict=True)
    print_growth("`dshviz pull` into an empty store (one run)", first, "s")
    print_growth("`dshviz pull` with no change", unchanged, "s")


def _pull_twice(bench: Bench, source: Dshviz) -> tuple[float, float]:
    puller = bench.dshviz(bench.folder / "empty-home")
    puller.first_import()
    token = secrets.token_hex(16)
    source.environment["DSHVIZ_TOKEN"] = token
    with source.serve(token) as server:
        puller.run("shell", "--command", ADD_MACHINE.format(port=server.port, token=token))
        seconds = puller.run("pull").seconds, puller.run("pull").seconds
        with puller.serve() as copy:
            require(len(all_sessions(copy)) == len(all_sessions(server)), "a pull brings every session")
    return seconds
