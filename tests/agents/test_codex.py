import base64
import json
import sqlite3
from contextlib import closing

import pytest
import pyzstd

from sessions_app import transcript
from sessions_app.agents.codex.source import Codex
from sessions_app.demo.builder import DshLog
from sessions_app.models import Session, Step, Turn, Usage
from tests.agents.promises import assert_grows_like_a_whole_import, assert_reindexes_from_the_archive
from tests.agents.rollouts import (
    BARE,
    EARLY,
    GENERATIONS,
    LEGACY,
    PAGINATED,
    PLAN,
    RECENTLY,
    USAGE,
    Rollout,
    eventful,
    load,
    recorded,
    records,
    shell,
    uuid7,
)

every_generation = pytest.mark.parametrize("generation", GENERATIONS)
marked_turns = pytest.mark.parametrize("generation", [LEGACY, PAGINATED])
CIPHERTEXT = "gAAAA" + "Qk" * 30


@pytest.fixture(autouse=True)
def no_overrides(monkeypatch):
    for name in ("CODEX_HOME", "CODEX_SQLITE_HOME"):
        monkeypatch.delenv(name, raising=False)


def turn_statuses():
    return list(Turn.objects.order_by("pk").values_list("status", flat=True))


def labelled(app, log, kind):
    return [(event["label"], event["text"]) for event in app.of(log.key, "events", type=kind)]


def undone_prompts(app, log):
    ranges = Session.objects.get(key=log.key).undone
    prompts = app.of(log.key, "events", type="prompt")
    return [prompt["text"] for prompt in prompts if any(first <= prompt["event"] <= last for first, last in ranges)]


def name_in_database(path, key, name):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS threads (id PRIMARY KEY, title, name)")
        db.execute("REPLACE INTO threads VALUES (?, 'a first prompt', ?)", (key, name))


def spawned_by(parent):
    return {"source": {"subagent": {"thread_spawn": {"parent_thread_id": parent.key}}}, "session_id": parent.key}


# Messages, turns and steps


@every_generation
def test_every_generation_gives_the_same_session(app, generation):
    log = Rollout(generation).turn("Fix it").step(PLAN, shell("make", "boom", 2), think="Look first.")
    session = load(app, log.step(say="Fixed.").end().exchange("Fix it"))
    assert (session["status"], session["final_text"], session["notices"]) == ("completed", "Did: Fix it", [])
    assert [session["counts"][name] for name in ("turns", "steps", "tool_calls", "todo_snapshots")] == [2, 3, 2, 1]
    assert app.prompts(log.key) == ["Fix it", "Fix it"]
    assert (app.texts(log.key, "reasoning"), app.texts(log.key, "unknown")) == (["Look first."], [])
    call = app.of(log.key, "tools")[1]
    assert (call["command"], call["output"], call["exit_code"]) == ("make", "boom", 2)
    if generation == BARE:
        assert (session["model"], session["usage"]["input"], session["time_ms"]["active"]) == (None, None, None)
    else:
        assert (session["model"], session["cwd"]) == ("gpt-test", "/shop")
        assert session["usage"] == {"input": 60, "cache_read": 240, "cache_write": None, "output": 30, "reasoning": 12}
        assert not Usage.objects.filter(step=None).exists()


@pytest.fixture(params=[LEGACY, PAGINATED])
def mixed_input(app, request):
    """Import a log in which two prompts stand among a command and injected context."""
    generation = request.param
    log = Rollout(generation).start().message("developer", "Be brief.")
    log.message("user", "# AGENTS.md instructions for /shop", "<environment_context>x</environment_context>")
    log.typed("<environment_context> is what?").step(shell("ls"))
    log.typed("# Context from my IDE setup:\n\ntabs\n\n## My request for Codex:\nHurry\n").step(say="Yes.").end()
    ran = "<user_shell_command>\n<command>\npwd\n</command>\n<result>\n/shop\n</result>\n</user_shell_command>"
    load(app, log.start().message("user", ran).end())
    return log


def test_only_a_user_event_makes_a_prompt(app, mixed_input):
    assert app.prompts(mixed_input.key) == ["<environment_context> is what?", "Hurry"]


def test_injected_context_is_labelled_by_its_kind(app, mixed_input):
    labels = [label for label, _ in labelled(app, mixed_input, "context")]
    assert labels == ["instructions", "AGENTS.md", "environment_context", "ide_context"]


