import hashlib
import json
import zipfile

import pytest

from sessions_app.demo.builder import Call, DshLog, bash, edit, plan, read
from sessions_app.models import Session
from sessions_app.queries.raw import side_file

USAGE = {"inputTokens": 10, "cacheReadTokens": 100, "outputTokens": 50, "reasoningTokens": 20}
every_format = pytest.mark.parametrize("version", [0, 1, 2, 3, 4])


def statuses(app, key="s1"):
    return [(call["status"], call["exit_code"], call["failed"]) for call in app.of(key, "tools")]


@every_format
@pytest.mark.parametrize("compressed", [True, False])
def test_every_format_gives_the_same_session(app, version, compressed):
    log = DshLog(version=version).turn("Fix the cart").title("Cart")
    log.step(read("cart.py", "x = 1"), plan(("Fix", "pending")), think="Look first.", usage=USAGE)
    log.step(say="Fixed.", usage=USAGE).end().save(app.home, compressed=compressed)
    app.ingest()
    session = app.session()
    assert (session["title"], session["status"], session["final_text"]) == ("Cart", "completed", "Fixed.")
    assert session["usage"] == {"input": 20, "cache_read": 200, "cache_write": None, "output": 100, "reasoning": 40}
    assert [session["counts"][name] for name in ("turns", "steps", "tool_calls", "todo_snapshots")] == [1, 2, 2, 1]
    assert (session["model"], session["notices"]) == ("deepseek-v4-flash", [])
    assert app.texts("s1", "reasoning") == ["Look first."]
    assert app.of("s1", "tools")[0]["output"] == "x = 1"


@every_format
def test_only_the_last_line_of_a_shell_tells_its_exit_code(app, version):
    calls = [
        bash("false", "no", 2),
        bash("cat log", "[exit code: 1]\nmore"),
        read("log", "[exit code: 1]"),
        bash("sleep 9", "[killed by signal: SIGTERM]"),
        bash("true", "[Command finished with exit code 0]"),
        bash("make", "[still running after 9ms; moved to background job j1]\nUse job_output."),
        edit("a.py", "x", "y", "Error: not found", error=True),
    ]
    app.ingest(DshLog(version=version).exchange("go", *calls))
    assert statuses(app) == [
        ("nonzero", 2, True),
        ("ok", 0, False),
        ("ok", None, False),
        ("error", None, True),
        ("ok", 0, False),
        ("ok", None, False),
        ("error", None, True),
    ]


@pytest.fixture
def approved_calls(app):
    """Import one call for each outcome of an approval. Each answer takes a minute."""
    outcomes = ["allowed-once", "rejected", "cancelled", "unavailable", "postponed"]
    calls = [
        bash("rm x", approval=outcome, wait_ms=60_000, ms=2000, error=outcome == "unavailable") for outcome in outcomes
    ]
    app.ingest(DshLog().exchange("go", *calls).turn("more").step(bash("rm y", approval="pending")))


def test_each_approval_has_its_outcome_and_its_wait(app, approved_calls):
    approvals = app.of("s1", "approvals")
    assert [a["outcome"] for a in approvals] == ["allowed", "denied", "cancelled", "denied", "unknown", "pending"]
    assert [a["wait_ms"] for a in approvals] == [60_001] * 5 + [None]


def test_a_call_that_fails_after_a_denial_is_rejected(app, approved_calls):
    assert [status for status, _, _ in statuses(app)] == ["ok", "rejected", "error", "rejected", "ok", "no_result"]


def test_the_wait_for_approval_is_not_tool_time(app, approved_calls):
    assert app.of("s1", "tools")[0]["duration_ms"] == pytest.approx(2000, abs=5)
    spent = app.session()["time_ms"]
    assert (spent["approval"], spent["tools"]) == (300_005, pytest.approx(10_000, abs=30))


def test_parallel_calls_count_once_and_idle_time_is_apart(app):
    log = DshLog().turn("go").step(bash("a", ms=10_000), bash("b", ms=10_000)).end()
    app.ingest(log.wait(3_600_000).exchange("again"))
    spent = app.session()["time_ms"]
    assert (spent["tools"], spent["idle"]) == (pytest.approx(10_000, abs=5), 3_600_001)
    assert 0 <= spent["other"] < 20


@every_format
def test_a_failed_attempt_is_billed_and_is_no_step(app, version):
    log = DshLog(version=version).turn("go").retry("Slow down", 30_000, said="I was say", usage={"outputTokens": 7})
    app.ingest(log.step(say="Done.", usage=USAGE).end())
    session = app.session()
    assert (session["counts"]["steps"], session["usage"]["output"], session["time_ms"]["retry"]) == (1, 57, 30_000)
    assert (app.texts("s1", "draft"), app.texts("s1", "retry")) == (["I was say"], ["Slow down (HTTP 429)"])


