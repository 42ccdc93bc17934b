"""The rule form shows what a pattern is tried on, and what it matches, before it is saved."""

import re

import pytest

from sessions_app.demo.builder import bash
from sessions_app.models import UserRule
from tests.support.audits import one_turn_log


def preview(app, **fields):
    response = app.client.post("/settings/rules", {"action": "preview", **fields}, headers={"HX-Request": "true"})
    assert response.status_code == 200
    return response.content.decode()


def matched_lines(page):
    return re.findall(r'<code class="what" title=[^>]*>(.*?)</code>', page)


@pytest.mark.parametrize(
    ("fields", "lines"),
    [
        ({"sort": "command", "pattern": "^ship"}, ["ship west", "ship east"]),
        ({"sort": "command", "pattern": "^ship", "unless": "west"}, ["ship east"]),
        ({"sort": "command", "pattern": "^ship", "tool": "read"}, []),
        ({"sort": "summary", "pattern": "^ship"}, ["ship east"]),
        ({"sort": "fold", "pattern": "^ship"}, ["ship east"]),
        ({"sort": "output", "pattern": "late"}, ["&lt;b&gt; is late"]),
        ({"sort": "output", "pattern": "late", "unless": "^ship"}, []),
    ],
)
def test_each_sort_of_rule_shows_its_matches_newest_first(app, fields, lines):
    app.ingest(one_turn_log(bash("cd a && ship east", "sent\n<b> is late"), bash("pack; ship west"), bash("echo ship")))
    assert matched_lines(preview(app, **fields)) == lines


def test_a_match_links_to_its_call(app):
    app.ingest(one_turn_log(bash("ship east")))
    link = re.search(r'class="rule-match" href="([^"]+)"', preview(app, sort="command", pattern="ship"))[1]
    assert "ship east" in app.page(link.replace("&amp;", "&"))


def test_a_line_that_repeats_in_a_session_is_shown_once(app):
    app.ingest(one_turn_log(bash("ship east"), bash("ship east")))
    assert matched_lines(preview(app, sort="command", pattern="ship")) == ["ship east"]


def test_a_preview_saves_nothing(app):
    preview(app, sort="command", text="Ships", pattern="ship")
    assert not UserRule.objects.exists()


def test_only_the_latest_calls_are_tried(app, monkeypatch):
    monkeypatch.setattr("sessions_app.queries.rule_preview.MAX_CALLS", 2)
    app.ingest(one_turn_log(bash("ship a"), bash("ship b"), bash("ship c")))
    assert matched_lines(preview(app, sort="command", pattern="ship")) == ["ship c", "ship b"]


def test_a_broken_pattern_is_explained(app):
    assert "not a usable pattern" in preview(app, sort="command", pattern="(")


def test_a_pattern_that_is_slow_on_the_users_calls_is_named(app):
    app.ingest(one_turn_log(bash("say " + "z" * 90 + "!")))
    assert "too slow on your calls" in preview(app, sort="command", pattern="(z|zz)+$")


def test_matches_are_shown_without_javascript(app):
    app.ingest(one_turn_log(bash("ship east")))
    response = app.client.post("/settings/rules", {"action": "preview", "sort": "command", "pattern": "ship"})
    assert matched_lines(response.content.decode()) == ["ship east"]


def test_the_form_shows_the_lines_that_are_made_from_a_script(app):
    assert "rm -r old logs\ngit -C web push\ngit push\n" in app.page("/settings/?sort=command")
