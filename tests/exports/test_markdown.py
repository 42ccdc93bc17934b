import re

import pytest
from markdown_it import MarkdownIt

from tests.support.audits import EDIT, FAILING, one_turn_log
from tests.support.exports import exported


@pytest.fixture
def rendered_markup(app, markup_session):
    return MarkdownIt("commonmark").render(exported(app, "md"))


def test_the_conversation_is_in_order(app, cart_session):
    text = exported(app, "md").partition("## Turn 1")[2]
    parts = ["> Round the total", "truncates", "bash · exit 1", "1 failed", "+round(x)", "Rejected", "> It rounds now."]
    assert sorted(parts, key=text.index) == parts


def test_a_result_appears_once(app, cart_session):
    assert exported(app, "md").partition("## Turn 1")[2].count("1 failed") == 1


def test_todos_become_checkboxes(app, cart_session):
    assert "- [x] Round" in exported(app, "md")


def test_no_output_is_cut(app, long_output):
    assert exported(app, "md").count(long_output) == 20


def test_a_note_stands_in_for_a_picture(app, picture_session):
    assert "Pictures are left out." in exported(app, "md")


def test_html_and_pictures_from_the_log_stay_text(rendered_markup):
    assert not re.search("<img|<script", rendered_markup)


def test_a_message_keeps_its_own_formatting(rendered_markup):
    assert "<code>&lt;div&gt;</code> <strong>here</strong>" in rendered_markup


def test_a_heading_in_a_message_stays_inside_its_quote(rendered_markup):
    outside_quotes = re.sub(r"(?s)<blockquote>.*?</blockquote>", "", rendered_markup)
    assert re.findall(r"<h2>(Turn \d)", outside_quotes) == ["Turn 1", "Turn 2"]


def test_the_summary_comes_first_with_problems_evidence_prompts_and_files(app):
    app.ingest(one_turn_log(FAILING, EDIT, answer="All tests pass.").exchange("Thanks"))
    summary = exported(app, "md").partition("## Turn 1")[0]
    parts = [
        "Unsupported claim",
        "- Tests: 1 failed",
        "**Turn 1:** Fix the cart",
        "**Turn 2:** Thanks",
        "\n- cart.py +2 -1",
    ]
    assert sorted(parts, key=summary.index) == parts
