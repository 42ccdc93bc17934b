import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import against_ourselves, against_peer
from benchmarks.bench import Bench

SECTIONS = {
    "imports": against_peer.imports,
    "reads": against_peer.reads,
    "store": against_ourselves.store_growth,
    "session": against_ourselves.session_growth,
    "opening": against_ourselves.first_opening,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Time dshviz, and print Markdown tables.")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS), help="the sections to run")
    parser.add_argument("--seed", type=int, default=2, help="of the inputs; tuning uses 1 (default: %(default)s)")
    parser.add_argument("--runs", type=int, default=3, help="of each import (default: %(default)s)")
    parser.add_argument(
        "--folder", type=Path, default=Path(tempfile.gettempdir(), "dshviz-benchmarks"), help="for inputs and stores"
    )
    parser.add_argument(
        "--home", type=Path, action="append", default=[], help="another scratch home to import with both"
    )
    given = parser.parse_args()
    bench = Bench(given.folder.resolve(), given.seed, given.runs, [home.resolve() for home in given.home])
    machine = f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}"
    print(f"{machine}, Python {platform.python_version()}, seed {given.seed}")
    for name in given.only:
        SECTIONS[name](bench)


if __name__ == "__main__":
    main()
