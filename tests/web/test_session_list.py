"""The first page, and the choice between sessions with similar ids."""

import json
import re

import pytest

from sessions_app.demo.builder import DshLog, bash
from sessions_app.models import now_ms
from tests.support.audits import EDIT, FAILING, PASSING, one_turn_log


def titles(page):
    return re.findall(r'<a (?:class="session-link" title="[^"]*" )?href="/s/[^/]+/">([^<]+)</a>', page)


@pytest.fixture
def five_sessions(app):
    alpha = DshLog("a", cwd="C:\\my-app", at=1_700_000_000_000).exchange("Alpha")
    beta = DshLog("b", cwd="c:\\my-app").exchange("Beta")
    waiting = DshLog("w", at=now_ms() - 3_600_000).turn("Waits").step(bash("x", approval="pending"))
    newest = DshLog("n", at=now_ms() - 9000).exchange("Newest")
    app.ingest(alpha, beta, alpha.subagent("kid", "Kid"), waiting, newest)


def test_with_no_logs_the_page_says_where_it_looked(app):
    assert str(app.home / ".dsh" / "sessions") in app.page("/")


def test_waiting_sessions_come_first_and_subagents_follow_their_parent(app, five_sessions):
    assert titles(app.page("/")) == ["Waits", "Newest", "Beta", "Alpha", "Kid"]


def test_one_project_can_be_sorted_by_title(app, five_sessions):
    assert titles(app.page("/", sort="title", project="my-app")) == ["Alpha", "Kid", "Beta"]


def test_the_text_filter_finds_a_subagent(app, five_sessions):
    assert titles(app.page("/", q="kid")) == ["Kid"]


def test_the_date_filter_leaves_out_later_sessions(app, five_sessions):
    assert titles(app.page("/", to="2024-01-01")) == ["Alpha", "Kid"]


def test_two_spellings_of_a_project_form_one_group(app, five_sessions):
    assert app.page("/", group="project").count('scope="rowgroup">my-app <') == 1


def test_the_list_is_paged(app):
    app.ingest(*(DshLog(f"s{n}", at=1_790_000_000_000 + n).title(f"T{n}") for n in range(103)))
    assert len(titles(app.page("/"))) == 100
    assert titles(app.page("/", page=2)) == ["T2", "T1", "T0"]


@pytest.mark.parametrize(("zone", "day"), [("America/Los_Angeles", "2026-03-08"), ("Asia/Shanghai", "2026-03-09")])
def test_days_follow_the_viewers_time_zone(app, zone, day):
    app.ingest(DshLog(at=1_773_021_600_000).exchange("Evening"))
    app.client.cookies["dshviz_zone"] = zone
    assert f">{day}<" in app.page("/")
    assert titles(app.page("/", **{"from": day, "to": day})) == ["Evening"]


def test_the_text_filter_ignores_case_beyond_ascii(app):
    app.ingest(DshLog("a").exchange("Ask Émile (soon)"), DshLog("b").exchange("Ask Emil"))
    assert app.ids(q="émile") == ["a"]
    assert app.ids(title="ÉMILE (") == ["a"]
    assert len(app.ids(q="ASK")) == 2


def test_the_text_filter_refuses_a_huge_word(app):
    app.ingest(DshLog().exchange("go"))
    assert "at most 500 characters" in app.page("/", 400, q="x" * 60_000)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("verification", "failed", "bad"),
        ("has", "problems", "bad"),
        ("file", "cart", "good"),
        ("has", "changed_files", "good"),
    ],
)
def test_the_list_filters_by_checks_problems_and_files(app, name, value, expected):
    app.ingest(one_turn_log(EDIT, PASSING, key="good"), one_turn_log(FAILING, key="bad"))
    page = app.page("/", **{name: value})
    assert [key for key in ("good", "bad") if f"/s/{key}/" in page] == [expected]


@pytest.fixture
def false_claim_and_risk(app):
    false_claim = one_turn_log(EDIT, key="lie", answer="All tests pass.")
    app.ingest(false_claim, one_turn_log(bash("rm -rf src"), key="risky"), one_turn_log(PASSING, key="good"))


def test_the_list_filters_by_unsupported_claims(app, false_claim_and_risk):
    assert app.ids(has="unsupported_claim") == ["lie"]
    assert "/s/risky/" not in app.page("/", has="unsupported_claim")


def test_the_risk_filter_includes_unsupported_claims(app, false_claim_and_risk):
    assert sorted(app.ids(has="risks")) == ["lie", "risky"]


