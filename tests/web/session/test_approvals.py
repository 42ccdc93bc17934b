import re

import pytest
from markupsafe import Markup

from sessions_app.demo.builder import DshLog, bash
from sessions_app.models import now_ms
from tests.support.session_pages import fragment

REFUSED = bash("make clean", "Denied", approval="rejected")
ALLOWED = bash("make docs", approval="allowed-once")


def next_actions(app):
    found = re.findall(r"<dt>Then</dt><dd>(.*?)</dd>", fragment(app, "/s/s1/approvals/"), re.DOTALL)
    return [Markup(html).striptags() for html in found]


@pytest.mark.parametrize("has_next_turn", [True, False])
def test_a_refusal_that_ended_its_turn_says_so(app, has_next_turn):
    log = DshLog().turn("Clean up").step(REFUSED).end("aborted")
    app.ingest(log.exchange("Something else", bash("make zip")) if has_next_turn else log)
    assert next_actions(app) == ["The turn ended"]


def test_the_next_action_of_the_same_turn_is_shown(app):
    app.ingest(DshLog().exchange("Clean up", REFUSED, bash("make zip")))
    assert next_actions(app) == ["Ran make zip"]


def test_an_open_turn_has_not_ended(app):
    app.ingest(DshLog(at=now_ms() - 60_000).turn("Clean up").step(REFUSED))
    assert next_actions(app) == []


def test_an_outcome_filters_the_list(app):
    app.ingest(DshLog().exchange("Clean up", ALLOWED, REFUSED, ALLOWED))
    page = fragment(app, "/s/s1/approvals/", outcome="denied")
    assert re.findall(r'class="request g-approval (\w+)"', page) == ["denied"]
