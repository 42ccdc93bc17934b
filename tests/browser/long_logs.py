"""The logs of the `long_site` fixture."""

from sessions_app.demo.builder import DshLog, bash, edit, plan
from sessions_app.lib.durations import DAY

TURN_COUNT = 90
LONG = "/s/long/"
TURNS_WITH_HERON = (2, 45, 88)
LAST_MINUTE_OF_MARCH_9 = 1_773_100_750_000  # 2026-03-09 23:59:10 UTC


def long_session():
    log = DshLog("long")
    for number in range(1, TURN_COUNT + 1):
        lines = [f"line {line}" for line in range(300 if number in TURNS_WITH_HERON else 2)]
        if number in TURNS_WITH_HERON:
            lines[150] = f"a heron in turn {number}"
        log.turn(f"Sort shelf{number}x")
        log.step(bash(f"echo item{number}x", "\n".join(lines), approval="allowed-once"), think=f"Thought{number}x")
        log.step(edit(f"shelf{number}.py", "a = 1", "a = 2"), plan(*((f"Task {n}", "pending") for n in range(40))))
        log.step(say=f"Sorted {number}." + (" No heron was there." if number == 60 else "")).end()
    return log


def long_site_logs():
    """The short sessions all start at the same time."""
    yield long_session()
    yield DshLog("packed", version=0).exchange("Count", answer=" ".join(f"word{number}" for number in range(200)))
    yield DshLog("days", at=LAST_MINUTE_OF_MARCH_9).exchange("A finch").wait(2 * DAY).exchange("A wren")
    for number in range(60):
        yield DshLog(f"short{number}", at=1_780_000_000_000).exchange(f"Water plant {number}")
