"""Qwen Code's sessions, turns, tokens, subagents and forks."""

import json

import pytest

from sessions_app.models import Session, Step
from tests.agents.promises import (
    assert_grows_like_a_whole_import,
    assert_reindexes_from_the_archive,
    imported,
    pull_into_new_store,
    tokens,
    turn_statuses,
    undone_prompts,
)
from tests.agents.qwen_logs import CHILD, FORK, KEY, REFUSAL, USAGE, Chat, Subagent, everything, shell, tool


def delegation():
    """Return a session that starts a subagent in the background, and has the telemetry of both."""
    display = {"type": "task_execution", "subagentName": "explore", "status": "background"}
    call = tool("agent", {"description": "Look around"}, resultDisplay=display)
    log = Chat().user("go").step(call, keys=["call_abcdef"]).step(say="Started.")
    log.response(prompt_id=f"{KEY}#{CHILD}#0", model="small", subagent_id=CHILD)
    log.notify(f"<task-id>{CHILD}</task-id><result>a &lt; b</result>")
    log.telemetry("api_error", prompt_id=f"{KEY}#{CHILD}#1", error_message="500")
    return log.telemetry("api_error", subagent_id=CHILD, error_message="503").step(say="It is done.")


def test_the_branch_the_title_and_the_resume_command(app):
    session = imported(app, everything())
    assert (session["branch"], session["title"]) == ("main", "Cart")
    assert session["resume_command"] == f"cd /srv/shop && qwen --resume {KEY}"
    assert app.texts(KEY, "unknown") == []


@pytest.mark.parametrize("variable", ["QWEN_HOME", "QWEN_RUNTIME_DIR"])
def test_a_log_is_found_where_a_variable_puts_it(app, monkeypatch, variable):
    monkeypatch.setenv(variable, "~/moved")
    Chat().exchange("go").save(app, "moved")
    app.ingest()
    assert app.ids() == [KEY]


@pytest.mark.parametrize(("value", "folder"), [("~/moved", "moved"), ("${PLACE}/moved", "moved"), ("out", ".qwen")])
def test_a_log_is_found_where_the_settings_put_it(app, monkeypatch, value, folder):
    monkeypatch.setenv("PLACE", str(app.home))
    comment = '// "runtimeOutputDir": "/old"'
    app.write(".qwen/settings.json", f'{{{comment}\n"url": "http://a", "advanced": {{"runtimeOutputDir": "{value}"}}}}')
    Chat().exchange("go").save(app, folder)
    app.ingest()
    assert app.ids() == [KEY]


def test_an_archived_session_stays_one_session_and_cannot_be_resumed(app):
    log = Chat().exchange("go")
    imported(app, log)
    log.save(app).unlink()
    log.save(app, folder="chats/archive")
    app.ingest()
    assert (Session.objects.count(), app.session(KEY)["resume_command"]) == (1, None)


def test_files_without_a_conversation_are_no_sessions(app):
    path = Chat().system("slash_command", rawCommand="/help").save(app)
    path.with_suffix(".runtime.json").write_text(json.dumps({"session_id": KEY}))
    app.ingest()
    assert app.ids() == []


def test_a_log_that_is_copied_elsewhere_is_not_taken_for_a_similar_agents(app):
    main = Chat()
    for _ in range(15):
        main.system("slash_command", rawCommand="/help")
    app.write(f"copies/{FORK}.jsonl", main.exchange("go").lines)
    app.write("copies/agent-a.jsonl", Subagent().system("agent_bootstrap", history=[]).exchange("look").lines)
    app.run("ingest", app.home / "copies")
    assert set(Session.objects.values_list("source", "key", "parent_key")) == {("qwen", KEY, ""), ("qwen", CHILD, KEY)}


def test_a_prompt_is_only_what_was_typed(app):
    log = Chat().user("@a.py explain", "\n--- Content from referenced files ---", "secret_sauce = 1").step(shell("ls"))
    log.user("[while working] shorter", subtype="mid_turn_user_message", systemPayload={"displayText": "shorter"})
    log.step(say="Done.").system("slash_command", rawCommand="/stats").user("Go on.", subtype="goal_runtime")
    imported(app, log.step(say="Done.").user("again", "<qwen:user-prompt-submit-context>x").step(say="Done."))
    assert (app.prompts(KEY), turn_statuses()) == (["@a.py explain", "shorter", "again"], ["completed"] * 3)
    assert (app.search("secret_sauce"), app.texts(KEY, "command")[1]) == ([(KEY, "command")], "/stats")


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        (USAGE, [40, 60, None, 10]),
        (USAGE | {"totalTokenCount": 114}, [40, 60, None, 14]),
        (USAGE | {"totalTokenCount": 0}, [40, 60, None, 10]),
        ({"totalTokenCount": 110}, [110, None, None, None]),
    ],
    ids=["thoughts inside the answer", "thoughts beside it", "no total", "only a total"],
)
def test_tokens_count_once(app, usage, expected):
    assert tokens(imported(app, Chat().user("go").step(say="Done.", usage=usage))) == expected


def test_a_call_is_priced_by_its_model(app):
    session = imported(app, Chat().user("go").step(say="Done.", model="gpt-4o"))
    assert session["cost_usd"] == pytest.approx((40 * 2.5 + 60 * 1.25 + 10 * 10) / 1e6)


