"""What holds for every view of a session."""

import re

import pytest

from sessions_app.demo.builder import Call, DshLog, bash, edit, plan
from sessions_app.demo.sessions import demo_logs
from sessions_app.models import now_ms
from tests.support.session_pages import VIEW_PATHS, every_page

PARAMETER_NAMES = ("e", "at", "until", "from", "to", "seq", "line", "w", "z1")
LIST_PARAMETER_NAMES = ("page", "sort", "cursor", "status", "project")


@pytest.fixture
def odd_id(app):
    log = DshLog("odd/id ?#").exchange("about odd/id")
    app.write(".dsh/sessions/p/1/session.jsonl", b"".join(log.lines()))
    app.ingest(DshLog("abc1").exchange("about abc1"))


def test_an_id_may_hold_characters_that_urls_reserve(app, odd_id):
    assert "about odd/id" in app.page("/s/odd%2Fid%20%3F%23/story/")


def test_a_unique_prefix_of_an_id_finds_its_session(app, odd_id):
    assert "about odd/id" in app.page("/s/od/")


def test_an_unknown_id_gives_an_error_page(app, odd_id):
    assert "No session has that id" in app.page("/s/zzz/", 404)


def test_every_event_of_the_demo_opens(app):
    app.ingest(*demo_logs(now_ms()))
    assert "git push" in "".join(every_page(app, "demo-release"))


def test_every_view_of_every_demo_session_opens(app):
    app.ingest(*demo_logs(now_ms()))
    assert all(app.page(f"/s/{key}/{view}") for key in app.ids(children=True) for view in VIEW_PATHS)


def test_markup_from_logs_stays_text_everywhere(app):
    bad = '<style></textarea><img src=x onerror=1 hx-get="/y">"\'><injected>'
    bad += " ![p](http://remote.example/p.png) [l](javascript:1)"
    log = DshLog(cwd=bad[:20]).turn(bad).title(bad).retry(bad, 10).message(bad, bad).event(bad)
    log.model = bad
    log.step(bash(bad, bad, 1, approval="allowed-once", reason=bad), Call(bad, {bad: bad}), think=bad, say=bad)
    log.step(edit(bad, bad, "x"), plan((bad, bad)), say=f"```{bad}\n{bad}\n```").compact(bad)
    app.ingest(log.end("error", error={"message": bad}))
    searched_paths = ("/", "/search/", "/s/s1/story/", "/admin/sessions_app/session/")
    searched_pages = [app.page(path, q="injected") for path in searched_paths]
    for page in [*every_page(app, "s1"), app.page("/"), *searched_pages]:
        assert not re.search(r'<style>|<injected|<img src=x|(src|href)="(javascript|http://remote[^>]*" alt)', page)
        assert '<img src="http' not in page


def huge_log():
    """Return a log whose texts are long, and grow further when they are escaped."""
    log = DshLog().exchange("<" * 90_000, bash('"' * 90_000, "&\n" * 500_000), edit("a", "", "<\n" * 20_000))
    log.turn("go").step(Call("many", {f"k{n}": "<" * 9000 for n in range(40)}), plan(*[("<" * 900, "pending")] * 900))
    sparse_table = "|a" * 200 + "\n" + "|-" * 200 + "\n|x" * 900
    for _ in range(45):
        log.step(bash("'" * 3000, approval="rejected", reason="<" * 3000), think="Wait " * 900, say=sparse_table)
    for _ in range(30):
        log.step(plan(*((f"{log.seq} {n} " + "<" * 300, "pending") for n in range(60))))
    return log.end()


def test_pages_stay_small_whatever_the_session(app):
    app.ingest(huge_log())
    call_numbers = [call["event"] for call in app.json("/api/sessions/s1/tools", limit=4)["items"]]
    sizes = {
        (view, number): len(app.page(f"/s/s1/{view}", e=number, q="k" if number else "").encode())
        for view in VIEW_PATHS
        for number in ("", *call_numbers)
    }
    assert {page: size for page, size in sizes.items() if size > 600_000} == {}


@pytest.mark.parametrize("value", ["0", "9" * 18, "-٣\0"])
def test_odd_parameters_never_break_a_page(app, value):
    app.ingest(DshLog().exchange("go", bash("x"), plan(("a", "pending"))))
    session_paths = [f"/s/s1/{name}" for name in [*VIEW_PATHS, "more", "line", "range", "jump", "open"]]
    for name in (*PARAMETER_NAMES, *LIST_PARAMETER_NAMES):
        for path in ("/", "/search/", *session_paths):
            assert app.client.get(path, {"q": "go", name: value}).status_code < 500


@pytest.mark.parametrize("path", ["head", "sidebar", "story/"])
def test_parts_answer_with_a_range_and_any_parameter_name(app, path):
    log = DshLog().exchange("go")
    app.ingest(log)
    assert "/s/s1/" in app.page(f"/s/s1/{path}", view="story", session="x", self="x", **{"from": log.now - 1})
