import re

import pytest
from django.apps import apps

from sessions_app.demo.builder import Call, DshLog, bash, edit, plan, read
from sessions_app.demo.sessions import demo_logs
from sessions_app.models import Session, now_ms
from sessions_app.web.session.pages import VIEWS

VIEW_PATHS = [f"{view}/" if view else "" for view in VIEWS]
HTMX = {"HX-Request": "true"}


def titles(page):
    return re.findall(r'<a href="/s/[^/]+/">([^<]+)</a>', page)


def every_page(app, key):
    """Each view, and the inspector and fold of each event."""
    yield from (app.page(f"/s/{key}/{view}") for view in VIEW_PATHS)
    for event in app.of(key, "events"):
        yield app.page(f"/s/{key}/body", e=event["event"])
        yield from (
            app.page(f"/s/{key}/inspector", e=event["event"], panel=panel) for panel in ("", "relations", "raw")
        )


def test_with_no_logs_the_first_page_says_where_it_looked_and_rescan_finds_them(app):
    assert str(app.home / ".dsh" / "sessions") in app.page("/")
    DshLog().exchange("found now").save(app.home)
    assert "1 new" in app.client.post("/sources/rescan", follow=True).text
    assert titles(app.page("/")) == ["found now"]


def test_the_list_sorts_filters_nests_and_puts_waiting_first(app):
    a = DshLog("a", cwd="C:\\my-app", at=1_700_000_000_000).exchange("Alpha")
    b = DshLog("b", cwd="c:\\my-app").exchange("Beta")
    waiting = DshLog("w", at=now_ms() - 3_600_000).turn("Waits").step(bash("x", approval="pending"))
    app.ingest(a, b, a.subagent("kid", "Kid"), waiting, DshLog("n", at=now_ms() - 9000).exchange("Newest"))
    assert titles(app.page("/")) == ["Waits", "Newest", "Beta", "Alpha", "Kid"]
    assert titles(app.page("/", sort="title", project="my-app")) == ["Alpha", "Kid", "Beta"]
    assert titles(app.page("/", q="kid")) == ["Kid"]
    assert titles(app.page("/", to="2024-01-01")) == ["Alpha", "Kid"]
    assert app.page("/", group="project").count('scope="rowgroup">C:\\my-app<') == 1


def test_the_list_is_paged(app):
    app.ingest(*(DshLog(f"s{n}", at=1_790_000_000_000 + n).title(f"T{n}") for n in range(103)))
    assert (len(titles(app.page("/"))), titles(app.page("/", page=2))) == (100, ["T2", "T1", "T0"])


@pytest.mark.parametrize(("zone", "day"), [("America/Los_Angeles", "2026-03-08"), ("Asia/Shanghai", "2026-03-09")])
def test_days_are_the_viewers(app, zone, day):
    app.ingest(DshLog(at=1_773_021_600_000).exchange("Evening"))
    app.client.cookies["dshviz_zone"] = zone
    assert f">{day}<" in app.page("/")
    assert titles(app.page("/", **{"from": day, "to": day})) == ["Evening"]


def test_ids_prefixes_and_ambiguity(app):
    for number, key in enumerate(("abc1", "abc2", "odd/id ?#")):
        app.write(f".dsh/sessions/p/{number}/session.jsonl", b"".join(DshLog(key).exchange(f"about {key}").lines()))
    app.ingest()
    assert "about odd/id" in app.page("/s/odd%2Fid%20%3F%23/story/")
    assert "about odd/id" in app.page("/s/od/")
    assert titles(app.page("/s/abc/", 409).replace("?source=dsh", "")) == ["about abc1", "about abc2"]
    assert "No session has that id" in app.page("/s/zzz/", 404)