def test_the_users_shell_command_is_shown_with_its_output(app, mixed_input):
    assert labelled(app, mixed_input, "command") == [("", "!pwd"), ("output", "/shop")]


def test_a_turn_of_only_a_shell_command_completes_without_a_step(app, mixed_input):
    session = app.session(mixed_input.key)
    assert (session["counts"]["steps"], turn_statuses()) == (2, ["completed", "completed"])


def test_bare_context_is_recognised_by_its_tag(app):
    log = Rollout(BARE).message("user", "<environment_context><cwd>/shop</cwd></environment_context>")
    assert load(app, log.exchange("<div> is broken"))["cwd"] == "/shop"
    assert app.prompts(log.key) == ["<div> is broken"]


def test_pictures_and_ciphertext_never_become_text(app):
    encoded = base64.b64encode(b"a small picture").decode()
    picture = {"type": "input_image", "image_url": f"data:image/png;base64,{encoded}"}
    log = Rollout().start().typed("See this", "<image name=[Image #1]>", picture, "</image>")
    log.item("reasoning", summary=[], encrypted_content=CIPHERTEXT).item("image_generation_call", result=encoded)
    log.step(("view_image", {"path": "a.png"}, [picture]), ("spawn_agent", {"message": CIPHERTEXT}, "{}"))
    load(app, log.item("agent_message", content=[{"type": "encrypted_content", "encrypted_content": CIPHERTEXT}]))
    assert app.prompts(log.key) == ["See this"]
    shown = json.dumps([app.of(log.key, "events"), app.of(log.key, "tools")])
    assert not [text for text in (encoded, "gAAAA", "<image") if text in shown]
    assert len(app.of(log.key, "events", type="reasoning")) == 1


@pytest.fixture(params=[LEGACY, PAGINATED])
def five_turns(app, request):
    """Import turns that complete, fail, are aborted, are killed and still run."""
    generation = request.param
    log = Rollout(generation).exchange("fine").turn("refused")
    log.end(**{"error": {"message": '{"error": {"message": "Bad request"}}'}} if generation == PAGINATED else {})
    log.turn("cut").item("reasoning", summary=[]).count().event("turn_aborted", turn_id=log.turn_id)
    log.turn("killed").call("c", "exec_command", {"cmd": "sleep 9"})
    log.now += 60_000
    load(app, log.turn("busy"))
    return log


def test_each_way_to_end_a_turn_gives_its_status(five_turns):
    assert turn_statuses() == ["completed", "failed", "aborted", "interrupted", "running"]


def test_unfinished_steps_count_but_add_no_tokens(app, five_turns):
    session = app.session(five_turns.key)
    assert (session["status"], session["counts"]["steps"], session["usage"]["output"]) == ("running", 3, 10)


def test_a_failed_turn_shows_the_services_message_where_it_is_logged(app, five_turns):
    assert app.texts(five_turns.key, "error") == (["Bad request"] if five_turns.generation == PAGINATED else [])


def test_a_killed_turn_ends_at_its_last_activity(app, five_turns):
    assert app.session(five_turns.key)["time_ms"]["active"] < 10_000


def test_a_killed_call_has_neither_failed_nor_succeeded(app, five_turns):
    assert app.of(five_turns.key, "tools")[0]["failed"] is None


def test_early_turns_end_without_a_marker(app):
    log = Rollout(EARLY).exchange("fine")
    log.now += 60_000
    log.turn("killed").step(shell("ls"), say="Looking.").turn("cut").add("turn_context", log.context)
    log.event("agent_reasoning", text="Hmm.").event("agent_message", message="Well").event("turn_aborted")
    session = load(app, log.turn("busy").step(shell("ls")))
    assert turn_statuses() == ["completed", "interrupted", "aborted", "running"]
    assert (app.texts(log.key, "reasoning"), app.texts(log.key, "draft")) == (["Hmm."], ["Well"])
    assert (session["counts"]["steps"], session["time_ms"]["active"] < 10_000) == (4, True)


def test_a_step_starts_when_the_model_is_asked(app):
    log = Rollout().turn("go")
    asked = log.now
    load(app, log.done("Reasoning").item("reasoning").done("AgentMessage").step(say="Hi.").end())
    step = Step.objects.get()
    times = step.started_at, step.first_token_at, step.text_at, step.replied_at
    assert ([time - asked for time in times], step.context_window) == ([0, 50, 250, 500], 9000)


