import pytest

from sessions_app.demo.builder import DshLog, bash
from sessions_app.formatting import times
from sessions_app.queries import search

DAY_MS = 86_400_000
LAST_MINUTE_UTC = 1_773_100_770_000  # 2026-03-09 23:59:30


@pytest.fixture
def birds(app):
    old = DshLog("old", at=1_700_000_000_000).exchange("go", bash("ls", "old grey heron"))
    app.ingest(old, DshLog("new").exchange("go", answer="a new heron is grey"))
    return app


def test_the_best_match_comes_first(birds):
    page = birds.page("/search/", q="grey heron")
    assert page.index("/s/old/") < page.index("All words in prompts and replies") < page.index("/s/new/")


def test_the_order_can_be_newest_first(birds):
    page = birds.page("/search/", q="grey heron", sort="newest")
    assert page.index("/s/new/") < page.index("/s/old/")


def test_the_totals_count_hits_that_are_not_shown(app):
    app.ingest(DshLog().exchange("go", *[bash("echo finch")] * 8))
    page = app.page("/search/", q="finch")
    assert "8 hits in 1 session" in page
    assert "At least" not in page


@pytest.mark.parametrize("limit", ["MAX_COUNTED_HITS", "COUNT_LIMIT_SECONDS"])
def test_a_count_that_was_cut_short_says_at_least(birds, monkeypatch, limit):
    monkeypatch.setattr(search, limit, -1)
    assert "At least 2 hits in 2 sessions" in birds.page("/search/", q="heron")


def test_a_hit_on_a_later_day_shows_its_own_date(app):
    log = DshLog().exchange("go").wait(2 * DAY_MS)
    app.ingest(log.exchange("go on", answer="finch"))
    assert f">{times.stamp(log.now, '%Y-%m-%d')} " in app.page("/search/", q="finch")


@pytest.mark.parametrize(
    ("params", "is_found"),
    [
        ({"to": "2026-03-09T23:59"}, True),
        ({"to": "2026-03-09", "to_time": "23:59"}, True),
        ({"from": "2026-03-09", "to": "2026-03-09"}, True),
        ({"to": "2026-03-09", "to_time": "23:58"}, False),
        ({"from": "2026-03-10"}, False),
    ],
)
def test_a_range_includes_its_last_minute_or_day(app, params, is_found):
    app.ingest(DshLog(at=times.parse_time("2026-03-09T23:59:30")).exchange("finch"))
    assert ("<mark>finch</mark>" in app.page("/search/", q="finch", **params)) == is_found


@pytest.mark.parametrize(
    ("end", "count"),
    [("2026-03-09", 1), ("2026-03-09T23:59", 1), ("2026-03-10T07:59+08:00", 1), ("2026-03-09T23:59:00Z", 0)],
)
def test_a_range_in_the_api_includes_its_last_minute_or_day(app, end, count):
    app.ingest(DshLog(at=LAST_MINUTE_UTC).exchange("finch"))
    assert len(app.search("finch", kind="prompt", to=end)) == count