@pytest.fixture
def mixed_families(app):
    """A completed session whose subagent failed, and a failed session whose subagent completed."""
    calm = DshLog("calm").exchange("Calm")
    upset = DshLog("upset").turn("Upset").step(say="Starting").end("error", error={"message": "HTTP 500"})
    failed_kid = calm.subagent("bad-kid", "Bad kid").turn("Try").step(FAILING).end("error", error={"message": "No"})
    app.ingest(calm, upset, failed_kid, upset.subagent("good-kid", "Good kid").exchange("Help"))


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("status", "failed", ["Bad kid", "Upset"]),
        ("status", "completed", ["Calm", "Good kid"]),
        ("verification", "failed", ["Bad kid", "Calm"]),
        ("verification", "none", ["Good kid", "Upset"]),
    ],
)
def test_the_page_and_the_api_list_exactly_the_matching_sessions(app, mixed_families, name, value, expected):
    page = app.page("/", **{name: value})
    answer = app.json("/api/sessions", **{name: value})
    assert sorted(titles(page)) == sorted(item["title"] for item in answer["items"]) == expected
    assert answer["total"] == 2
    assert "2 sessions (1 is a subagent)" in " ".join(page.split())


@pytest.mark.parametrize(("option", "other"), [("--status", "upset"), ("--verification", "calm")])
def test_the_list_command_finds_a_failed_subagent(app, mixed_families, option, other):
    answer = json.loads(app.run("list", option, "failed", "--json").out)
    assert sorted(item["id"] for item in answer["items"]) == ["bad-kid", other]


def test_the_api_leaves_out_subagents_when_told_to(app, mixed_families):
    assert app.ids(status="failed", children="false") == ["upset"]


def test_a_subagent_that_is_listed_alone_names_its_parent(app, mixed_families):
    assert ">subagent of Calm<" in app.page("/", status="failed")


@pytest.mark.parametrize(("params", "count"), [({}, 2), ({"status": "failed"}, 2), ({"q": "good"}, 1)])
def test_the_project_menu_counts_what_choosing_it_would_list(app, mixed_families, params, count):
    assert f">shop ({count})<" in app.page("/", **params)


def test_a_fork_names_its_parent(app):
    parent = DshLog("parent").exchange("First way")
    app.ingest(parent, parent.fork("fork").exchange("Second way"))
    assert 'href="/s/parent/">fork of First way<' in app.page("/")


def test_a_completed_session_has_no_status_word(app, mixed_families):
    assert re.findall(r"status-word (\w+)", app.page("/")) == ["failed", "failed"]


def test_sessions_without_a_project_come_last_under_their_own_heading(app, five_sessions):
    app.ingest(DshLog("homeless", cwd="").exchange("Nowhere"))
    page = app.page("/", group="project")
    assert re.findall(r'scope="rowgroup">([^<]+?) ?<', page) == ["Now", "shop", "my-app", "No project"]


def test_finished_sessions_never_stand_under_now(app, five_sessions):
    assert re.findall(r'scope="rowgroup">([^<]+)<', app.page("/", sort="title")) == ["Now", "Other sessions"]


def test_a_page_past_the_end_shows_the_last_one(app):
    app.ingest(*(DshLog(f"s{n}", at=1_790_000_000_000 + n).title(f"T{n}") for n in range(101)))
    page = app.page("/", page=99)
    assert titles(page) == ["T0"]
    assert "2 / 2" in page


def test_the_badge_counts_only_filters_that_have_a_value(app, five_sessions):
    page = app.page("/", has="", file="cart", **{"from": "2020-01-01"})
    assert '<span class="count">2</span>' in page


def test_a_date_that_is_none_is_refused(app, five_sessions):
    assert "must be a date" in app.page("/", 400, to="soon")


def test_an_ambiguous_id_lists_its_matches(app):
    app.ingest(*(DshLog(key).exchange(f"about {key}") for key in ("abc1", "abc2", "other")))
    assert titles(app.page("/s/abc/", 409).replace("?source=dsh", "")) == ["about abc1", "about abc2"]


def test_the_links_to_the_matches_keep_the_view_and_the_selection(app):
    app.ingest(DshLog("abc1").exchange("go"), DshLog("abc2").exchange("go"))
    assert 'href="/s/abc2/story/?e=3&amp;q=go&amp;source=dsh"' in app.page("/s/abc/story/", 409, e=3, q="go")


def test_ids_that_start_with_the_same_time_look_different(app):
    keys = ["ses_3f2a9c1d0ffeAbCdEfGhIjKlMn", "ses_3f2a9c1d0ffeOpQrStUvWxYz01", "short-id"]
    app.ingest(*(DshLog(key).exchange("Hello") for key in keys))
    shown = re.findall(r'<td class="col-id"[^>]*>(.*?)</td>', app.page("/"))
    assert sorted(shown) == ["ses_3f2a…KlMn", "ses_3f2a…Yz01", "short-id"]