@pytest.mark.parametrize("prompt_id", ["compress-1", f"{KEY}########0"])
def test_a_compaction_adds_its_tokens_once_and_no_step(app, prompt_id):
    log = Chat().exchange("go").response(prompt_id=prompt_id)
    session = imported(app, log.system("chat_compression", compressedHistory=[{"parts": [{"text": "So far."}]}]))
    assert (tokens(session), session["counts"]["steps"]) == ([80, 120, None, 20], 1)
    assert app.texts(KEY, "compaction") == ["So far."]


def test_the_first_token_is_timed_by_telemetry(app):
    imported(app, Chat().exchange("go"))
    step = Step.objects.get()
    assert (step.first_token_at - step.started_at, step.replied_at - step.started_at) == (200, 1900)


def test_each_way_for_a_turn_to_end(app):
    log = Chat().user("cancelled reply").assistant({"text": "Half a"})
    log.user("refused").step(shell("ls"), tool("edit", {}, error=REFUSAL, status="cancelled"))
    log.user("rejected request").telemetry("api_error", error_message="400 Bad")
    log.user("crash").step(shell("ls"))
    log.user("retried").telemetry("api_error", error_message="503 Busy").step(say="Done.")
    log.user("server").system("turn_result", state="cancelled")
    log.user("no usage").step(say="Done.", usage=None).user("running")
    assert imported(app, log)["counts"]["steps"] == 5
    assert turn_statuses() == [
        "aborted",
        "aborted",
        "failed",
        "interrupted",
        "completed",
        "aborted",
        "completed",
        "running",
    ]
    assert (app.texts(KEY, "error"), app.texts(KEY, "retry")) == (["400 Bad"], ["503 Busy"])


@pytest.mark.parametrize(("prompt", "undone"), [("one", [True, True, False]), ("two", [False, True, False])])
def test_rewound_turns_are_undone_and_still_count(app, prompt, undone):
    session = imported(app, Chat().exchange("one").exchange("two").rewind(prompt).exchange("three"))
    assert ([is_undone for _, is_undone in undone_prompts(KEY)], session["usage"]["output"]) == (undone, 30)


def test_a_subagent_is_a_session_of_its_own_and_counts_once(app):
    child = Subagent().user("look").step(shell("ls"), shell("make", "no", 2), say="First:").step(say="Seen.")
    child.save(app, description="Look around", persistedCliFlags={"model": "tiny", "baseUrl": "http://a:hunter2@b"})
    parent, child = imported(app, delegation()), app.session(CHILD)
    assert (parent["usage"]["output"], child["usage"]["output"], child["counts"]["steps"]) == (30, 20, 2)
    assert (child["parent_id"], child["model"], child["status"]) == (KEY, "tiny", "completed")
    assert [call["exit_code"] for call in app.of(CHILD, "tools")] == [0, 2]
    assert (app.prompts(KEY), app.texts(KEY, "report"), app.texts(KEY, "retry")) == (["go"], ["a < b"], ["503"])
    stored = Session.objects.get(key=CHILD)
    assert stored.spawned_by.name == "agent"
    assert "hunter2" not in str(stored.log.facts)


def test_without_its_meta_file_a_subagent_has_the_model_from_the_parents_telemetry(app):
    Subagent().exchange("look").save(app)
    imported(app, delegation())
    assert app.session(CHILD)["model"] == "small"


def test_a_meta_file_that_comes_later_is_read(app):
    Subagent().exchange("look").save(app)
    inner = Subagent("explore-call_inner").exchange("deeper")
    path = inner.save(app)
    app.ingest()
    path.with_suffix(".meta.json").write_text(json.dumps({"parentAgentId": CHILD}))
    app.ingest()
    assert app.session(inner.agent_id)["parent_id"] == CHILD


def test_subagents_of_two_sessions_stay_apart_if_the_provider_counts_its_calls(app):
    for session in (KEY, FORK):
        Subagent("explore-call_0", session).exchange("look").save(app)
    app.ingest()
    assert {session.key for session in Session.objects.all()} == {f"{KEY}_explore-call_0", f"{FORK}_explore-call_0"}


@pytest.mark.parametrize("names_parent", [True, False])
def test_a_fork_counts_only_its_own_tokens(app, names_parent):
    parent = everything()
    fork = parent.fork(names_parent=names_parent)
    fork.now += 1000
    fork.exchange("another way").save(app)
    parent.exchange("go on").save(app)
    app.ingest()
    session = app.session(FORK)
    assert (session["parent_id"], tokens(session), app.prompts(FORK)) == (KEY, [40, 60, None, 10], ["another way"])
    assert (session["title"], app.session(KEY)["usage"]["output"]) == ("Cart", 70)


def test_a_fork_without_a_line_of_its_own_counts_nothing(app):
    session = imported(app, everything().fork())
    assert (session["status"], session["counts"]["steps"], session["usage"]["output"] or 0) == ("empty", 0, 0)


@pytest.mark.parametrize(
    "log",
    [
        everything,
        delegation,
        lambda: everything().fork().exchange("mine"),
        lambda: Subagent().exchange("a", shell("b")),
    ],
    ids=["everything", "delegation", "fork", "subagent"],
)
def test_a_growing_log_and_a_reindex_equal_a_whole_import(app, log):
    assert_grows_like_a_whole_import(app, log().save(app))
    assert_reindexes_from_the_archive(app)


def test_a_pull_brings_a_subagent_with_its_facts(app):
    Subagent().exchange("look").save(app, model="tiny")
    imported(app, delegation())
    pull_into_new_store(app)
    assert (app.session(CHILD)["model"], app.session(CHILD)["parent_id"]) == ("tiny", KEY)
