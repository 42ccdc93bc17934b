"""Sessions that meet the same errors."""

from sessions_app.demo.builder import DshLog, bash

DAY_MS = 86_400_000
START = 1_790_000_000_000


def no_pnpm(command="pnpm install"):
    return bash(command, "bash: line 1: pnpm: command not found", 127)


def sessions_with(*calls_by_session, **header):
    """Return a session for each call or list of calls. They are named s1, s2 and so on, and start a day apart."""
    logs = []
    for number, calls in enumerate(calls_by_session, 1):
        log = DshLog(f"s{number}", at=START + number * DAY_MS, **header)
        logs.append(log.exchange(f"Task {number}", *(calls if isinstance(calls, list) else [calls])))
    return logs


def groups_of(app, *calls_by_session):
    app.ingest(*sessions_with(*calls_by_session))
    return app.items("/api/failures")
