"""Write short sessions over a year, with many failed calls. A large store of them is quick to build."""

import random
from collections import Counter
from pathlib import Path

from benchmarks.workloads.material import EPOCH_MS, PROJECTS, load_standard_library, random_prose, random_uuid
from sessions_app.demo.builder import Call, DshLog, bash, edit, read
from sessions_app.lib.durations import DAY

MODELS = ("deepseek-v4-flash", "deepseek-v4-pro", "deepseek-chat")
CLONES_OF_A_PROJECT = 30
COMMON_FILE = "src/app.py"  # every session edits it


def write(home: Path, rng: random.Random, steps: int, unique_word: str) -> tuple[str, Path, Counter[str]]:
    project = f"/home/dev/{rng.choice(PROJECTS)}-{rng.randrange(CLONES_OF_A_PROJECT)}"
    log = DshLog(random_uuid(rng), cwd=project, at=EPOCH_MS - rng.randrange(365 * DAY))
    log.model = rng.choice(MODELS)
    is_chinese = rng.random() < 0.3
    log.turn(random_prose(rng, 2, is_chinese))
    log.step(edit(COMMON_FILE, "return None", f"return {unique_word}"), think=random_prose(rng, 1, is_chinese))
    for _ in range(steps):
        for call in _failure_and_fix(rng):
            log.step(call)
    log.step(bash("pytest -q", "12 passed in 0.4s"))
    log.step(bash('git commit -am "Return the value"', f"[main {rng.getrandbits(28):07x}] Return the value"))
    log.step(say=f"All tests pass. {random_prose(rng, 1, is_chinese)}").end()
    return log.key, log.save(home, compressed=False), Counter(failed_tool_calls=steps)


def _failure_and_fix(rng: random.Random) -> list[Call]:
    """A few errors are in thousands of sessions, and thousands of errors are in a few."""
    chance = rng.random()
    if chance < 0.3:
        return [bash("pnpm install", "bash: pnpm: command not found", 127), bash("corepack pnpm install")]
    if chance < 0.5:
        name = rng.choice(load_standard_library()[0])[0]
        return [edit(name, "a", "b", "Error: File has not been read yet.", error=True), read(name, "a")]
    words = " ".join(rng.choices(load_standard_library()[1], k=rng.randint(1, 2)))
    return [bash("./deploy", f"error: cannot use {words}", 1), bash("./deploy --force")]
