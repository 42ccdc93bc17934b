"""Kimi Code CLI's sessions, turns, tokens, subagents and forks."""

import json

import pytest

from sessions_app.models import Session, Step, Usage
from tests.agents.kimi_logs import CHILD, FORK, KEY, START, USAGE, Wire, bash, everything, subagent, text
from tests.agents.promises import (
    assert_grows_like_a_whole_import,
    assert_reindexes_from_the_archive,
    imported,
    pull_into_new_store,
    tokens,
    turn_statuses,
    undone_prompts,
)

ONE_CALL = [10, 60, 30, 5]


def converted(protocol="1.0", **custom):
    """Return a session as `kimi migrate` and `kimi import-sessions` write it."""
    log = Wire(custom=custom)
    function = {"name": "Bash", "arguments": '{"command": "make"}'}
    call = {"id": "c", "function": function} if protocol == "1.0" else {"id": "c", **function}
    messages = [
        {"role": "user", "content": text("old task")},
        {"role": "assistant", "content": [], "toolCalls": [call]},
        {"role": "tool", "toolCallId": "c", "content": text("Command failed with exit code: 2.")},
        {"role": "assistant", "content": text("It fails.")},
    ]
    log.lines = [
        {"type": "metadata", "protocol_version": protocol, "created_at": START},
        {"type": "turn.prompt", "input": text("old task"), "origin": {"kind": "user"}, "time": START},
        *({"type": "context.append_message", "message": message} for message in messages),
        {"type": "turn.ended", "reason": "completed", "time": START},
    ]
    return log


def test_a_session_has_its_facts_from_its_folder(app):
    session = imported(app, everything())
    assert (session["cwd"], session["resume_command"]) == ("/srv/shop", f"cd /srv/shop && kimi --session {KEY}")
    assert (app.texts(KEY, "unknown"), app.search("terse")) == ([], [])


def test_a_log_is_found_where_the_variable_puts_it(app, monkeypatch):
    monkeypatch.setenv("KIMI_CODE_HOME", "~/moved")
    Wire().exchange("go").save(app, "moved")
    app.ingest()
    assert app.ids() == [KEY]


def test_a_rename_changes_only_the_state_file(app):
    log = Wire().exchange("go")
    assert imported(app, log)["title"] != "first prompt"
    app.write(f"{log.folder()}/state.json", json.dumps(log.state | {"title": "Mine", "titleKind": "custom"}))
    app.ingest()
    assert app.session(KEY)["title"] == "Mine"


def test_without_the_state_file_the_folder_and_the_lines_tell(app):
    log = Wire().exchange("go")
    log.state = {}
    assert imported(app, log)["cwd"] == "/srv/shop"


def test_only_chosen_fields_of_the_folder_reach_the_store(app):
    app.write(".kimi-code/config.toml", 'api_key = "hunter2"')
    imported(app, Wire(custom={"token": "hunter2"}).exchange("go"))
    assert "hunter2" not in f"{Session.objects.get().log.facts} {app.kept_text(KEY)}"


def test_a_copy_outside_its_folder_is_read_and_counts_once(app):
    stray = app.write("copies/chat.jsonl", everything().lines)
    app.run("ingest", stray)
    (session,) = app.items("/api/sessions")
    assert (session["source"], session["usage"]["output"], session["resume_command"]) == ("kimi", 30, None)
    imported(app, everything())
    outputs = {
        session["id"]: session["usage"]["output"] or 0 for session in app.items("/api/sessions", children="true")
    }
    assert outputs == {KEY: 30, f"session_{START}": 0}


def test_a_log_without_a_turn_or_of_the_python_program_is_no_session(app):
    Wire().save(app)
    old_lines = [{"type": "metadata", "protocol_version": "1.3"}, {"timestamp": 1, "message": {"type": "TurnBegin"}}]
    app.write(".kimi-code/sessions/a/b/wire.jsonl", old_lines)
    app.ingest()
    assert app.ids() == []


