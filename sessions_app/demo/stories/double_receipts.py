"""A session with a failed test, a retry and approvals, then its subagent and its fork."""

from sessions_app.demo.builder import Call, DshLog, bash, edit, plan_after, read, write
from sessions_app.lib.durations import HOUR, MINUTE

RED, GREEN, BOLD, RESET = "\x1b[31m", "\x1b[32m", "\x1b[1m", "\x1b[0m"
WEBHOOKS = """def handle(event: Event) -> None:
    order = Order.objects.get(reference=event.reference)
    if event.type == "payment.succeeded":
        order.mark_paid(event.amount)
        send_receipt(order)
"""
HANDLED_ONCE = """def handle(event: Event) -> None:
    with transaction.atomic():
        _, first_time = SeenEvent.objects.get_or_create(id=event.id)
        if not first_time:
            return
        order = Order.objects.get(reference=event.reference)
        if event.type == "payment.succeeded":
            order.mark_paid(event.amount)
            transaction.on_commit(lambda: send_receipt(order))
"""
SEEN_EVENT = """from django.db import models


class SeenEvent(models.Model):
    id = models.CharField(primary_key=True, max_length=64)
    received_at = models.DateTimeField(auto_now_add=True)
"""
FAILING_TESTS = (
    f"tests/test_webhooks.py {GREEN}.....{RED}F{GREEN}..{RESET}\n\n"
    f"{RED}{BOLD}E   AssertionError: assert 2 == 1{RESET}\n"
    f"{RED}{BOLD}E    +  where 2 = len(mail.outbox){RESET}\n\n"
    f"{RED}FAILED{RESET} tests/test_webhooks.py::test_redelivery_sends_one_receipt\n"
    f"{RED}1 failed{RESET}, {GREEN}7 passed{RESET} in 8.41s"
)
TASKS = ("Reproduce the double receipt", "Make the webhook idempotent", "Check other callers", "Run the whole suite")
ANSWER = """Customers got two receipts because the payment provider **redelivers** a webhook after a slow response, \
and `handle` ran for each delivery.

- `SeenEvent` now records each event id, so a repeat returns early.
- The receipt is sent only once the transaction has committed:

```python
transaction.on_commit(lambda: send_receipt(order))
```

All 48 tests pass. I did not touch the staging database; run `manage.py migrate` there before deploying."""


def logs(now: int) -> list[DshLog]:
    log = DshLog("demo-double-receipts", cwd="/home/dev/storefront", at=now - 5 * HOUR)
    log.turn("Some customers get two receipts for one payment. Find out why, fix it, and make sure the tests cover it.")
    log.title("Stop sending receipts twice").step(
        plan_after(0, TASKS),
        think="Two receipts for one payment smells like a repeated webhook. I need to see the handler before guessing. "
        "Let me list the steps first, then read the handler, the order model and the existing tests together.",
        say="I'll start by reproducing it.",
    )
    log.step(
        read("payments/webhooks.py", WEBHOOKS, ms=900),
        read("orders/models.py", "class Order(models.Model):\n    reference = models.CharField(unique=True)", ms=1300),
        read(
            "tests/test_webhooks.py", "def test_redelivery_sends_one_receipt(client, signed_event):\n    ...", ms=1100
        ),
    )
    log.step(
        bash("pytest tests/test_webhooks.py -q", FAILING_TESTS, 1, ms=9200),
        think="The handler has no memory of events. Wait, there is already a redelivery test, so it may be failing "
        "unnoticed. Let me run that file on its own to see what it says before I change anything.",
    )
    log.retry("Rate limit reached", 8000).step(
        plan_after(1, TASKS),
        write("payments/seen.py", SEEN_EVENT, ms=300),
        edit("payments/webhooks.py", WEBHOOKS, HANDLED_ONCE, ms=400),
        think="Confirmed: a second delivery sends a second mail. I could check whether the order is already paid. "
        "Actually, that races when both deliveries arrive together, and refunds would need the same guard. "
        "Instead, a table keyed by event id makes the database decide, inside the same transaction as the update.",
        say="Reproduced: a redelivered event is handled twice. I'll record the ids of events already seen.",
    )
    task = "Find every other caller of send_receipt and say whether it can run twice."
    log.step(
        plan_after(2, TASKS),
        Call(
            "subagent",
            {"description": "Check other receipt senders", "prompt": task},
            "Only the admin action, by hand.",
            14_000,
        ),
    )
    child = log.wait(-13_500).subagent("demo-other-senders", "Check other receipt senders")
    log.wait(13_500)
    child.turn(task).step(Call("grep", {"pattern": "send_receipt"}, "payments/webhooks.py:9\norders/admin.py:31", 800))
    child.step(
        read("orders/admin.py", "def resend(modeladmin, request, queryset): ...", ms=500), think="One more caller."
    )
    child.step(say="Only the admin action, by hand. Sending again is its purpose.").wait(4000).end()
    log.step(
        bash(
            "python manage.py makemigrations payments",
            "Migrations for 'payments':\n  + Create model SeenEvent",
            ms=2600,
            approval="allowed-once",
            wait_ms=11_000,
            reason="writes outside the sandbox",
        ),
    )
    log.step(
        bash(
            "python manage.py migrate --database staging",
            "Error: the user rejected this command",
            approval="rejected",
            wait_ms=3 * MINUTE,
            reason="connects to the network",
        ),
        think="The migration exists. I should apply it to staging so that the fix can be seen there.",
    )
    log.step(
        plan_after(3, TASKS),
        bash("pytest -q", f"{GREEN}48 passed{RESET} in 16.02s", ms=16_500),
        bash("ruff check .", "All checks passed!", ms=1800),
        think="Staging is not mine to change. The suite and the linter can run side by side.",
    )
    log.step(plan_after(4, TASKS)).step(say=ANSWER).end()
    log.wait(2 * HOUR).turn("Add a line to the changelog, too.")
    log.step(
        edit(
            "CHANGELOG.md",
            "## Unreleased\n",
            "## Unreleased\n\n- A redelivered webhook no longer sends a second receipt.\n",
        )
    )
    log.step(say="Added under *Unreleased*.").end()
    fork = log.wait(10 * MINUTE).fork("demo-redis-instead").turn("Would a Redis lock have been simpler?")
    fork.step(
        think="A lock expires, and a redelivery can come days later.",
        say="Simpler, but not safe: the provider retries for three days, far beyond any lock.",
    ).end()
    return [log, child, fork]
