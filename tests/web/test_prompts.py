"""The Prompts page."""

import re

import pytest

from tests.support.usage import add_turn, linked_sessions, usage_log


@pytest.fixture
def two_projects(app):
    shop = add_turn(usage_log(prompt="<b>Fix</b> " + "the cart " * 100 + "缓存"), "m", prompt="Second thoughts")
    blog = usage_log("blog", cwd="/home/dev/blog", at="2026-03-10T12:00", prompt="Write a post")
    app.ingest(shop, blog, add_turn(shop.subagent("child", "Look"), "m", prompt="A task"))
    return app


def test_root_sessions_are_listed_with_the_latest_project_first(two_projects):
    assert linked_sessions(two_projects.page("/prompts/")) == ["blog", "s1"]


def test_only_the_first_prompt_is_shown_and_it_is_escaped(two_projects):
    page = two_projects.page("/prompts/")
    assert "&lt;b&gt;Fix" in page and "Second thoughts" not in page


def test_a_match_at_the_end_of_a_long_prompt_is_highlighted(two_projects):
    assert "<mark>缓存</mark>" in two_projects.page("/prompts/", q="缓存")


def test_later_prompts_are_not_searched(two_projects):
    assert linked_sessions(two_projects.page("/prompts/", q="thoughts")) == []


def test_prompts_can_be_filtered_by_project(two_projects):
    assert linked_sessions(two_projects.page("/prompts/", project="shop")) == ["s1"]


def test_prompts_without_a_project_can_all_be_reached(app):
    app.ingest(usage_log(), *(usage_log(f"loose{number}", cwd="") for number in range(7)))
    link = re.search(r'class="hit more" href="([^"]+)', app.page("/prompts/"))[1]
    assert len(linked_sessions(app.client.get(link).text)) == 7