def test_markup_from_logs_stays_text_everywhere(app):
    bad = '<style></textarea><img src=x onerror=1 hx-get="/y">"\'><injected>'
    bad += " ![p](http://remote.example/p.png) [l](javascript:1)"
    log = DshLog(cwd=bad[:20]).turn(bad).title(bad).retry(bad, 10).message(bad, bad).event(bad)
    log.model = bad
    log.step(bash(bad, bad, 1, approval="allowed-once", reason=bad), Call(bad, {bad: bad}), think=bad, say=bad)
    log.step(edit(bad, bad, "x"), plan((bad, bad)), say=f"```{bad}\n{bad}\n```").compact(bad)
    app.ingest(log.end("error", error={"message": bad}))
    elsewhere = [
        app.page(path, q="injected") for path in ("/", "/search/", "/s/s1/story/", "/admin/sessions_app/session/")
    ]
    for page in [*every_page(app, "s1"), app.page("/"), *elsewhere]:
        assert not re.search(r'<style>|<injected|<img src=x|(src|href)="(javascript|http://remote[^>]*" alt)', page)
        assert '<img src="http' not in page


def test_pages_stay_small_whatever_the_session(app):
    log = DshLog().exchange("<" * 90_000, bash('"' * 90_000, "&\n" * 500_000), edit("a", "", "<\n" * 20_000))
    log.turn("go").step(Call("many", {f"k{n}": "<" * 9000 for n in range(40)}), plan(*[("<" * 900, "pending")] * 900))
    for _ in range(45):
        log.step(
            bash("'" * 3000, approval="rejected", reason="<" * 3000),
            think="Wait " * 900,
            say="|a" * 200 + "\n" + "|-" * 200 + "\n|x" * 900,
        )
    for _ in range(30):
        log.step(plan(*((f"{log.seq} {n} " + "<" * 300, "pending") for n in range(60))))
    app.ingest(log.end())
    calls = [call["event"] for call in app.json("/api/sessions/s1/tools", limit=4)["items"]]
    sizes = {
        (view, e): len(app.page(f"/s/s1/{view}", e=e, q="k" if e else "").encode())
        for view in VIEW_PATHS
        for e in ("", *calls)
    }
    assert {place: size for place, size in sizes.items() if size > 600_000} == {}


def test_the_story_can_be_walked_window_by_window(app):
    app.ingest(DshLog().exchange("go", *(bash(f"echo n{number}n") for number in range(250))))
    seen, url = [], "/s/s1/story/?rows=1"
    while url:
        page = app.client.get(url, headers=HTMX).text
        assert "<html" not in page
        seen += map(int, re.findall(r"echo n(\d+)n", page))
        url = next(iter(re.findall(r'class="load later"[^>]*hx-get="([^"]+)"', page)), "").replace("&amp;", "&")
    assert seen == list(range(250))


def test_reads_fold_and_failures_do_not(app):
    app.ingest(DshLog().exchange("go", read("a"), read("b"), read("c"), read("d", error=True), read("e")))
    page = app.client.get("/s/s1/story/", headers=HTMX).text
    assert re.findall(r"Read \d+ files", page) == ["Read 3 files"]
    assert "Tried to read" not in app.client.get("/s/s1/story/?talk=1", headers=HTMX).text


def test_large_output_opens_page_by_page_and_downloads_whole(app):
    output = "".join(f"row{n}\n" for n in range(1000))
    app.ingest(DshLog().exchange("go", bash("seq", output)))
    result = app.of("s1", "events", type="result")[0]["event"]
    page = app.page("/s/s1/body", e=result)
    rows = re.findall(r"row(\d+)", page)
    assert len(rows) <= 80
    while gap := re.search(r'class="gap" hx-get="([^"]+)"', page):
        page = app.client.get(gap[1].replace("&amp;", "&")).text
        rows += re.findall(r"row(\d+)", page)
    assert sorted(map(int, rows)) == list(range(1000))
    assert app.page("/s/s1/text", e=result) == output


def test_terminal_colours_become_classes(app):
    app.ingest(
        DshLog().exchange(
            "go", bash("x", "\x1b]0;title\x07\x1b[1;31mred\x1b[0m\r\n\x1b[38;5;46mgreen\x1b[39m\x1b[2K!", 1)
        )
    )
    assert '<span class="bold fg1">red</span>\n<span class="fg2">green</span>!' in app.page("/s/s1/")


