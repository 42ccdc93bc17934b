"""The sessions that the API tests read."""

from datetime import UTC, datetime

from sessions_app.demo.builder import Call, DshLog, bash, edit, plan

DAY = 86_400_000
START = 1_790_000_000_000


def iso(ms):
    return datetime.fromtimestamp(ms / 1000, UTC).isoformat()


def busy_log():
    """Return a log with most kinds of event, and the log of its subagent."""
    log = DshLog("s1").title("Fix rounding").turn("Fix the rounding")
    log.step(plan(("Reproduce", "pending")), think="Maybe a float.")
    log.step(bash("pytest -q", "1 failed", exit_code=1), edit("cart.py", "int(x)", "round(x)"), say="Looking.")
    log.step(bash("rm -rf cache", "refused", approval="rejected"))
    child = log.subagent("helper", "Review").exchange("Review", answer="It is fine.")
    log.step(Call("subagent", {"description": "Review", "prompt": "Review"}, "It is fine."))
    log.step(say="Fixed the heron.").end().exchange("Now the changelog", answer="Written.")
    return log, child