def test_legacy_logs_time_only_a_turns_first_token(app):
    log = Rollout(LEGACY).turn("go").step(shell("ls")).step(say="Hi.")
    load(app, log.end(duration_ms=log.now + 100 - RECENTLY, time_to_first_token_ms=550))
    assert list(Step.objects.order_by("pk").values_list("first_token_at", flat=True)) == [RECENTLY + 550, None]


def test_early_tools_take_the_time_that_they_report(app):
    log = Rollout(EARLY).exchange("go", shell("ls"), PLAN)
    load(app, log)
    assert [call["duration_ms"] for call in app.of(log.key, "tools")] == [200, None]


def test_settings_are_shown_when_they_change(app):
    log = Rollout().exchange("a").exchange("b").turn("c", "gpt-next").step(say="x").end().turn("d", "gpt-unused")
    assert load(app, log)["model"] == "gpt-next"
    assert app.texts(log.key, "setting") == ["gpt-test", "gpt-next", "gpt-unused"]


def test_fields_of_the_wrong_type_cause_no_notice(app):
    log = Rollout().exchange("go").add("novel", {}).done("Novel").add("world_state", {})
    for line in list(log.lines[1:]):
        for odd in (None, 7, ["x"], {"x": []}):
            payload = line["payload"]
            log.add(line["type"], {name: value if name == "type" else odd for name, value in payload.items()})
    assert load(app, log)["notices"] == []
    assert [label for label, _ in labelled(app, log, "unknown")][:2] == ["novel", "item_completed/Novel"]


@pytest.mark.parametrize("heading", ["## My request for Codex:", "## My request:"])
def test_the_prompt_follows_the_attachments(app, heading):
    attachments = f"# Files mentioned by the user:\n\n## a.md: D:/a.md\n{heading} quoted"
    log = Rollout().exchange(f"{attachments}\n\n{heading}\n缩小图标\n")
    assert load(app, log)["title"] == "缩小图标"
    assert labelled(app, log, "context") == [("attachments", attachments)]


def test_a_request_heading_inside_a_sentence_is_typed():
    assert recorded(Rollout().exchange("Why ## My request: here?")).head.first_prompt == "Why ## My request: here?"


def test_ordinary_records_are_known():
    log = Rollout().turn("go").add("security_risk_score", {}).add("realtime_item", {})
    for name in ("collab_waiting_end", "view_image_tool_call", "thread_goal_updated", "dynamic_tool_call_response"):
        log.event(name)
    for name in ("Plan", "HookPrompt", "EnteredReviewMode", "ExitedReviewMode", "DynamicToolCall", "Extension"):
        log.done(name)
    assert [event.label for event in recorded(log).outbox.events if event.kind == "unknown"] == []


def test_a_thread_takes_its_own_latest_name():
    log = Rollout(LEGACY).exchange("go")
    for key, name in ((log.key, "First"), (log.key, "Second"), ("parent", "Copied")):
        log.event("thread_name_updated", thread_id=key, thread_name=name)
    assert recorded(log).head.title == "Second"


def test_the_index_outranks_a_name_in_the_log(app):
    log = Rollout(LEGACY).exchange("go").event("thread_name_updated", thread_name="Old")
    app.write(".codex/session_index.jsonl", [{"id": log.key, "thread_name": "New"}])
    assert load(app, log)["title"] == "New"


# Usage


def test_usage_follows_the_provider_and_the_service_tier():
    log = Rollout(model_provider="openai").exchange("a")
    for tier in ("priority", "default"):
        log.event("thread_settings_applied", thread_settings={"model_provider_id": "azure", "service_tier": tier})
        log.exchange("b")
    billed = [(usage.provider, usage.speed) for usage in records(log, transcript.Usage)]
    assert billed == [("openai", ""), ("azure", "priority"), ("azure", "")]


def test_usage_records_outrank_running_totals(app):
    log = Rollout().exchange("go").turn("crash").call("c", "exec", "1")
    log.add("token_usage_record", {"usage": {**USAGE, "cache_write_input_tokens": 15}})
    assert load(app, log)["usage"] == {"input": 25, "cache_read": 160, "cache_write": 15, "output": 20, "reasoning": 8}


def test_migrated_logs_have_only_running_totals(app):
    log = Rollout().exchange("go", shell("ls"))
    log.lines = [line for line in log.lines if line["type"] != "token_usage_record"]
    assert load(app, log)["usage"]["output"] == 20


