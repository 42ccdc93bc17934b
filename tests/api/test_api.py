import time
from datetime import UTC, datetime
from urllib.parse import quote

import pytest
from jsonschema import Draft202012Validator

from sessions_app.demo.builder import Call, DshLog, bash, edit, plan
from sessions_app.models import Session
from sessions_app.queries import sessions as session_queries

DAY = 86_400_000
START = 1_790_000_000_000


def iso(ms):
    return datetime.fromtimestamp(ms / 1000, UTC).isoformat()


def busy_log():
    log = DshLog("s1").title("Fix rounding").turn("Fix the rounding")
    log.step(plan(("Reproduce", "pending")), think="Maybe a float.")
    log.step(bash("pytest -q", "1 failed", exit_code=1), edit("cart.py", "int(x)", "round(x)"), say="Looking.")
    log.step(bash("rm -rf cache", "refused", approval="rejected"))
    child = log.subagent("helper", "Review").exchange("Review", answer="It is fine.")
    log.step(Call("subagent", {"description": "Review", "prompt": "Review"}, "It is fine."))
    log.step(say="Fixed the heron.").end().exchange("Now the changelog", answer="Written.")
    return log, child


@pytest.fixture
def library(app):
    log, child = busy_log()
    blog = DshLog("blog", cwd="/home/dev/blog", at=START + DAY).exchange("Add a feed")
    failed = DshLog("broken", at=START + 2 * DAY).turn("Deploy").end("error", error={"message": "No balance"})
    app.ingest(log, child, blog, failed, blog.wait(1000).fork("fork").exchange("Try Atom"))
    return app


def closed(schema):
    """So that a field that the schema does not name fails too."""
    if isinstance(schema, dict):
        schema = {name: closed(value) for name, value in schema.items()}
        return {"additionalProperties": False, **schema} if "properties" in schema and "type" in schema else schema
    return schema


def test_every_json_route_answers_as_its_schema_says(library):
    document = library.json("/api/openapi.json")
    checked = []
    for path, methods in document["paths"].items():
        url = path.format(id="s1", line=1)
        response = library.client.get(url, {"q": "heron"} if path == "/api/search" else {})
        assert response.status_code == 200, url
        if declared := methods["get"]["responses"]["200"].get("content", {}).get("application/json"):
            schema = {**declared["schema"], "components": closed(document["components"])}
            Draft202012Validator(schema).validate(response.json())
            checked.append(path)
        assert "default" in methods["get"]["responses"]
    assert {"/api/sessions", "/api/sources", "/api/sessions/{id}", "/api/sessions/{id}/steps"} <= {*checked}


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({}, "broken fork blog s1"),
        ({"children": "true", "sort": "id"}, "blog broken fork helper s1"),
        ({"source": "codex"}, ""),
        ({"machine": "laptop"}, ""),
        ({"project": "blog"}, "fork blog"),
        ({"cwd": "DEV/SH"}, "broken s1"),
        ({"title": "round"}, "s1"),
        ({"q": "the rounding"}, "s1"),
        ({"model": "other"}, ""),
        ({"status": "failed"}, "broken"),
        ({"id": ["blog,helper", "s1"], "sort": "id"}, "blog helper s1"),
        ({"parent": "s1"}, "helper"),
        ({"relation": "fork"}, "fork"),
        ({"is_child": "true"}, "fork helper"),
        ({"is_child": "false"}, "broken blog s1"),
        ({"has_children": "true"}, "blog s1"),
        ({"has_children": "false"}, "broken fork"),
        ({"archived": "true"}, ""),
        ({"started_after": iso(START + 2 * DAY)}, "broken"),
        ({"started_before": iso(START)}, "s1"),
        ({"updated_after": iso(START + 2 * DAY)}, "broken"),
        ({"updated_before": iso(START + DAY)}, "s1"),
        ({"changed_before": iso(START)}, ""),
    ],
)
def test_sessions_are_filtered(library, params, expected):
    assert library.ids(**params) == expected.split()


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"provider": "AZURE"}, ["s1"]),
        ({"provider": "azure", "children": "true", "sort": "id"}, ["helper", "s1"]),
        ({"nickname": "wre"}, ["helper"]),
        ({"role": "explorer"}, ["helper"]),
        ({"role": "worker"}, []),
    ],
)
def test_sessions_are_filtered_by_provider_nickname_and_role(library, params, expected):
    Session.objects.filter(key__in=["s1", "helper"]).update(provider="azure-east")
    Session.objects.filter(key="helper").update(nickname="Wren", role="explorer")
    assert library.ids(**params) == expected


def test_a_log_in_the_agents_archive_is_archived(app):
    meta = {"timestamp": "2026-09-14T07:00:00Z", "type": "session_meta", "payload": {"id": "old", "cwd": "/shop"}}
    app.write(".codex/archived_sessions/rollout-2026-09-14T07-00-00-old.jsonl", [meta])
    app.ingest(DshLog().exchange("Hello"))
    assert (app.ids(archived="true"), app.ids(archived="false")) == (["old"], ["s1"])
    assert app.session("old")["archived"]


