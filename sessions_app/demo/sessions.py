"""A few made-up sessions that together give every view something to show."""

from sessions_app.demo.builder import DshLog
from sessions_app.demo.stories import (
    coupons,
    double_receipts,
    inventory,
    release,
    same_failures,
    slow_export,
    time_zones,
    type_hints,
)

STORIES = (double_receipts, inventory, type_hints, release, time_zones, slow_export, same_failures, coupons)


def demo_logs(now: int) -> list[DshLog]:
    return [log for story in STORIES for log in story.logs(now)]
