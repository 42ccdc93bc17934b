import re

import pytest

from sessions_app.demo.builder import DshLog, bash
from tests.support.session_pages import fragment


@pytest.fixture
def long_timeline(app):
    """Return the timeline of 1,500 calls, of which one fails."""
    log = DshLog()
    for turn in range(100):
        log.exchange("go", *(bash("x", exit_code=int(turn == 50 and step == 3)) for step in range(15))).wait(60_000)
    app.ingest(log)
    return fragment(app, "/s/s1/timeline/")


def test_a_long_session_has_few_shapes(long_timeline):
    assert len(re.findall("<(?:rect|path)", long_timeline)) < 2000


def test_one_failure_among_many_calls_is_marked(app, long_timeline):
    [failed] = [call["event"] for call in app.of("s1", "tools") if call["failed"]]
    assert re.findall(r'class="marker b-failed"[^>]*data-e="(\d+)"', long_timeline) == [str(failed)]