def test_raw_jumps_to_a_seq_inside_a_packed_row(app):
    log = DshLog(version=0).exchange("go", *[bash("x", "y" * 9000)] * 60, answer="one two three four five six seven")
    app.ingest(log)
    line, row = next((n, r) for n, r in reversed(list(enumerate(log.records, 1))) if r["type"] == "text-chunks")
    assert f'g-text chosen" id="line{line}"' in app.page("/s/s1/raw/", seq=row["seq0"] + 2)
    assert "has no seq 99999" in app.page("/s/s1/raw/", seq=99_999)
    assert app.page("/s/s1/log").encode() == b"".join(log.lines())


def test_a_time_range_filters_views_and_recomputes_the_split(app):
    log = DshLog().exchange("first", bash("early", ms=10_000)).wait(60_000)
    start = log.now
    app.ingest(log.exchange("second", bash("late", ms=20_000)))
    flow = app.client.get("/s/s1/flow/", {"from": start}, headers=HTMX).text
    assert (">late<" in flow, ">early<" in flow) == (True, False)
    began = app.of("s1", "tools")[1]["started_at"]
    spent = app.json("/api/sessions/s1/timeline", **{"from": began})["time_ms"]
    assert spent["tools"] == pytest.approx(20_000, abs=5)
    assert spent["active"] == sum(spent[part] for part in ("model", "tools", "approval", "retry", "other")) < 23_000


def test_the_timeline_has_few_shapes_and_marks_every_failure(app):
    log = DshLog()
    for turn in range(100):
        log.exchange("go", *(bash("x", exit_code=int(turn == 50 and step == 3)) for step in range(15))).wait(60_000)
    app.ingest(log)
    page = app.client.get("/s/s1/timeline/", headers=HTMX).text
    [failed] = [call["event"] for call in app.of("s1", "tools") if call["failed"]]
    assert len(re.findall("<(?:rect|path)", page)) < 2000
    assert re.findall(r'class="marker b-failed"[^>]*data-e="(\d+)"', page) == [str(failed)]


def test_the_views_routes(app):
    log = (
        DshLog()
        .turn("go")
        .step(
            plan(("A", "pending"), ("B", "pending")),
            think="Wait, " * 40,
            usage={"inputTokens": 20, "cacheReadTokens": 80, "outputTokens": 5},
        )
    )
    app.ingest(
        log.step(plan(("A", "completed")), usage={"outputTokens": 1}).end(),
        log.subagent("kid", "K").turn("x").step(say="y", usage={"outputTokens": 4}),
    )
    assert app.of("s1", "todos")[1]["changes"] == [
        {"content": "A", "before": "pending", "after": "completed"},
        {"content": "B", "before": "pending", "after": None},
    ]
    [thought] = app.of("s1", "reasoning")
    assert (thought["step"], thought["then"], len(thought["characters_per_second"]) > 1) == (
        "T1 S1",
        ["todo_write"],
        True,
    )
    tokens = app.json("/api/sessions/s1/tokens")
    assert (tokens["cache_hit_rate"], tokens["usage"]["output"], tokens["usage_with_subagents"]["output"]) == (
        0.8,
        6,
        10,
    )
    spans = {span["event"]: span for span in app.of("s1", "timeline", limit=2)}
    nesting = [(span["kind"], spans[span["parent_event"]]["kind"]) for span in spans.values() if span["parent_event"]]
    assert nesting == [("step", "turn"), ("call", "step"), ("todos", "step")] * 2


@pytest.mark.parametrize("value", ["0", "9" * 18, "-٣\0"])
def test_odd_parameters_never_break_a_page(app, value):
    app.ingest(DshLog().exchange("go", bash("x"), plan(("a", "pending"))))
    paths = [
        "/",
        "/search/?q=go&",
        *(f"/s/s1/{view}" for view in [*VIEW_PATHS, "more", "line", "range", "jump", "open"]),
    ]
    for name in (
        "e",
        "at",
        "until",
        "from",
        "to",
        "seq",
        "line",
        "w",
        "z1",
        "page",
        "sort",
        "cursor",
        "status",
        "project",
    ):
        for path in paths:
            assert app.client.get(path.partition("?")[0], {"q": "go", name: value}).status_code < 500