def test_a_prompt_is_only_what_was_typed_and_counts_once(app):
    log = Wire().user("one").add("prompt.steered", content=text("two")).step(say="A.").end().user("two")
    log.add("turn.steer", input=text("three"), origin={"kind": "user"}, promptIds=["p"]).message("three", kind="user")
    log.message("<system-reminder>\nThe date changed.\n</system-reminder>", kind="injection").end().user(
        "three", "p"
    ).end()
    log.message("<bash-input>\na &amp;&amp; b\n</bash-input>", kind="shell_command", phase="input")
    log.exchange("Check the queue.", kind="cron_job")
    log.exchange("A long skill.", kind="skill_activation", trigger="user-slash", skillName="review", skillArgs="all")
    origin = {"kind": "user", "skillActivations": [{}]}
    imported(app, log.add("turn.prompt", input=text("Another skill.") + text("four"), origin=origin))
    assert (app.prompts(KEY), app.texts(KEY, "command")) == (
        ["one", "two", "three", "four"],
        ["!a && b", "/review all"],
    )
    assert app.texts(KEY, "context")[1:] == ["The date changed.", "Check the queue.", "A long skill.", "Another skill."]


def test_tokens_count_once_under_the_models_real_name(app):
    session = imported(app, everything())
    assert (tokens(session), session["counts"]["steps"]) == ([count * 6 for count in ONE_CALL], 5)
    assert set(Usage.objects.values_list("model", "purpose")) == {("big", "reply"), ("big", "compaction")}
    assert (session["model"], app.texts(KEY, "compaction")) == ("big", ["So far."])


@pytest.mark.parametrize(
    ("alias", "usd"), [("relay/nick", (10 * 3 + 60 * 0.3 + 30 * 3.75 + 5 * 15) / 1e6), ("x", None)]
)
def test_a_call_is_priced_by_the_real_name(app, alias, usd):
    model = "claude-sonnet-4-5" if usd else "unheard-of"
    session = imported(app, Wire(alias=alias, model=model).exchange("go"))
    assert (session["cost_usd"], session["unpriced_models"]) == (
        (pytest.approx(usd, abs=1e-6), []) if usd else (None, [model])
    )


def test_a_step_that_has_not_ended_has_its_tokens(app):
    assert tokens(imported(app, Wire().user("go").request().say("So"))) == ONE_CALL


def test_the_first_token_is_timed_from_the_request(app):
    imported(app, Wire().exchange("go"))
    step = Step.objects.get()
    assert (step.first_token_at - step.started_at, step.replied_at - step.started_at) == (200, 1000)


def test_each_way_for_a_turn_to_end(app):
    log = Wire().user("cancelled").loop("step.begin").add("turn.cancel").say("Half a")
    log.loop("step.end", usage=USAGE | {"source": "estimated"}).end("cancelled")
    log.user("rejected").loop("step.begin").loop("step.end", finishReason="error").end(
        "failed", error={"message": "400"}
    )
    session = imported(app, log.user("crash").request().say("So").exchange("fine").user("running"))
    assert turn_statuses() == ["aborted", "failed", "interrupted", "completed", "running"]
    assert (session["counts"]["steps"], session["usage"]["output"], app.texts(KEY, "error")) == (3, 10, ["400"])


@pytest.mark.parametrize(
    ("undo", "undone"),
    [
        (lambda log: log.undo(1, 2), [False, False, True, False]),
        (lambda log: log.undo(2, 1), [False, True, True, False]),
        (lambda log: log.add("context.undo", count=1).add("context.undo", count=1), [False, True, True, False]),
    ],
    ids=["one turn", "two turns", "an older log"],
)
def test_undone_turns_are_marked_and_still_count(app, undo, undone):
    log = Wire().exchange("one").exchange("two").exchange("three").exchange("Tick.", kind="cron_job")
    session = imported(app, undo(log).exchange("four"))
    assert ([is_undone for _, is_undone in undone_prompts(KEY)], session["usage"]["output"]) == (undone, 25)


