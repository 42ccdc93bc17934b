"""A session that is waiting for an approval."""

from sessions_app.demo.builder import DshLog, bash
from sessions_app.lib.durations import MINUTE


def logs(now: int) -> list[DshLog]:
    log = DshLog("demo-release", cwd="/home/dev/storefront", at=now - 4 * MINUTE)
    log.turn("Tag 2.4.0 and push it.").title("Release 2.4.0")
    log.step(bash("git status", "On branch main\nChanges not staged for commit:\n\tmodified:   CHANGELOG.md\n", ms=200))
    log.step(bash("git commit -am 'Release 2.4.0' && git tag v2.4.0", "[main 4e1f0a2] Release 2.4.0", ms=400))
    log.step(bash("git push --follow-tags", approval="pending", reason="connects to the network"))
    return [log]
