import pytest

from sessions_app.db.store import index
from sessions_app.demo.builder import Call, DshLog, bash, plan
from sessions_app.models import Session
from sessions_app.queries import search

PROMPT = "请修复login页面的错误 in build-cache; TODO: x can't load a.py AND C++ =>"
PROMPT += " calculateDiscountTotal Straße 한국어 my_id"


@pytest.fixture(params=["scan", "index"])
def app(app, request, monkeypatch):
    """Run each test twice, because a search finds its candidates by a scan or through the index."""
    monkeypatch.setattr(search, "SCAN_BUDGET", 0 if request.param == "index" else 10_000)
    monkeypatch.setattr(search, "FEW_CANDIDATES", 0)
    monkeypatch.setattr(search, "NEWEST_SESSIONS", 1)
    return app


def test_a_query_matches_literal_text_in_any_case_and_script(app):
    app.ingest(DshLog().turn().message(PROMPT).title("t"))
    found = ["错误", "页面的", "错", "login", "LOGIN页", "build-cache", "TODO: x", "can't", "a.py", "AND", "C++", "=>"]
    found += ["discount", "ulateDiscountTo", "STRASSE", "국", "id", "in", '"load a.py"', "Total 请", "ld-ca"]
    missed = ["误错", "lo", '"a.py load"', "b.py", "C+++", "login absent", '"', "*", "(", "a NEAR", "\0", "", "log*n"]
    assert [query for query in found + missed if app.search(query)] == found


def test_every_kind_of_text_is_covered_and_keys_and_context_are_not(app):
    log = DshLog().message("injected", "plugin").turn("kestrel").title("heron").retry("wren", 1)
    call = bash("plover", "\x1b[31mok\x1b[0m curlew", approval="allowed-once", reason="dunlin")
    log.step(call, Call("wagtail", {"somekey": ["nested"]}), plan(("linnet", "pending")), think="robin", say="swift")
    app.ingest(log.end("error", error={"message": "osprey"}))
    kinds = {
        "kestrel": "prompt", "heron": "title", "wren": "retry", "plover": "call", "ok curlew": "result",
        "dunlin": "approval", "wagtail nested": "call", "robin": "reasoning", "swift": "reply", "osprey": "error",
    }  # fmt: skip
    assert {query: app.search(query) for query in kinds} == {query: [("s1", kind)] for query, kind in kinds.items()}
    assert app.search("linnet") == [("s1", "call"), ("s1", "todos")]
    assert app.search("somekey") == app.search("injected") == app.search("kestrel swift") == []


def test_hits_come_newest_session_first_in_pages_without_gaps(app):
    app.ingest(*(DshLog(f"s{n}", at=1_790_000_000_000 + n).exchange("go", *[bash("echo finch")] * 3) for n in range(4)))
    assert [key for key, _ in app.search("finch", limit=2)] == [f"s{n}" for n in (3, 2, 1, 0) for _ in range(3)]


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"kind": "reply"}, [("old", "reply")]),
        ({"kind": "assistant"}, [("old", "reply")]),
        ({"session": "ne"}, [("new", "call")]),
        ({"from": "2026-01-01T00:00:00Z"}, [("new", "call")]),
        ({"project": "C:/my-app/"}, [("old", "prompt"), ("old", "reply")]),
        ({"to": "2024-01-01T00:00:00Z"}, [("old", "prompt"), ("old", "reply")]),
        ({"source": "codex"}, []),
    ],
)
def test_hits_are_filtered(app, params, expected):
    old = DshLog("old", cwd="c:\\my-app", at=1_700_000_000_000).exchange("finch", answer="finch")
    app.ingest(old, DshLog("new").exchange("go", bash("finch")))
    assert app.search("finch", **params) == expected


def test_a_search_that_runs_out_of_time_says_so_and_goes_on(app, monkeypatch):
    app.ingest(DshLog().exchange("go", bash("a => b"), bash("c => d")))
    monkeypatch.setattr(search, "TIME_LIMIT_SECONDS", -1)
    assert app.json("/api/search", q="=>")["stopped_early"]
    assert "stopped early" in app.page("/search/", q="=>")
    assert app.search("=>") == [("s1", "call")] * 2


def test_a_name_that_the_user_gave_is_found(app):
    app.ingest(DshLog().exchange("go"))
    Session.objects.update(name="My nightjar")
    assert app.search("nightjar") == [("s1", "title")]


def test_a_hit_deep_in_a_long_session_and_a_large_output_opens_highlighted(app):
    output = "".join(f"line {n}{' <needle>' * (n == 30_000)}\n" for n in range(60_000))
    app.ingest(DshLog().exchange("go", *[bash("ls")] * 300, bash("cat big", output)))
    [hit] = app.items("/api/search", q="<needle>")
    assert "line 30000 <needle>" in hit["snippet"]
    page = app.client.get(hit["url"]).text
    assert "line 30000 <mark>&lt;needle&gt;</mark>" in page
    assert len(page) < 200_000


def test_an_overlong_query_is_refused(app):
    assert "500 characters" in app.json("/api/search", 400, q="x" * 501)["error"]


def test_an_event_that_was_replaced_many_times_is_found_by_its_last_words_alone(app):
    app.ingest(DshLog("other").turn("go").step(*(bash("ls", f"filler {n}") for n in range(60))).end())
    for number in range(40):  # enough for the index to merge its segments
        app.ingest(DshLog(at=1).exchange("go").title(f"always draft{number}x"))
    found = [app.search(word) for word in ("always", "draft39x", "draft38x", "draft0x")]
    assert found == [[("s1", "title")], [("s1", "title")], [], []]
    app.run("forget", "s1", "--yes")
    assert (index.words_matching("draft*"), len(app.search("filler"))) == ([], 60)