def test_every_view_and_event_of_the_demo_opens(app):
    app.ingest(*demo_logs(now_ms()))
    assert "git push" in "".join(every_page(app, "demo-release"))
    assert all(app.page(f"/s/{key}/{view}") for key in app.ids(children=True) for view in VIEW_PATHS)


def test_the_admin_shows_every_model_and_changes_nothing(app):
    app.ingest(*demo_logs(now_ms()))
    assert "Tool calls" in app.page("/admin/")
    for model in apps.get_app_config("sessions_app").get_models():
        path = f"/admin/sessions_app/{model._meta.model_name}/"
        app.page(path, q="a")
        assert app.client.post(f"{path}add/").status_code == 403
        if row := model.objects.first():
            app.page(path)
            app.page(f"{path}{row.pk}/change/")
            assert {app.client.post(f"{path}{row.pk}/{action}/").status_code for action in ("change", "delete")} == {
                403
            }
    link = re.search(r'href="([^"]+toolcall/\?[^"]+)"', app.page("/admin/sessions_app/session/", q="Release"))[1]
    assert "git push" in app.client.get(link.replace("&amp;", "&")).text
    assert Session.objects.count() == 6


def test_a_range_inside_a_turn_claims_nothing_about_the_rest(app):
    log = DshLog().turn("go").step(bash("pytest", "1 failed", 1))
    start = log.wait(100).now
    end = log.step(bash("ls")).now
    app.ingest(log.wait(100).step(say="Done.").end())
    summary, audit = (
        app.client.get(f"/s/s1/{view}", {"from": start, "to": end}, headers=HTMX).text for view in ("", "audit/")
    )
    assert "Nothing in this time range" in summary
    assert not re.search("Final answer|No prompt was typed|No test, build|Failed", summary)
    assert ("<code>ls</code>" in audit, "without a final answer" in audit) == (True, False)


@pytest.mark.parametrize("path", ["head", "sidebar", "story/"])
def test_parts_answer_with_a_range_and_any_parameter_name(app, path):
    app.ingest(log := DshLog().exchange("go"))
    assert "/s/s1/" in app.page(f"/s/s1/{path}", view="story", session="x", self="x", **{"from": log.now - 1})


def test_choosing_between_sessions_keeps_the_place(app):
    app.ingest(DshLog("abc1").exchange("go"), DshLog("abc2").exchange("go"))
    assert 'href="/s/abc2/story/?e=3&amp;q=go&amp;source=dsh"' in app.page("/s/abc/story/", 409, e=3, q="go")


def test_the_lists_filter_ignores_case_beyond_ascii_and_refuses_a_huge_word(app):
    app.ingest(DshLog("a").exchange("Ask Émile (soon)"), DshLog("b").exchange("Ask Emil"))
    assert (app.ids(q="émile"), app.ids(title="ÉMILE ("), len(app.ids(q="ASK"))) == (["a"], ["a"], 2)
    assert "at most 500 characters" in app.page("/", 400, q="x" * 60_000)


def test_an_open_turn_of_a_silent_session_is_interrupted_everywhere(app):
    app.ingest(DshLog().turn("go").step(bash("sleep 9", None)))
    exported = app.json("/api/sessions/s1/export", format="json")["turns"]
    statuses = [turns[0]["status"] for turns in (app.of("s1", "turns"), app.of("s1", "timeline"), exported)]
    assert statuses == ["interrupted"] * 3


def test_a_rejected_call_has_no_run_time(app):
    app.ingest(DshLog().exchange("go", bash("rm -r x", approval="rejected")))
    assert app.of("s1", "tools")[0]["duration_ms"] is None
    assert "did not run" in app.page("/s/s1/")