def test_a_subagent_is_a_session_of_its_own_and_counts_once(app):
    subagent().save(app)
    parent, child = imported(app, Wire().delegate("agent-0")), app.session(CHILD)
    assert (parent["usage"]["output"], child["usage"]["output"], child["parent_id"]) == (5, 10, KEY)
    assert (app.prompts(CHILD), child["branch"], child["title"]) == (["look around"], "topic", "Task of agent-0")


def test_all_subagents_of_a_swarm_are_tied_to_its_call_and_a_nested_one_to_its_own_parent(app):
    for agent in ("agent-0", "agent-1", "agent-2"):
        subagent(agent).save(app)
    imported(
        app, Wire(agents={"agent-2": {"parentAgentId": "agent-0"}}).delegate("agent-0", "agent-1", name="AgentSwarm")
    )
    children = Session.objects.exclude(parent=None).order_by("key").values_list("parent_key", "spawned_by__name")
    assert list(children) == [(KEY, "AgentSwarm"), (KEY, "AgentSwarm"), (CHILD, None)]


@pytest.mark.parametrize("has_state", [True, False])
def test_a_fork_counts_only_its_own_tokens_and_no_copied_subagent(app, has_state):
    parent, child = everything().delegate("agent-0"), subagent()
    fork = parent.fork().exchange("another way")
    second = fork.fork("session_second").exchange("a third way")
    parent.now += 100_000
    for log in (parent.exchange("go on"), child, child.fork(), fork, second):
        log.state = log.state if has_state else {}
        log.save(app)
    app.ingest()
    sessions = {
        item["id"]: (item["parent_id"], item["usage"]["output"]) for item in app.items("/api/sessions", children="true")
    }
    assert sessions == {KEY: (None, 40), CHILD: (KEY, 10), FORK: (KEY, 5), "session_second": (FORK, 5)}
    assert app.prompts(FORK) == ["another way"]


def test_a_copied_subagent_that_the_fork_resumes_counts_its_new_turn(app):
    subagent().fork().exchange("once more", kind="system_trigger", name="subagent").save(app)
    imported(app, Wire().delegate("agent-0").fork())
    child = app.session(f"{FORK}_agent-0")
    assert (child["parent_id"], tokens(child)) == (FORK, ONE_CALL)


def test_a_migrated_session_is_read_and_stays_one_when_its_protocol_is_raised(app):
    imported(app, converted(imported_from_kimi_cli=True))
    session = imported(app, converted("1.5", imported_from_kimi_cli=True).exchange("go on"))
    assert (Session.objects.count(), app.prompts(KEY), session["notices"]) == (1, ["old task", "go on"], [])
    assert [(call["name"], call["exit_code"]) for call in app.of(KEY, "tools")] == [("Bash", 2)]


def test_what_was_imported_from_another_agent_is_inherited(app):
    log = converted(imported_from="codex")
    assert imported(app, log)["counts"]["steps"] == 0
    assert (imported(app, log.exchange("go on"))["counts"]["steps"], app.prompts(KEY)) == (1, ["go on"])


@pytest.mark.parametrize(
    "log",
    [everything, subagent, converted, lambda: Wire().exchange("a", bash("b")).fork().exchange("mine")],
    ids=["everything", "subagent", "converted", "fork"],
)
def test_a_growing_log_and_a_reindex_equal_a_whole_import(app, log):
    assert_grows_like_a_whole_import(app, log().save(app))
    assert_reindexes_from_the_archive(app)


def test_a_pull_brings_the_facts_of_the_folder(app):
    subagent().save(app)
    imported(app, Wire(title="Mine", titleKind="custom").delegate("agent-0"))
    pull_into_new_store(app)
    assert (app.session(KEY)["title"], app.session(CHILD)["parent_id"]) == ("Mine", KEY)
