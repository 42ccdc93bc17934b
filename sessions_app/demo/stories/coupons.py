"""A session in a Git worktree that makes two commits and opens a pull request."""

from sessions_app.demo.builder import DshLog, bash, edit, read, write
from sessions_app.lib.durations import HOUR

WORKTREE = "/home/dev/storefront/.worktrees/coupon-expiry"
BRANCH = "fix/coupon-expiry"
COUPONS, TESTS = f"{WORKTREE}/shop/coupons.py", f"{WORKTREE}/tests/test_coupons.py"
OLD_CHECK = "    return now < coupon.expires_on\n"
NEW_CHECK = "    return now.date() <= coupon.expires_on.date()\n"
TEST = """def test_a_coupon_works_on_its_last_evening():
    coupon = Coupon("SPRING", expires_on=datetime(2026, 3, 31))
    assert is_valid(coupon, datetime(2026, 3, 31, 23, 59))
"""


def logs(now: int) -> list[DshLog]:
    log = DshLog("demo-coupons", cwd=WORKTREE, at=now - 7 * HOUR)
    log.turn("Coupons are refused on the day that is printed on them. Fix it and commit.")
    log.title("Accept coupons on their last day")
    log.step(bash("git status", f"On branch {BRANCH}\nnothing to commit, working tree clean", ms=200))
    log.step(read(COUPONS, f"def is_valid(coupon: Coupon, now: datetime) -> bool:\n{OLD_CHECK}"))
    thought = "`expires_on` is midnight at the start of the last day, so that whole day is lost. Compare the dates."
    log.step(edit(COUPONS, OLD_CHECK, NEW_CHECK), think=thought)
    _test_and_commit(log, 48, "b41d7e3", "Accept a coupon until the end of its last day")
    log.step(say="A coupon now works through its last day. Committed as `b41d7e3`.").end()

    log.turn("Add a test for it, and open a pull request.")
    log.step(write(TESTS, TEST), think="The last minute of the last day is the case that failed.")
    _test_and_commit(log, 49, "9f02c6a", "Test a coupon on its last evening")
    opening = 'git push -u origin HEAD && gh pr create --title "Accept coupons on their last day" --fill'
    log.step(bash(opening, "https://git.example.com/shop/storefront/pull/318", ms=2600))
    log.step(say="I opened pull request #318 with both commits.").end()
    return [log]


def _test_and_commit(log: DshLog, passed: int, short_hash: str, message: str) -> None:
    log.step(bash("pytest -q", f"{passed} passed in 1.9s", ms=2100))
    log.step(bash(f'git add -A && git commit -m "{message}"', f"[{BRANCH} {short_hash}] {message}", ms=400))
