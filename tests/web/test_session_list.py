"""The first page, and the choice between sessions with similar ids."""

import re

import pytest

from sessions_app.demo.builder import DshLog, bash
from sessions_app.models import now_ms
from tests.support.audits import EDIT, FAILING, PASSING, one_turn_log


def titles(page):
    return re.findall(r'<a href="/s/[^/]+/">([^<]+)</a>', page)


@pytest.fixture
def five_sessions(app):
    alpha = DshLog("a", cwd="C:\\my-app", at=1_700_000_000_000).exchange("Alpha")
    beta = DshLog("b", cwd="c:\\my-app").exchange("Beta")
    waiting = DshLog("w", at=now_ms() - 3_600_000).turn("Waits").step(bash("x", approval="pending"))
    newest = DshLog("n", at=now_ms() - 9000).exchange("Newest")
    app.ingest(alpha, beta, alpha.subagent("kid", "Kid"), waiting, newest)


def test_with_no_logs_the_page_says_where_it_looked(app):
    assert str(app.home / ".dsh" / "sessions") in app.page("/")


def test_a_rescan_finds_new_logs(app):
    DshLog().exchange("found now").save(app.home)
    assert "1 new" in app.client.post("/sources/rescan", follow=True).text
    assert titles(app.page("/")) == ["found now"]


def test_waiting_sessions_come_first_and_subagents_follow_their_parent(app, five_sessions):
    assert titles(app.page("/")) == ["Waits", "Newest", "Beta", "Alpha", "Kid"]


def test_one_project_can_be_sorted_by_title(app, five_sessions):
    assert titles(app.page("/", sort="title", project="my-app")) == ["Alpha", "Kid", "Beta"]


def test_the_text_filter_finds_a_subagent(app, five_sessions):
    assert titles(app.page("/", q="kid")) == ["Kid"]


def test_the_date_filter_leaves_out_later_sessions(app, five_sessions):
    assert titles(app.page("/", to="2024-01-01")) == ["Alpha", "Kid"]


def test_two_spellings_of_a_project_form_one_group(app, five_sessions):
    assert app.page("/", group="project").count('scope="rowgroup">C:\\my-app<') == 1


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


def test_an_ambiguous_id_lists_its_matches(app):
    app.ingest(*(DshLog(key).exchange(f"about {key}") for key in ("abc1", "abc2", "other")))
    assert titles(app.page("/s/abc/", 409).replace("?source=dsh", "")) == ["about abc1", "about abc2"]


def test_the_links_to_the_matches_keep_the_view_and_the_selection(app):
    app.ingest(DshLog("abc1").exchange("go"), DshLog("abc2").exchange("go"))
    assert 'href="/s/abc2/story/?e=3&amp;q=go&amp;source=dsh"' in app.page("/s/abc/story/", 409, e=3, q="go")