@pytest.mark.parametrize(
    ("kind", "status"),
    [("error", "failed"), ("aborted", "aborted"), ("interrupted", "interrupted"), ("max-tokens", "completed")],
)
def test_the_reason_for_a_turns_end_gives_its_status(app, kind, status):
    app.ingest(DshLog().turn("go").begin_step().end(kind))
    assert app.session()["status"] == status


def test_a_kill_while_streaming_keeps_the_streamed_text(app):
    log = DshLog(version=0).turn("go").step(think="Half a thought about herons", usage=USAGE)
    del log.records[-4:]
    app.ingest(log)
    assert app.search("herons") == [("s1", "reasoning")]
    assert (app.session()["status"], app.session()["usage"]["output"]) == ("interrupted", None)


def test_calls_that_never_started_still_count(app):
    log = DshLog().turn("go").step(bash("one", None), bash("two"), bash("three"))
    second = log.records[-2]["data"]["callId"]
    del log.records[-2:]
    log.seq -= 2
    app.ingest(log.result(second, "not started", error=True).end("interrupted"))
    assert [(call["command"], call["failed"]) for call in app.of("s1", "tools")] == [
        ("one", None),
        ("two", True),
        ("three", None),
    ]


def test_steering_is_a_prompt_and_injected_context_is_not(app):
    log = DshLog().message("<system-reminder>", "plugin:session-rescue").turn("first").step(read("a"))
    app.ingest(log.message("first").message("time", "time-context").step(say="ok").end())
    assert (app.prompts(), app.session()["counts"]["turns"], app.session()["title"]) == (["first", "first"], 1, "first")


def test_a_shortened_copy_does_not_replace_a_result(app):
    log = DshLog().turn("go").step(read("a", "the long original"), usage=USAGE)
    key = log.records[-2]["data"]["message"]["toolCallId"]
    log.result(key, "short", surfaceOp={"op": "replace", "startSeq": 5, "endSeq": 5})
    app.ingest(log.compact("x" * 30).end())
    assert [call["output"] for call in app.of("s1", "tools")] == ["the long original"]


def test_a_compaction_is_billed_and_is_no_prompt(app):
    app.ingest(DshLog().turn("go").step(read("a"), usage=USAGE).compact("x" * 30).end())
    assert (app.session()["counts"]["compactions"], app.session()["usage"]["output"]) == (1, 60)
    assert app.prompts() == ["go"]


def test_nested_calls_lie_inside_the_call_that_made_them(app):
    inner = {"rootCallId": "call_4_0", "subCallId": "n1", "name": "bash", "arguments": {"command": "wc -l"}}
    done = {**inner, "content": [{"type": "text", "text": "12\n[exit code: 3]"}]}
    during = [("tool/ptc-dispatch-start", inner), ("tool/ptc-dispatch", done)]
    app.ingest(DshLog().exchange("go", Call("run_code", {"code": "…"}, during=during)))
    [outer] = app.of("s1", "tools")
    assert [(call["command"], call["exit_code"]) for call in outer["nested"]] == [("wc -l", 3)]
    assert app.session()["counts"]["tool_calls"] == 1


@every_format
def test_a_fork_of_a_fork_owns_only_its_own_work(app, version):
    parent = DshLog(version=version).turn("root kestrel").title("Root").step(read("a"), usage=USAGE).end()
    fork = parent.fork("fork").turn("second").step(say="two", usage=USAGE).end()
    deeper = fork.fork("deeper").turn("third").step(say="three", usage={"outputTokens": 7}).end()
    app.ingest(deeper.event("session/end-seed"))
    assert app.search("kestrel") == [("deeper", "prompt")]
    app.ingest(parent, fork)
    session = app.session("deeper")
    assert (session["usage"]["output"], session["counts"]["tool_calls"], session["parent_id"]) == (7, 0, "fork")
    assert (session["title"], app.prompts("deeper")) == ("third", ["third"])
    assert app.search("kestrel") == [("s1", "prompt")]


def test_what_closes_a_fork_in_mid_turn_is_not_its_own(app):
    fork = DshLog().turn("go").step(bash("sleep 9", None)).fork("fork")
    app.ingest(fork.result("call_4_0", "forked", error=True).end("forked"))
    session = app.session("fork")
    assert (session["status"], session["counts"]["tool_calls"], session["counts"]["turns"]) == ("empty", 0, 0)


