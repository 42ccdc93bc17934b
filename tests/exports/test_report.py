import re

import pytest

from sessions_app.demo.builder import DshLog, bash
from sessions_app.demo.sessions import demo_logs
from sessions_app.exports import highlights
from sessions_app.models import now_ms
from tests.support.exports import exported


@pytest.fixture
def report(app, cart_session):
    return exported(app)


@pytest.fixture
def shortened_report(app, long_output, monkeypatch):
    monkeypatch.setattr(highlights, "MAX_CALLS", 6)
    monkeypatch.setattr(highlights, "MAX_MESSAGES", 4)
    return exported(app)


def assert_links_stay_inside(report):
    ids = re.findall(r' id="([^"]+)"', report)
    assert set(re.findall(r' href="([^"]*)"', report)) <= {f"#{name}" for name in ids}


def test_the_report_tells_what_happened(report):
    for fact in ("Fix the cart", "It rounds now.", "1 failed", "+round(x)", "it truncates", "outside the workspace"):
        assert fact in report


def test_the_report_has_the_drawings_and_the_masking_note(report):
    for part in ('id="drawing"', "Where the time went", "Tokens by step", "No secrets were found"):
        assert part in report


def test_the_report_needs_no_script_and_no_other_file(report):
    assert not re.search(r"<script|<link|<img| src=| hx-|@import| data-e=| data-tip=", report)


def test_ids_are_unique(report):
    ids = re.findall(r' id="([^"]+)"', report)
    assert len(ids) == len(set(ids))


def test_every_link_leads_to_a_place_in_the_report(report):
    assert_links_stay_inside(report)


def test_nothing_links_to_an_event_that_was_left_out(shortened_report):
    assert_links_stay_inside(shortened_report)


def test_nothing_links_to_another_session(app):
    app.ingest(*demo_logs(now_ms()))
    for key in app.ids(children=True):
        assert_links_stay_inside(app.run("export", key).out)


def test_timeline_bars_have_tooltips_that_need_no_script(report):
    assert re.search(r"<title>bash  pytest · [^<]+</title>", report)


def test_a_failed_call_is_kept_when_other_calls_are_left_out(shortened_report):
    assert "job 10" in shortened_report


def test_the_middle_of_a_long_output_is_left_out(shortened_report):
    assert "line 1000 " not in shortened_report


def test_every_cut_is_marked(shortened_report):
    for mark in ("Left out: 1,92", "Messages left out here: 16", "of 20 calls", "12 of 20 passages"):
        assert mark in shortened_report


def test_a_note_stands_in_for_a_picture_that_the_page_shows(app, picture_session):
    assert "Attached picture" in app.page("/s/s1/story/")
    assert "<img" not in exported(app)
    assert "Pictures are left out." in exported(app)


def test_markup_from_the_log_stays_text(app, markup_session):
    assert not re.search("<img|<script", exported(app))


def test_control_characters_from_the_log_are_removed(app):
    app.ingest(DshLog().exchange("ring \a twice", bash("ls")))
    assert "ring  twice" in exported(app)


def test_the_report_lists_the_risks(app):
    app.ingest(DshLog().exchange("Clean up", bash("rm -rf src")))
    report = app.page("/api/sessions/s1/export", format="html")
    assert "<b>Deletes a folder or many files</b> <code>rm -rf src</code>" in report
