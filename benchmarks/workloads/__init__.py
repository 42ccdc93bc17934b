"""Generate home folders with made-up logs.

Scale 1 is 14 sessions with about 750 steps: 28 MB of text in DSH's format 0.
"""

import random
import shutil
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import orjson

from benchmarks.workloads import claude_and_codex, dsh, short_sessions

STEPS_PER_SESSION = (255, 140, 95, 70, 55, 42, 32, 22, 15, 9, 6, 3, 1, 1)
WRITERS: dict[str, Callable[[Path, random.Random, int, str], tuple[str, Path, Counter[str]]]] = {
    "dsh0": partial(dsh.write, version=0),
    "dsh4": partial(dsh.write, version=4),
    "claude": claude_and_codex.write_claude,
    "codex": claude_and_codex.write_codex,
    "short": short_sessions.write,
}


@dataclass
class GeneratedSession:
    """One session, with its true totals."""

    key: str
    path: str
    unique_word: str  # a word that is in this session alone, near its end
    totals: dict[str, int]


@dataclass
class Workload:
    home: Path
    sessions: list[GeneratedSession]  # the longest first

    def total(self, name: str) -> int:
        return sum(session.totals.get(name, 0) for session in self.sessions)


def make(
    folder: Path,
    kind: str,
    seed: int,
    *,
    scale: int = 1,
    single_session_steps: int = 0,
    sessions: int = 0,
    steps: int = 2,
) -> Workload:
    """Return a workload, and generate its logs unless an earlier run has done so."""
    if sessions:
        size, lengths = f"sessions{sessions}x{steps}", [steps] * sessions
    elif single_session_steps:
        size, lengths = f"steps{single_session_steps}", [single_session_steps]
    else:
        size, lengths = f"scale{scale}", list(STEPS_PER_SESSION * scale)
    home = folder / f"{kind}-{size}-seed{seed}"
    listing = home / "sessions-made.json"
    if not listing.exists():
        shutil.rmtree(home, ignore_errors=True)
        with ProcessPoolExecutor() as pool:
            write = partial(_write_session, home, kind, seed)
            written = list(pool.map(write, range(len(lengths)), lengths, chunksize=1 + len(lengths) // 200))
        listing.write_bytes(orjson.dumps(written))
    return Workload(home, [GeneratedSession(**session) for session in orjson.loads(listing.read_bytes())])


def _write_session(home: Path, kind: str, seed: int, number: int, steps: int) -> GeneratedSession:
    rng = random.Random(f"{seed}/{number}")
    unique_word = f"needle{rng.getrandbits(40):010x}"
    key, path, totals = WRITERS[kind](home, rng, steps, unique_word)
    return GeneratedSession(key, str(path), unique_word, dict(totals))
