"""Tell a polling client which sessions have changed, and which the user has forgotten.

A session changes when the store writes to it. It also changes, without any write, when its open turn has been silent
for so long that it counts as interrupted. That moment is called its timeout here.
"""

from django.db.models import Q

from sessions_app.db.sql.session_lists import last_activity_before
from sessions_app.lib.durations import MINUTE
from sessions_app.models import IDLE_TIMEOUT_MS, Forgotten, now_ms

# An import sets `changed_at` shortly before it commits. If the watermark moved to a timeout at once, it could pass
# a write that is not visible yet, and the client would miss that write.
COMMIT_MARGIN_MS = MINUTE


def changed_after_q(time: int) -> Q:
    """Match the sessions that were written to, or that timed out, after this time."""
    condition = Q(changed_at__gt=time)
    for status, timeout_ms in IDLE_TIMEOUT_MS.items():
        condition |= Q(status=status, updated_at__gte=time - timeout_ms, updated_at__lt=now_ms() - timeout_ms)
    return condition


def latest_timeout() -> int:
    """Return the time of the latest timeout that the watermark may move to, or 0 if there is none."""
    latest = 0
    for status, timeout_ms in IDLE_TIMEOUT_MS.items():
        if last_activity := last_activity_before(str(status), now_ms() - timeout_ms - COMMIT_MARGIN_MS):
            latest = max(latest, last_activity + timeout_ms + 1)  # the first millisecond past the limit
    return latest


def forgotten_after(time: int, source: str | None) -> list[Forgotten]:
    """Return the sessions that were forgotten after this time, of one agent or of all."""
    forgotten = Forgotten.objects.filter(forgotten_at__gt=time).order_by("forgotten_at", "pk")
    return list(forgotten.filter(source=source) if source else forgotten)