@pytest.mark.parametrize("child_first", [True, False])
def test_subagents_link_to_the_call_that_started_them(app, child_first):
    parent = DshLog(version=0).turn("go")
    children = []
    for name in ("a", "b"):
        parent.step(Call("subagent", {"description": "Audit", "prompt": "Check"}))
        children.append(parent.subagent(name, "Audit").exchange("Check").title("Check"))
    for logs in [children, [parent]] if child_first else [[parent], children]:
        app.ingest(*logs)
    assert (app.ids(), app.session("a")["title"]) == (["s1"], "Audit")
    starts = [Session.objects.get(key=name).spawned_by.event_number for name in ("a", "b")]
    assert starts == [call["event"] for call in app.of("s1", "tools")]


def test_an_unknown_event_is_kept_with_its_data(app):
    app.ingest(DshLog(version=5).exchange("go").event("demo/ping", {"a": 1}, sourceEventSeqs=[[2, 4]]))
    [unknown] = app.of("s1", "events", type="demo/ping")
    assert app.json(f"/api/sessions/s1/events/{unknown['line']}")["record"]["data"] == {"a": 1}
    assert unknown["kind"] == "unknown"


def test_a_newer_format_gives_one_notice(app):
    app.ingest(DshLog(version=5).exchange("go").event("demo/ping", {"a": 1}, sourceEventSeqs=[[2, 4]]))
    assert app.notices() == ["newer_format"]


def test_repeated_seqs_and_call_ids_are_marked_and_paired_in_order(app):
    log = DshLog().turn("go").step(bash("a", "first"), bash("b", "second")).end()
    log.records = json.loads(json.dumps(log.records).replace("call_4_1", "call_4_0"))
    log.records[-1]["seq"] -= 1
    app.ingest(log)
    assert [(call["command"], call["output"]) for call in app.of("s1", "tools")] == [("a", "first"), ("b", "second")]
    assert app.notices() == ["sequence"]


def test_the_events_of_development_builds_are_read(app):
    log = DshLog(version=0).turn().begin_step().event("steering/message", {"content": "hi", "source": {"kind": "user"}})
    log.event("assistant/message", {"content": [{"type": "text", "text": "ok"}], "provenance": {"model": "early"}})
    log.event("tool/call", {"callId": "c", "name": "read", "arguments": "{not json"})
    app.ingest(log.event("tool/result", {"callId": "c", "content": [{"type": "text", "text": "no"}], "isError": True}))
    assert (app.prompts(), app.session()["model"], statuses(app)) == (["hi"], "early", [("error", None, True)])
    assert app.of("s1", "tools")[0]["arguments"] == "{not json"


def test_the_highest_generation_wins_as_a_number(app):
    app.ingest(*(DshLog(version=version).exchange(f"format {version}") for version in (0, 4, 10)))
    assert (app.ids(), app.prompts()) == (["s1"], ["format 10"])


def test_the_decoded_layout_is_read(app):
    app.write("decoded-sessions/--D-app--/s1/session.json", b"".join(DshLog(version=0).exchange("go").lines()))
    assert app.run("ingest", app.home / "decoded-sessions").code == 0
    assert app.prompts() == ["go"]


def test_an_export_brings_subagents_and_images_and_no_duplicates(app):
    picture = b"\x89PNG\r\n\x1a\n made up"
    name = f"sha256:{hashlib.sha256(picture).hexdigest()}"
    log = (
        DshLog()
        .turn()
        .message([{"type": "image", "attachment": {"attachmentId": name}}, {"type": "text", "text": "see"}])
    )
    with zipfile.ZipFile(app.home / "renamed.bin", "w", zipfile.ZIP_DEFLATED) as export:
        export.writestr("session.v4.jsonl", b"".join(log.lines()))
        export.writestr("subagents/kid/session.v4.jsonl", b"".join(log.subagent("kid", "Kid").lines()))
        export.writestr(f"media/{name}.png", picture)
    assert app.run("ingest", app.home / "renamed.bin").code == 0
    app.ingest(log.step(say="later"))
    app.run("reindex")
    assert (sorted(app.ids(children=True)), app.notices()) == (["kid", "s1"], [])
    assert (app.session()["final_text"], side_file(Session.objects.get(key="s1"), name)) == ("later", picture)


def test_dsh_home_moves_the_usual_folder(app, monkeypatch):
    DshLog().exchange("go").save(app.home / "elsewhere")
    monkeypatch.setenv("DSH_HOME", str(app.home / "elsewhere/.dsh"))
    app.ingest()
    assert app.ids() == ["s1"]