def test_a_total_that_restarts_on_resume_loses_nothing(app):
    log = Rollout(EARLY).exchange("go", shell("ls"))
    log.total = 0
    assert load(app, log.exchange("again"))["usage"]["output"] == 30


@pytest.mark.parametrize("generation", [EARLY, LEGACY, PAGINATED])
def test_a_compaction_is_paid_for_and_is_no_step(app, generation):
    log = Rollout(generation).exchange("go")
    history = [line["payload"] for line in log.lines]
    log.start().add("turn_context", log.context).tokens()
    log.add("compacted", {"message": "So far", "replacement_history": history, "latest_token_usage_record": USAGE})
    session = load(app, log.count({"input_tokens": 0, "total_tokens": 7}).event("context_compacted").end())
    assert (session["counts"]["steps"], session["counts"]["compactions"], session["status"]) == (1, 1, "completed")
    assert list(Usage.objects.order_by("pk").values_list("purpose", "output")) == [("reply", 10), ("compaction", 10)]
    assert (app.prompts(log.key), app.texts(log.key, "compaction")) == (["go"], ["So far"])


# Forks, subagents and undo


@pytest.mark.parametrize("with_parent", [True, False])
@marked_turns
def test_a_fork_never_counts_its_parents_work(app, generation, with_parent):
    parent = Rollout(generation).exchange("first", shell("ls"))
    if generation == LEGACY:
        fork = Rollout(LEGACY, at=parent.now, forked_from_id=parent.key).replay(parent)
    else:
        fork = Rollout(at=parent.now, forked_from_id=parent.key, history_base={"thread_id": parent.key})
        fork.total = parent.total
    assert load(app, fork)["status"] == "empty"
    fork.turn("cut").item("reasoning").count().event("turn_aborted").exchange("own")
    session = load(app, fork, *[parent] * with_parent)
    assert (session["parent_id"], session["relation"], session["title"]) == (parent.key, "fork", "cut")
    assert (session["usage"]["output"], session["counts"]["tool_calls"]) == (10, 0)
    assert app.prompts(fork.key) == ["cut", "own"]


def test_a_fork_without_turn_ids_begins_after_the_burst_of_copies(app):
    parent = Rollout(EARLY).exchange("first")
    fork = Rollout(EARLY, at=parent.now, forked_from_id=parent.key).replay(parent)
    fork.now += 5000
    assert load(app, fork.exchange("own"))["usage"]["output"] == 10
    assert app.prompts(fork.key) == ["own"]


@pytest.fixture
def legacy_family(app):
    """Import a parent and its subagent, and return both logs."""
    parent = Rollout(LEGACY).turn("Delegate")
    child = Rollout(LEGACY, at=parent.now, forked_from_id=parent.key, **spawned_by(parent)).replay(parent)
    parent.step(("spawn_agent", {"message": "Other words"}, json.dumps({"agent_id": child.key})))
    parent.step(("wait_agent", {}, json.dumps({"status": {child.key: {"completed": "Fine."}}})))
    notice = json.dumps({"agent_path": child.key, "status": {"completed": "Fine."}})
    parent.message("user", f"<subagent_notification>\n{notice}\n</subagent_notification>")
    load(app, child.exchange("Check"), parent)
    return parent, child


def test_a_legacy_subagent_links_to_its_call(app, legacy_family):
    parent, child = legacy_family
    assert Session.objects.get(key=child.key).spawned_by.name == "spawn_agent"
    assert app.ids() == [parent.key]


def test_a_legacy_subagent_has_only_its_own_turn(app, legacy_family):
    _, child = legacy_family
    assert (app.session(child.key)["status"], app.prompts(child.key)) == ("completed", ["Check"])


def test_a_legacy_subagents_answer_shows_in_its_parent(app, legacy_family):
    parent, child = legacy_family
    assert labelled(app, parent, "report") == [(child.key, "Fine.")]
    assert app.of(parent.key, "tools")[1]["output"] == "Fine."