def test_every_sort_pages_through_all_sessions_both_ways(library):
    for name in session_queries.SORTS:
        rising = library.ids(sort=name, limit=1)
        assert sorted(rising) == ["blog", "broken", "fork", "s1"], name
        assert library.ids(sort=f"-{name}", limit=3) == rising[::-1], name


def test_the_total_counts_all_pages(library):
    assert [library.json("/api/sessions", limit=limit)["total"] for limit in (1, 100)] == [4, 4]


def test_a_cursor_stays_right_while_sessions_arrive(library):
    first = library.json("/api/sessions", limit=2)
    library.ingest(DshLog("newest", at=START + 9 * DAY).exchange("Hello"))
    rest = library.json("/api/sessions", cursor=first["next_cursor"])
    assert [item["id"] for item in first["items"] + rest["items"]] == ["broken", "fork", "blog", "s1"]
    assert library.ids(changed_after=rest["watermark"]) == ["newest"]


def test_projection_keeps_the_identity(library):
    assert library.items("/api/sessions", id="s1", fields="title") == [{"id": "s1", "title": "Fix rounding"}]
    assert library.items("/api/search", q="heron", fields="kind") == [{"session_id": "s1", "kind": "reply"}]
    assert library.of("s1", "events", fields="kind")[0].keys() == {"event", "kind"}


def test_polling_gives_what_grew_and_an_old_session_imported_late(app):
    log = DshLog().exchange("One")
    start = app.json("/api/sessions")["watermark"]
    app.ingest(log, DshLog("still").exchange("Two"))
    first = app.json("/api/sessions", changed_after=start)
    assert first["total"] == 2 and app.ids(changed_after=first["watermark"]) == []
    app.ingest(log.exchange("More"), DshLog("ancient", at=START - 900 * DAY).exchange("Old"))
    assert app.ids(changed_after=first["watermark"]) == ["s1", "ancient"]


def test_polling_hears_once_that_silence_ended_a_session(app, monkeypatch):
    app.ingest(DshLog(at=session_queries.now_ms() - 60_000).turn("Go").step(bash("sleep 9999", None)))
    first = app.json("/api/sessions")
    assert first["items"][0]["status"] == "running"
    later = time.time_ns() + 3600 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    second = app.json("/api/sessions", changed_after=first["watermark"])
    assert [item["status"] for item in second["items"]] == ["interrupted"]
    assert app.ids(changed_after=second["watermark"]) == []


def test_polling_hears_that_a_log_is_gone(app):
    log = DshLog().exchange("One")
    app.ingest(log)
    mark = app.json("/api/sessions")["watermark"]
    log.path(app.home).unlink()
    app.ingest()
    assert app.ids(changed_after=mark) == ["s1"]


def test_a_session_tells_its_facts_and_links(library):
    session = library.session()
    assert (session["status"], session["preview"], session["final_text"]) == (
        "completed",
        "Fix the rounding",
        "Written.",
    )
    assert (session["counts"]["turns"], session["counts"]["failed_tool_calls"]) == (2, 2)
    assert library.json(session["links"]["detail"]) == session
    assert "Fix rounding" in library.page(session["links"]["page"])


def test_an_id_may_be_a_prefix_or_hold_a_slash(library):
    Session.objects.filter(key="fork").update(key="a/b c")
    assert library.session("br")["id"] == "broken"
    assert library.session("a/b c")["id"] == "a/b c"
    assert len(library.items(f"/api/sessions/{quote('a/b c', safe='')}/turns")) == 1
    assert {match["id"] for match in library.json("/api/sessions/b", 409)["matches"]} == {"blog", "broken"}


def test_tools_and_approvals(library):
    calls = library.of("s1", "tools", limit=2)
    assert [call["failed"] for call in calls] == [False, True, False, True, False]
    assert (calls[1]["arguments"], calls[1]["exit_code"]) == ({"command": "pytest -q"}, 1)
    [approval] = library.of("s1", "approvals")
    assert (approval["outcome"], approval["call_event"]) == ("denied", calls[3]["event"])


def test_events_are_filtered(library):
    def kinds(**params):
        return [event["kind"] for event in library.of("s1", "events", limit=3, **params)]

    assert kinds(type="approval/asked,reasoning") == ["reasoning", "approval"]
    assert kinds(kind=["prompt", "todos"]) == ["prompt", "todos", "prompt"]
    assert kinds(group="approval") == ["approval", "decision"]
    assert kinds(q="heron") == ["reply"] and kinds(q="heron", kind="prompt") == []
    assert kinds(**{"from": iso(START + DAY)}) == []
    assert "step" in kinds(important="false") and "step" not in kinds(important="true")
    assert len(kinds(important="false") + kinds(important="true")) == len(kinds())


