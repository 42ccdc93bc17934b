"""No view shows the marks of Markdown, or the tags that they become."""

import pytest
from markupsafe import Markup

from sessions_app.demo.builder import DshLog, plan
from tests.support.audits import PASSING
from tests.support.session_pages import fragment

THOUGHT = "**Weighing what's left**\n\nWait, `total` is **too low**."


@pytest.fixture
def marked_up(app):
    log = DshLog().turn("Fix `total`").step(PASSING, think=THOUGHT, say="## Plan\nI check `total` first.")
    app.ingest(log.step(plan(("Round `total`", "completed"))).step(say="**All** `cart` tests pass.").end())


@pytest.mark.parametrize("view", ["story/?rows=1", "flow/", "reasoning/", "todos/", "audit/", "audit/?compact=1"])
def test_a_view_shows_no_marks(app, marked_up, view):
    text = Markup(fragment(app, f"/s/s1/{view}")).striptags()
    assert [mark for mark in ("**", "`", "##", "<b>", "&#") if mark in text] == []


def test_reasoning_has_a_bold_heading_and_its_turning_phrases(app, marked_up):
    page = fragment(app, "/s/s1/reasoning/")
    assert "<strong>Weighing what's left</strong>" in page
    assert '<mark class="turning">Wait</mark>' in page