@pytest.mark.parametrize(("task", "prompt"), [("Check it", "Check it"), (CIPHERTEXT, "/root/check")])
def test_a_paginated_subagent_has_its_task_as_a_prompt_and_reports_to_its_parent(app, task, prompt):
    parent = Rollout().turn("Delegate").call("c", "spawn_agent", {"task_name": "check"})
    child = Rollout(at=parent.now, subagent_history_start_ordinal=len(parent.lines) + 2, **spawned_by(parent))
    heading = {"text": "Message Type: NEW_TASK\nSender: /root\nPayload:\n"}
    child.replay(parent).event("turn_aborted").start()
    child.item("agent_message", recipient="/root/check", content=[heading, {"encrypted_content": task}])
    parent.done("SubAgentActivity", id="c", kind="started", agent_thread_id=child.key, agent_path="/root/check")
    answer = {"text": "Message Type: FINAL_ANSWER\nSender: /root/check\nPayload:\nFine."}
    parent.output("c", "{}").item("agent_message", author="/root/check", content=[answer])
    session = load(app, child.step(say="Fine.").end(), parent)
    assert (session["status"], session["counts"]["tool_calls"], app.prompts(child.key)) == ("completed", 0, [prompt])
    assert Session.objects.get(key=child.key).spawned_by.key == "c"
    assert labelled(app, parent, "report") == [(child.key, "Fine.")]


@pytest.mark.parametrize(
    ("subagent", "names"),
    [
        ({"thread_spawn": {"agent_nickname": "Ada", "agent_role": "explorer"}}, ("Ada", "explorer")),
        ("review", ("", "review")),
        ({"other": "guardian"}, ("", "guardian")),
    ],
)
def test_a_subagent_has_a_nickname_and_a_role(subagent, names):
    head = recorded(Rollout(source={"subagent": subagent})).head
    assert (head.nickname, head.role) == names


def test_a_legacy_activity_event_links_a_subagent_and_its_report():
    log = Rollout(LEGACY).turn("go").call("c", "spawn_agent", {"task_name": "look"})
    log.event("sub_agent_activity", event_id="c", kind="started", agent_thread_id="child", agent_path="/root/look")
    log.output("c", "{}").add("inter_agent_communication", {"author": "/root/look", "content": "Found it."})
    report = recorded(log).outbox.events[-1]
    assert (records(log, transcript.ToolCall)[0].child_key, report.label, report.text) == (
        "child",
        "child",
        "Found it.",
    )


def test_legacy_undo_skips_turns_that_are_undone_or_have_no_prompt(app):
    log = Rollout(LEGACY).exchange("a").exchange("b").exchange("c").event("thread_rolled_back", num_turns=1)
    log.exchange("d").start().end().event("thread_rolled_back", num_turns=2).exchange("e")
    assert load(app, log)["usage"]["output"] == 50
    assert undone_prompts(app, log) == ["b", "c", "d"]


def undone_twice(app):
    first = Rollout().exchange("a")
    cut = first.ordinal
    second = first.exchange("b").undo(cut).exchange("c")
    cut = second.ordinal
    third = second.exchange("d").undo(cut, base=uuid7(1)).exchange("e")
    paths = first.save(app), second.save(app, undo=uuid7(1)), third.save(app, ".codex/sessions/2027/01/03", uuid7(2))
    return third, paths


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_undo_files_are_one_session_in_whatever_order_they_come(app, order):
    log, paths = undone_twice(app)
    paths[0].write_bytes(paths[0].read_bytes().rstrip())
    away = [path.rename(path.with_suffix(".away")) for path in paths]
    for number in order:
        away[number].rename(paths[number])
        app.ingest()
    assert (app.ids(), app.prompts(log.key), undone_prompts(app, log)) == ([log.key], [*"abcde"], ["b", "d"])
    assert (app.session(log.key)["usage"]["output"], app.notices(log.key)) == (50, [])
    paths[0].unlink()
    app.ingest()
    assert app.prompts(log.key) == [*"abcde"]


# Files


def test_archiving_and_compressing_keep_the_session(app):
    log, paths = undone_twice(app)
    app.ingest()
    for path in paths:
        app.write(f".codex/archived_sessions/{path.name}.zst", pyzstd.compress(path.read_bytes()))
        path.unlink()
    app.ingest()
    session = Session.objects.get()
    assert ("archived_sessions" in session.path, session.missing, session.log.revision) == (True, False, 0)
    assert app.prompts(log.key) == [*"abcde"]


def test_a_migrated_log_replaces_its_original(app):
    load(app, Rollout(LEGACY).exchange("old", shell("ls")))
    log = Rollout().exchange("old", shell("ls")).exchange("new")
    log.save(app, ".codex/archived_sessions")
    app.ingest()
    assert (app.ids(), app.prompts(log.key)) == ([log.key], ["old", "new"])


