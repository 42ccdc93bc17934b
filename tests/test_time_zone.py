"""Commands show times in the system's zone, in whichever form TZ gives it."""

import sys
from datetime import UTC, datetime, timedelta

import pytest

from sessions_app.demo.builder import DshLog
from sessions_app.models import Session

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows takes its zone from its own settings")
JULY_NOON = datetime(2026, 7, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("zone", "hours"), [("CST-8", 8), ("<+0530>-5:30", 5.5), ("EST5EDT,M3.2.0,M11.1.0", -4), ("Asia/Tokyo", 9)]
)
def test_the_list_shows_times_in_the_zone_of_tz(app, zone, hours):
    app.ingest(DshLog().exchange("go"))
    Session.objects.update(started_at=int(JULY_NOON.timestamp() * 1000))
    out, _err = app.spawn("list", env={"TZ": zone}).communicate()
    assert f"{JULY_NOON + timedelta(hours=hours):%Y-%m-%d %H:%M}" in out
