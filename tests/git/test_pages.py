"""Branches, commits and pull requests in the Summary, the list, search, the terminal and exports."""

import json
import re

import pytest
from django.utils.html import strip_tags

from sessions_app.demo.builder import DshLog, bash
from sessions_app.demo.stories import coupons
from sessions_app.models import now_ms
from tests.agents.claude_logs import ClaudeLog

PULL_REQUEST = "https://git.example.com/shop/storefront/pull/318"
FULL_HASH = "b41d7e3" + "0" * 33


def commit(hash, message, branch="main"):
    return bash(f"git commit -m '{message}'", f"[{branch} {hash}] {message}")


def git_card(page):
    return re.search(r'<section class="card whole git".*?</section>', page, re.S)[0]


def words(html):
    return " ".join(strip_tags(html).split())


@pytest.fixture
def work(app):
    app.ingest(*coupons.logs(now_ms()), DshLog("other").exchange("Look.", bash("git status", "On branch main")))


def test_the_summary_lists_the_branch_the_commits_and_the_pull_request(app, work):
    card = git_card(app.page("/s/demo-coupons/"))
    assert "2 commits · 1 pull request fix/coupon-expiry" in words(card)
    assert "b41d7e3 Accept a coupon until the end of its last day" in words(card)
    assert f'href="{PULL_REQUEST}"' in card


def test_each_prompt_shows_its_own_commits(app, work):
    rows = re.findall(r'<p class="prompt-outcome">(.*?)</p>', app.page("/s/demo-coupons/"), re.S)
    made = [re.findall(r"b41d7e3|9f02c6a|#318", words(row)) for row in rows]
    assert made == [["b41d7e3"], ["9f02c6a", "#318"]]


def test_a_time_range_keeps_only_its_commits(app, work):
    second_turn = app.of("demo-coupons", "turns")[1]
    card = git_card(app.page("/s/demo-coupons/", **{"from": second_turn["started_at"]}))
    assert ("b41d7e3" in card, "9f02c6a" in card) == (False, True)


def test_a_session_without_commits_shows_only_its_branch(app, work):
    page = app.page("/s/other/")
    assert ('id="git"' in page, "branch=main" in page) == (False, True)


def test_a_subagents_commit_links_to_its_own_session(app):
    parent = DshLog().exchange("Go.")
    app.ingest(parent, parent.subagent("child", "Fix").exchange("Fix.", commit("1a2b3c4", "Fix")))
    assert 'href="/s/child/story/?e=' in git_card(app.page("/s/s1/"))


def test_earlier_commits_fold_away(app):
    app.ingest(DshLog().exchange("Go.", *(commit(f"abcdef{number}", f"Step {number}") for number in range(9))))
    folded, shown = git_card(app.page("/s/s1/")).split("</details>")
    assert ("3 earlier" in folded, re.findall(r"Step (\d)<", shown)) == (True, list("345678"))


def test_a_message_and_a_branch_stay_text(app):
    app.ingest(DshLog().exchange("Go.", commit("1a2b3c4", '"><injected>', "<injected>")))
    pages = app.page("/s/s1/") + app.page("/search/", q="1a2b3c4") + app.page("/", branch="<injected>")
    assert ("<injected>" in pages, "&lt;injected&gt;" in pages) == (False, True)


def test_the_list_the_api_and_the_command_filter_by_branch(app, work):
    page = app.page("/", branch=coupons.BRANCH)
    listed = json.loads(app.run("list", "--branch", "main", "--json").out)["items"]
    assert ("/s/demo-coupons/" in page, "/s/other/" in page) == (True, False)
    assert (app.ids(branch=coupons.BRANCH), [session["id"] for session in listed]) == (["demo-coupons"], ["other"])


def test_an_earlier_branch_finds_the_session_too(app):
    ClaudeLog().prompt("Go.", gitBranch="main").say("Here.", gitBranch="fix").save(app.home)
    app.ingest()
    assert (app.ids(branch="main"), app.ids(branch="mai")) == (["s1"], [])


def test_the_terminal_lists_a_worktree_under_its_project(app, work):
    assert re.search(r" storefront +Accept coupons", app.run("list").out)


def test_search_finds_the_session_behind_a_full_hash(app, work):
    page = words(app.page("/search/", q=FULL_HASH))
    assert ("Committed in Accept coupons on their last day" in page, "Nothing matches" in page) == (True, False)
    assert "made the commit b41d7e3" in app.run("search", FULL_HASH).out


def test_search_says_so_if_no_session_has_the_hash(app, work):
    assert "Nothing matches" in app.page("/search/", q="c" * 40)


def test_show_prints_the_branch_the_commits_and_how_to_resume(app, work):
    out = app.run("show", "demo-coupons").out
    assert f"Resume    cd {coupons.WORKTREE} && dsh " in out
    assert f"Git\n  {PULL_REQUEST} Accept coupons on their last day\n  b41d7e3 Accept a coupon" in out


@pytest.mark.parametrize("format", ["html", "md", "json"])
def test_an_export_has_the_commits_with_secrets_masked(app, format):
    secret = "ghp_" + "a1B2c3" * 6
    app.ingest(DshLog().exchange("Go.", commit("1a2b3c4", f"Drop {secret}")))
    out = app.run("export", "s1", "--format", format).out
    summary = {"html": git_card, "md": lambda text: text.split("### ")[4], "json": lambda text: text.split('"git"')[1]}
    assert ("1a2b3c4" in summary[format](out)[:2000], secret in out) == (True, False)


def test_the_head_offers_no_command_for_a_subagent(app):
    parent = DshLog().exchange("Go.")
    app.ingest(parent, parent.subagent("child", "Look").exchange("Look."))
    assert ['id="resume"' in app.page(f"/s/{key}/") for key in ("s1", "child")] == [True, False]
