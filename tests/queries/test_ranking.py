import pytest

from sessions_app.demo.builder import DshLog, bash
from sessions_app.models import Session
from sessions_app.queries import search

BEST_FIRST = [
    ("new", "reply"), ("old", "prompt"), ("new", "result"), ("old", "result"),
    ("new", "prompt"), ("old", "reply"), ("new", "call"),
]  # fmt: skip


@pytest.fixture(params=[0, 10_000], ids=["index", "scan"])
def birds(app, request, monkeypatch):
    monkeypatch.setattr(search, "SCAN_BUDGET", request.param)
    old = DshLog("old", at=1_700_000_000_000)
    old.exchange("a grey heron", bash("ls", "Grey\n  heron"), answer="the heron is grey")
    new = DshLog("new").exchange("heron, grey", bash("heron --grey", "one grey heron"), answer="grey heron seen")
    app.ingest(old, new)
    return app


@pytest.mark.parametrize("limit", [1, 2, 3, 100])
def test_the_phrase_comes_first_then_messages_then_recent_sessions_in_pages_of_any_size(birds, limit):
    assert birds.search("grey heron", sort="relevance", limit=limit) == BEST_FIRST


def test_one_word_ranks_messages_before_tools(birds):
    kinds = [kind for _, kind in birds.search("heron", sort="relevance")]
    assert kinds == ["prompt", "reply", "prompt", "reply", "call", "result", "result"]


def test_without_a_sort_the_api_gives_the_newest_session_first(birds):
    assert [key for key, _ in birds.search("grey heron")] == ["new"] * 4 + ["old"] * 3


def test_a_ranked_search_that_runs_out_of_time_goes_on_without_gaps(birds, monkeypatch):
    monkeypatch.setattr(search, "TIME_LIMIT_SECONDS", -1)
    assert birds.search("grey heron", sort="relevance") == BEST_FIRST


def test_a_name_that_the_user_gave_is_ranked_once(birds):
    Session.objects.filter(key="new").update(name="Grey heron")
    assert birds.search("grey heron", sort="relevance", limit=1) == [("new", "title"), *BEST_FIRST]


def test_a_cursor_of_the_other_order_is_refused(birds):
    cursor = birds.json("/api/search", q="heron", limit=1)["next_cursor"]
    assert "cursor" in birds.json("/api/search", 400, q="heron", sort="relevance", cursor=cursor)["error"]


def test_the_command_sorts_by_relevance(birds):
    assert "grey heron seen" in birds.run("search", "grey", "heron", "--sort", "relevance", "-n", 1).out


def test_chinese_words_make_a_phrase_without_a_space(app):
    app.ingest(DshLog().exchange("不足的是库存", bash("ls", "库存不足")))
    assert app.search("库存 不足", sort="relevance") == [("s1", "result"), ("s1", "prompt")]


def test_the_snippet_shows_the_phrase_and_not_an_earlier_word(app):
    app.ingest(DshLog().exchange("grey " + "sky " * 200 + "grey heron"))
    assert "grey heron" in app.items("/api/search", q="grey heron", kind="prompt")[0]["snippet"]
