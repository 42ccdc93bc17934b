"""A session of many similar prompts, with compactions."""

from sessions_app.demo.builder import DshLog, bash, edit, read
from sessions_app.lib.durations import HOUR, MINUTE


def logs(now: int) -> list[DshLog]:
    log = DshLog("demo-type-hints", cwd="/home/dev/ledger", at=now - 50 * HOUR)
    for package in ("accounts", "journal", "reports", "imports", "currency", "audit", "budgets", "exports"):
        log.turn(f"Add type hints to the {package} package until mypy --strict is clean.")
        for module in ("models", "services", "queries", "forms", "views", "tasks")[: log.random.randint(3, 6)]:
            path = f"ledger/{package}/{module}.py"
            log.step(
                read(path, "def total(entries):\n    return sum(e.amount for e in entries)\n" * 40),
                think=f"Next is {module}.",
            )
            log.step(edit(path, "def total(entries):", "def total(entries: Iterable[Entry]) -> Decimal:"))
            if log.context > 100_000:
                log.compact(f"Type hints are done up to {path}. Amounts are Decimal throughout.")
        log.step(
            bash(f"mypy --strict ledger/{package}", "Success: no issues found", ms=log.random.randint(4000, 15_000))
        )
        log.step(say=f"`ledger/{package}` now passes `mypy --strict`.").end().wait(log.random.randint(1, 25) * MINUTE)
    log.title("Type hints for the whole ledger")
    return [log]
