import re

import pytest

from sessions_app.demo.builder import DshLog, bash
from tests.support.session_pages import fragment


@pytest.fixture
def middle_of_turn(app):
    """Import one turn, and return a time range that holds only its second call."""
    log = DshLog().turn("go").step(bash("pytest", "1 failed", 1))
    start = log.wait(100).now
    end = log.step(bash("ls")).now
    app.ingest(log.wait(100).step(say="Done.").end())
    return {"from": start, "to": end}


def test_the_flow_shows_only_the_calls_in_the_range(app):
    log = DshLog().exchange("first", bash("early", ms=10_000)).wait(60_000)
    start = log.now
    app.ingest(log.exchange("second", bash("late", ms=20_000)))
    flow = fragment(app, "/s/s1/flow/", **{"from": start})
    assert ">late<" in flow
    assert ">early<" not in flow


def test_the_summary_says_nothing_about_the_rest_of_the_turn(app, middle_of_turn):
    summary = fragment(app, "/s/s1/", **middle_of_turn)
    assert "Nothing in this time range" in summary
    assert not re.search("Final answer|No prompt was typed|No test, build|Failed", summary)


def test_the_audit_does_not_miss_an_answer_that_lies_outside_the_range(app, middle_of_turn):
    audit = fragment(app, "/s/s1/audit/", **middle_of_turn)
    assert "<code>ls</code>" in audit
    assert "without a final answer" not in audit
