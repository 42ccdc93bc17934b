import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import against_ourselves, against_peer, features, hub, large_history, workspace
from benchmarks.bench import Bench

SECTIONS = {
    "imports": against_peer.imports,
    "reads": against_peer.reads,
    "store": against_ourselves.store_growth,
    "session": against_ourselves.session_growth,
    "opening": against_ourselves.first_opening,
    "features": features.features,
    "history": large_history.failures_and_mcp,
    "workspace": workspace.workspace,
    "hub": hub.hub,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Time dshviz, and print Markdown tables.")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="the sections to run")
    parser.add_argument(
        "--seed", type=int, default=2, help="the seed of the generated logs; tuning uses 1 (default: %(default)s)"
    )
    parser.add_argument("--runs", type=int, default=3, help="how often to run each import (default: %(default)s)")
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path(tempfile.gettempdir(), "dshviz-benchmarks"),
        help="where to keep the logs and stores",
    )
    parser.add_argument(
        "--home",
        type=Path,
        action="append",
        default=[],
        help="a scratch home for both programs to import. Its name labels its row",
    )
    parser.add_argument(
        "--hub-sessions",
        type=int,
        default=20_000,
        help="how many sessions the hub gets (default: %(default)s)",
    )
    options = parser.parse_args()
    if options.hub_sessions < hub.MIN_SESSIONS:
        parser.error(f"--hub-sessions must be {hub.MIN_SESSIONS} or more")
    homes = [home.resolve() for home in options.home]
    bench = Bench(options.folder.resolve(), options.seed, options.runs, homes, options.hub_sessions)
    machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}"
    print(f"{machine}, Python {platform.python_version()}, seed {options.seed}")
    for name in options.only:
        SECTIONS[name](bench)


if __name__ == "__main__":
    main()
