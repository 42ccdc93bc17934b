"""The page that compares two runs."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from sessions_app.demo.builder import DshLog, bash, edit
from tests.support.samples import every_agent


def steps(count):
    return [bash(f"step {number}") for number in range(count)]


@pytest.mark.parametrize(
    ("params", "status", "title"),
    [
        ({}, 200, "Pick two sessions to compare"),
        ({"b": "run-1"}, 200, "Pick a second session to compare"),
        ({"a": "run-1", "b": "<nobody>"}, 404, "No session has the id “&lt;nobody&gt;”"),
        ({"a": "run", "b": "run-1"}, 409, "More than one session has an id like that"),
    ],
)
def test_the_page_says_what_is_wrong_with_its_ids(app, params, status, title):
    app.ingest(DshLog("run-1").exchange("Go"), DshLog("run-2").exchange("Go"))
    assert f"<h1>{title}</h1>" in app.page("/compare/", status, **params)


def test_an_ambiguous_id_offers_its_matches_and_keeps_the_other_side(app):
    app.ingest(DshLog("run-1").exchange("Go"), DshLog("run-2").exchange("Go"))
    assert "/compare/?a=run-1&amp;b=run-2&amp;b_source=dsh" in app.page("/compare/", 409, a="run-1", b="run")


@every_agent
def test_a_session_of_any_agent_has_no_difference_from_itself(app, sample):
    sample(app)
    app.ingest()
    key = app.ids()[0]
    page = app.page("/compare/", a=key, b=key)
    assert ("match-same" in page, 'id="first-difference"' in page) == (True, False)


def test_text_from_logs_stays_text(app):
    markup = "<img src=x>"
    logs = (
        DshLog(key).exchange(markup, bash(markup), edit(markup, "old", markup + key), answer=markup) for key in "ab"
    )
    app.ingest(*logs)
    assert markup not in app.page("/compare/", a="a", b="b") + app.page("/compare/file", a="a", b="b", path=markup)


def test_the_part_in_which_two_similar_lines_differ_is_marked(app):
    app.ingest(*(DshLog(key).exchange("Go", edit("a.py", "x", f"timeout = {key}0 seconds")) for key in "12"))
    assert re.findall("<mark>(.*?)</mark>", app.page("/compare/", a="1", b="2")) == ["10", "20"]


def test_a_difference_at_the_end_of_a_long_line_is_shown(app):
    start = "the same words " * 100
    app.ingest(*(DshLog(key).exchange("Go", edit("a.md", "x", f"{key} {start}结尾是{key}。")) for key in "甲乙"))
    page = app.page("/compare/", a="甲", b="乙")
    assert re.findall("<mark>(.*?)</mark>", page) == ["甲", "甲", "乙", "乙"]
    assert start not in page


def test_lines_with_little_in_common_have_no_marks(app):
    app.ingest(*(DshLog(text[0]).exchange("Go", edit("a.py", "x", text)) for text in ("a = load()", "b.save(force=1)")))
    assert "<mark>" not in app.page("/compare/", a="a", b="b")


@pytest.mark.parametrize(("params", "status"), [({}, 200), ({"a": "a", "b": "b"}, 404)])
def test_an_empty_store_is_explained(app, params, status):
    assert "<h1>No sessions yet</h1>" in app.page("/compare/", status, **params)


def test_a_long_fold_opens_one_page_at_a_time(app):
    app.ingest(*(DshLog(key).exchange("Go", *steps(200)) for key in "ab"))
    opened = app.page("/compare/actions", a="a", b="b", start=2, end=199)
    assert (opened.count("match-same"), "47 equal actions" in opened) == (150, True)


@pytest.mark.parametrize("params", [{"start": 9, "end": 2}, {"start": 99, "end": 999}, {"start": "x"}])
def test_a_fold_outside_the_actions_has_no_rows(app, params):
    app.ingest(DshLog("a").exchange("Go", *steps(3)))
    assert "action-pair" not in app.page("/compare/actions", a="a", b="a", **params)


def test_a_page_past_the_end_shows_the_last_one(app):
    app.ingest(DshLog("a").exchange("Go", *steps(160)), DshLog("b").exchange("Go"))
    assert "2 / 2" in app.page("/compare/", a="a", b="b", page=99)


def test_long_runs_need_no_more_queries_than_short_ones(app):
    def count_queries(size):
        calls = [edit(f"f{number}.py", "x", "y") for number in range(size)]
        app.ingest(DshLog(f"a{size}").exchange("Go", *calls), DshLog(f"b{size}").exchange("Go", *steps(size)))
        with CaptureQueriesContext(connection) as queries:
            app.page("/compare/", a=f"a{size}", b=f"b{size}")
        return len(queries)

    assert count_queries(3) >= count_queries(60)