def test_an_event_comes_with_its_line(library):
    for event in library.of("s1", "events", raw="true", kind=["prompt", "call"]):
        assert event["record"] == library.json(f"/api/sessions/s1/events/{event['line']}")["record"]
        assert event["record"]["type"] == event["type"]


def test_events_are_followed_until_the_log_is_rewritten(app):
    log = DshLog().exchange("One")
    app.ingest(log)
    first = app.json("/api/sessions/s1/events")
    place = {"after": first["items"][-1]["event"], "snapshot": first["snapshot"]}
    app.ingest(log.exchange("Two"))
    assert [event["text"] for event in app.of("s1", "events", kind="prompt", **place)] == ["Two"]
    app.ingest(DshLog().exchange("Other"))
    assert "rewritten" in app.json("/api/sessions/s1/events", 409, **place)["error"]


def test_the_conversation_holds_its_subagents(library):
    messages = library.of("s1", "conversation", limit=2)
    texts = ["Fix the rounding", "Looking.", "", "Fixed the heron.", "Now the changelog", "Written."]
    assert [message["text"] for message in messages] == texts
    [helper] = messages[2]["subagents"]
    assert [message["text"] for message in helper["items"]] == ["Review", "It is fine."]
    assert library.of("s1", "conversation", depth=0)[2]["subagents"][0]["items"] is None
    assert {"reasoning", "approval"} < {item["kind"] for item in library.of("s1", "conversation", actions="true")}


def test_turns_and_steps(library):
    assert [(turn["number"], turn["steps"]) for turn in library.of("s1", "turns", limit=1)] == [(1, 5), (2, 1)]
    assert library.of("broken", "turns")[0]["status"] == "failed"
    steps = library.of("s1", "steps", limit=2)
    assert [len(step["calls"]) for step in steps] == [1, 2, 1, 1, 0, 0]
    assert steps[2]["calls"][0]["approvals"][0]["outcome"] == "denied"
    assert steps[3]["calls"][0]["subagent_ids"] == ["helper"]
    assert sum(step["usage"]["output"] for step in steps) == library.session()["usage"]["output"]


def test_prompts_and_search(library):
    def prompts(**params):
        return [prompt["text"] for prompt in library.items("/api/prompts", limit=1, **params)]

    assert prompts(session="s1") == ["Fix the rounding", "Now the changelog"]
    assert prompts(project="blog") == ["Try Atom", "Add a feed"]
    assert prompts(q="round") == ["Fix the rounding"]
    assert library.search("fine", limit=1) == [("helper", "reply"), ("s1", "result")]
    assert library.search("fine", kind="reply") == [("helper", "reply")]
    assert library.search("fine", project="blog") == library.search("fine", machine="laptop") == []


def test_sources_tell_what_was_not_read_and_why(app):
    DshLog().exchange("Hello").save(app.home)
    empty = app.write(".dsh/sessions/shop/empty/session.jsonl", "")
    DshLog("far").exchange("Hello").save(app.folder / "synced")
    app.ingest()
    app.run("ingest", app.folder / "synced", "--machine", "laptop")
    own, synced = app.items("/api/sources", limit=1)
    assert (own["source"], own["seen"], own["read"], own["skipped"], own["failed"]) == ("dsh", 2, 1, 1, 0)
    assert own["files"] == [{"path": str(empty), "state": "skipped", "reason": "It is empty."}]
    assert (synced["machine"], synced["given"]) == ("laptop", True)
    assert app.json("/api/sources")["machines"] == [{"name": None, "sessions": 1}, {"name": "laptop", "sessions": 1}]


def test_every_error_is_json_that_names_its_cause(library):
    for url, status, cause in [
        ("sessions?limit=501", 400, "limit"),
        ("sessions?status=fine", 400, "status"),
        ("sessions?changed_after=yesterday", 400, "changed_after"),
        ("sessions?sort=colour", 400, "sort"),
        ("sessions?fields=colour", 400, "colour"),
        ("sessions?cursor=%E2%9C%93", 400, "cursor"),
        ("sessions?id=" + "a," * 501, 400, "500"),
        ("sessions?" + "a=1&" * 1001, 400, "Bad Request"),
        ("search?q=a&kind=colour", 400, "kind: "),
        ("search?q=" + "a" * 501, 400, "500"),
        ("sources?cursor=1", 400, "cursor"),
        ("sessions/s1/events?after=" + "9" * 30, 400, "after"),
        ("sessions/s1/events/" + "9" * 30, 404, "line"),
        ("sessions/nobody", 404, "nobody"),
        ("sessions/%00/tools", 404, "No session"),
        ("nothing", 404, "no such"),
        ("", 404, "no such"),
    ]:
        response = library.client.get(f"/api/{url}")
        assert response.status_code == status and cause in response.json()["error"], url[:60]


def test_a_wrong_method_is_a_json_error_too(app):
    response = app.client.post("/api/sessions")
    assert (response.status_code, response["Allow"]) == (405, "GET")
    assert response.json() == {"error": "POST is not allowed here. Use GET."}
