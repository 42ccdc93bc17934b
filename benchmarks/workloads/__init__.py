"""Made-up homes. Scale 1 is 14 sessions with about 750 steps: 28 MB of text in DSH's format 0."""

import random
import shutil
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import orjson

from benchmarks.workloads import dsh, plain

STEPS_PER_SESSION = (255, 140, 95, 70, 55, 42, 32, 22, 15, 9, 6, 3, 1, 1)
WRITERS: dict[str, Callable[[Path, random.Random, int, str], tuple[str, Path, Counter[str]]]] = {
    "dsh0": partial(dsh.write, version=0),
    "dsh4": partial(dsh.write, version=4),
    "claude": plain.write_claude,
    "codex": plain.write_codex,
}


@dataclass
class Made:
    """One session, with its true totals."""

    key: str
    path: str
    needle: str  # a word that is in this session alone, near its end
    totals: dict[str, int]


@dataclass
class Workload:
    home: Path
    sessions: list[Made]  # the longest first

    def total(self, name: str) -> int:
        return sum(session.totals.get(name, 0) for session in self.sessions)


def make(folder: Path, kind: str, seed: int, *, scale: int = 1, giant: int = 0) -> Workload:
    """Written once, and found again by later runs."""
    home = folder / f"{kind}-{f'giant{giant}' if giant else f'scale{scale}'}-seed{seed}"
    listing = home / "workload.json"
    if not listing.exists():
        shutil.rmtree(home, ignore_errors=True)
        lengths = [giant] if giant else STEPS_PER_SESSION * scale
        with ProcessPoolExecutor() as pool:
            sessions = list(pool.map(partial(_write, home, kind, seed), range(len(lengths)), lengths))
        listing.write_bytes(orjson.dumps(sessions))
    return Workload(home, [Made(**session) for session in orjson.loads(listing.read_bytes())])


def _write(home: Path, kind: str, seed: int, number: int, steps: int) -> Made:
    rng = random.Random(f"{seed}/{number}")
    needle = f"needle{rng.getrandbits(40):010x}"
    key, path, totals = WRITERS[kind](home, rng, steps, needle)
    return Made(key, str(path), needle, dict(totals))
