"""A session and its fork, which fix one slow page in two ways. They are the pair to compare."""

from sessions_app.demo.builder import Call, DshLog, bash, edit, read, write
from sessions_app.lib.durations import HOUR, MINUTE

VIEW = "reports/views.py"
TESTS = "pytest tests/test_reports.py -q"
SLOW_LOOP = """\
rows = []
for order in Order.objects.filter(month=month):
    rows.append([order.reference, order.customer.name, order.total()])
"""
CACHED_LOOP = """\
rows = cache.get(f"export:{month}")
if rows is None:
    orders = Order.objects.filter(month=month)
    rows = [[order.reference, order.customer.name, order.total()] for order in orders]
    cache.set(f"export:{month}", rows, 3600)
"""
JOINED_LOOP = """\
orders = Order.objects.filter(month=month)
orders = orders.select_related("customer").prefetch_related("lines")
rows = [[order.reference, order.customer.name, order.total()] for order in orders]
"""
CLEAR_CACHE = """\
@receiver(post_save, sender=Order)
def forget_export(sender, instance, **kwargs):
    cache.delete(f"export:{instance.month}")
"""
STALE_EXPORT = "FAILED tests/test_reports.py::test_export_shows_a_refund - assert 80 == 60\n1 failed, 8 passed in 3.90s"
CHANGELOG = edit("CHANGELOG.md", "## Unreleased\n", "## Unreleased\n- The monthly export is faster.\n")


def logs(now: int) -> list[DshLog]:
    log = DshLog("demo-export-cached", cwd="/home/dev/storefront", at=now - 76 * HOUR)
    log.exchange(
        "The monthly export takes half a minute. Find out why, but change nothing yet.",
        Call("grep", {"pattern": "monthly_export"}, f"{VIEW}:14\nreports/urls.py:7", 600),
        read(VIEW, SLOW_LOOP, ms=500),
        read("orders/models.py", "def total(self):\n    return sum(line.price for line in self.lines.all())", ms=500),
        read("tests/test_reports.py", "def test_export_shows_a_refund(client, order): ...", ms=400),
        bash("python manage.py count_queries /reports/2026-02.csv", "8,401 queries in 29.4 s", ms=31_000),
        bash(TESTS, "9 passed in 3.71s", ms=4200),
        answer="Each order runs two more queries, one for its customer and one for its lines: 8,401 for February.",
    ).title("Speed up the export with a cache")
    fork = log.wait(3 * MINUTE).fork("demo-export-joined")
    log.exchange(
        "Go ahead and fix it.",
        read(VIEW, SLOW_LOOP, ms=400),
        edit(VIEW, SLOW_LOOP, CACHED_LOOP),
        bash(TESTS, STALE_EXPORT, 1, ms=4400),
        read("orders/signals.py", "", ms=400),
        write("orders/signals.py", CLEAR_CACHE),
        bash(TESTS, STALE_EXPORT, 1, ms=4300),
        CHANGELOG,
        answer="The export is now cached for an hour. One test still fails: a refund does not clear the cache.",
    )
    fork.wait(20 * MINUTE).exchange(
        "Go ahead and fix it.",
        read(VIEW, SLOW_LOOP, ms=400),
        edit(VIEW, SLOW_LOOP, JOINED_LOOP),
        bash(TESTS, "9 passed in 1.12s", ms=1600),
        CHANGELOG,
        answer="Customers and lines are now loaded with the orders, in two queries. All 9 tests pass.",
    ).title("Speed up the export with joins")
    return [log, fork]