@every_generation
def test_a_log_is_known_by_its_content(app, generation):
    log = Rollout(generation).exchange("go")
    text = "\ufeff" + "".join(f"{json.dumps(line)}\r\n\r\n" for line in log.lines)
    assert app.run("ingest", app.write("renamed.txt", text)).code == 0
    assert (app.prompts(log.key), app.notices(log.key)) == (["go"], [])


def test_other_files_are_left_alone(app):
    DshLog().exchange("go").save(app.home)
    app.write(".codex/session_index.jsonl", [{"id": "x", "thread_name": "y", "updated_at": "2027-01-02"}])
    app.write("other.jsonl", [{"type": "session", "id": "x", "timestamp": "2027-01-02"}])
    app.write("rows.jsonl", [{"id": "x", "timestamp": "2027-01-02"}])
    assert (app.run("ingest", app.home, "--source", "codex").code, app.ids()) == (0, [])


def test_a_damaged_header_costs_only_itself(app):
    log = Rollout().exchange("go")
    path = log.save(app)
    path.write_bytes(path.read_bytes()[9:])
    app.ingest()
    assert (app.prompts(log.key), app.notices(log.key)) == (["go"], ["bad_line"])


def test_titles_follow_the_index_then_the_database(app, monkeypatch):
    log, other = Rollout().exchange("go"), Rollout(at=RECENTLY + 1).exchange("other")
    assert load(app, log, other)["title"] == "go"
    numbers = [event["event"] for event in app.of(log.key, "events", type="prompt")]
    opened, logs = [], Codex.logs
    monkeypatch.setattr(Codex, "logs", lambda source, probe: opened.append(probe.path.name) or logs(source, probe))
    name_in_database(app.home / ".codex/state_5.sqlite", log.key, "Stored")
    app.ingest()
    assert app.session(log.key)["title"] == "Stored"
    app.write(".codex/session_index.jsonl", [{"id": log.key, "thread_name": name} for name in ("One", "Two")])
    app.ingest()
    name_in_database(app.home / ".codex/state_5.sqlite", other.key, None)
    app.ingest()
    assert (app.session(log.key)["title"], app.session(other.key)["title"]) == ("Two", "other")
    assert [log.key in name for name in opened] == [True, True]
    assert [event["event"] for event in app.of(log.key, "events", type="prompt")] == numbers


def test_a_broken_database_loses_no_title_and_holds_back_no_log(app, caplog):
    log = Rollout().exchange("go")
    name_in_database(app.home / ".codex/state_5.sqlite", log.key, "Stored")
    load(app, log)
    app.write(".codex/state_5.sqlite", "damaged" * 100)
    session = load(app, log.exchange("more"))
    assert (session["title"], session["counts"]["turns"]) == ("Stored", 2)
    assert "state_5.sqlite could not be read" in caplog.text


@pytest.mark.parametrize("configured", [True, False])
def test_the_home_and_the_database_can_be_moved(app, monkeypatch, configured):
    monkeypatch.setenv("CODEX_HOME", str(app.home / "moved"))
    if configured:
        app.write("moved/config.toml", f"sqlite_home = '{app.home / 'state'}'")
    else:
        monkeypatch.setenv("CODEX_SQLITE_HOME", str(app.home / "state"))
    log = Rollout().exchange("go")
    log.save(app, "moved/archived_sessions")
    name_in_database(app.home / "state/state_5.sqlite", log.key, "Stored")
    app.ingest()
    assert app.session(log.key)["title"] == "Stored"


@every_generation
def test_a_growing_log_ends_like_a_whole_one(app, generation):
    assert_grows_like_a_whole_import(app, eventful(generation).save(app))


def test_a_growing_undo_file_ends_like_a_whole_one(app):
    _, paths = undone_twice(app)
    assert_grows_like_a_whole_import(app, paths[2], range(50, paths[2].stat().st_size, 130))


def test_reindexing_needs_only_the_archive(app):
    log, _ = undone_twice(app)
    eventful(LEGACY).save(app)
    app.write(".codex/session_index.jsonl", [{"id": log.key, "thread_name": "Named"}])
    assert_reindexes_from_the_archive(app)
    assert app.session(log.key)["title"] == "Named"


def test_a_message_with_a_strange_role_is_shown_as_unknown(app):
    log = Rollout().turn("go")
    log.message("critic", "Too slow.")
    log.save(app)
    app.ingest()
    assert app.texts(log.key, "unknown") == ["Too slow."]
