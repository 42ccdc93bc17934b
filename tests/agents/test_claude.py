import json

import pytest

from sessions_app.demo.builder import DshLog
from sessions_app.lib.compression import unpack_text
from sessions_app.models import Event, Session, Step, TodoSnapshot, ToolCall, Turn
from sessions_app.queries.raw import side_file
from tests.agents.claude_logs import (
    INTERRUPTED,
    NOTIFICATION,
    PICTURE,
    START,
    USAGE,
    ClaudeLog,
    everything,
    iso,
    labelled,
    spill,
    statuses,
    text,
    turns,
)
from tests.agents.promises import assert_grows_like_a_whole_import, assert_reindexes_from_the_archive

both_releases = pytest.mark.parametrize("old", [False, True])
REFUSED = "The user doesn't want to proceed with this tool use."


def undone_prompts():
    ranges = Session.objects.get().undone
    prompts = Event.objects.filter(kind="prompt").order_by("pk")
    return [unpack_text(e.body) for e in prompts if any(first <= e.event_number <= last for first, last in ranges)]


# Finding logs


def test_the_config_folder_can_be_moved(app, monkeypatch):
    app.write("elsewhere/projects/p/s1.jsonl", ClaudeLog().exchange("go").records)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(app.home / "elsewhere"))
    app.ingest()
    assert (app.session()["source"], app.session()["cwd"]) == ("claude", "/srv/shop")


def test_a_renamed_log_is_known_however_late_its_first_message_comes(app):
    log = ClaudeLog()
    for _ in range(80):
        log.line("file-history-snapshot", snapshot={})
    lines = "\r\n\r\n".join(map(json.dumps, log.exchange("go").records))
    assert app.run("ingest", app.write("bug.txt", f"\ufeff{lines}\r\n")).code == 0
    assert (app.prompts(), app.notices()) == (["go"], [])


def test_other_files_are_no_sessions(app):
    app.write(".claude/history.jsonl", [{"display": "go", "sessionId": "h", "timestamp": START}])
    app.write("other.jsonl", [{"type": "user", "sessionId": "q", "uuid": "u", "message": {"body": []}}])
    ClaudeLog("idle").line("mode", mode="normal").save(app.home)
    ClaudeLog(old=True, agent="w").exchange("Warmup").save(app.home)
    ClaudeLog(agent="model-calls").exchange("Summarize").save(app.home)
    DshLog().exchange("go").save(app.home)
    assert app.run("ingest", app.home).code == 0
    assert list(Session.objects.values_list("source", flat=True)) == ["dsh"]


# Replies


def test_a_reply_of_many_lines_counts_once_by_its_last(app):
    log = (
        ClaudeLog().prompt("go").block({"type": "thinking", "thinking": "Hm."}, "m", usage=USAGE | {"output_tokens": 2})
    )
    log.call("Read", {}, id="m", usage=USAGE | {"output_tokens": 5}).result()
    app.ingest(log)
    last = USAGE | {"output_tokens": 90, "output_tokens_details": {"thinking_tokens": 30}}
    log.call("Read", {}, "t2", id="m", usage=last).line("cost-state", modelUsage={"opus": {"inputTokens": 999}})
    app.ingest(log)
    session = app.session()
    assert session["usage"] == {"input": 10, "cache_read": 100, "cache_write": 5, "output": 90, "reasoning": 30}
    assert (session["counts"]["steps"], session["counts"]["tool_calls"]) == (1, 2)


def test_a_late_line_belongs_to_its_own_reply(app):
    app.ingest(ClaudeLog().prompt("go").say("a", id="m").say("b", id="n").say("c", id="m"))
    assert (app.session()["counts"]["steps"], app.session()["usage"]["input"]) == (2, 20)


@pytest.mark.parametrize(("old", "output"), [(True, None), (False, 1)])
def test_an_output_count_of_one_is_ignored_only_in_release_2_0(app, old, output):
    app.ingest(ClaudeLog(old=old).prompt("go").say("a", stop=None, usage=USAGE | {"output_tokens": 1}))
    assert app.session()["usage"]["output"] == output


def test_hidden_thinking_has_no_text(app):
    log = ClaudeLog().prompt("go").block({"type": "thinking", "thinking": "", "signature": "sealed"})
    app.ingest(log.block({"type": "redacted_thinking", "data": "sealed"}))
    assert app.texts("s1", "reasoning") == ["", ""]


def test_an_api_error_fails_the_turn_and_is_no_reply(app):
    log = ClaudeLog().exchange("go").prompt("more").say("API Error: 400", model="<synthetic>", isApiErrorMessage=True)
    app.ingest(log.say("No response requested.", model="<synthetic>"))
    session = app.session()
    assert (session["status"], session["model"], session["final_text"]) == ("failed", "opus", "Done.")
    assert (session["counts"]["steps"], app.texts("s1", "error")) == (1, ["API Error: 400"])


def test_a_step_starts_with_its_first_request(app):
    log = ClaudeLog().prompt("go")
    for time in (1100, 1500, 3200):  # a retry, then the next step's request written early
        log.line("api-request", timestamp=iso(START + time))
    app.ingest(log.call("Read", {}, toolInputStreamMs=300).result().say("Done.").end().exchange("more"))
    steps = list(Step.objects.order_by("pk"))
    assert [step.started_at - START for step in steps] == [1100, 3200, 6000]
    assert [step.first_token_at for step in steps] == [START + 1700, None, None]


# Turns


@both_releases
def test_each_way_to_end_a_turn_gives_its_status(app, old):
    log = ClaudeLog(old=old).exchange("finished").prompt("aborted").say("Half", stop=None).user(INTERRUPTED)
    log.prompt("killed").call("Bash", {}).prompt("without a marker", after=9_000_000).say("Done.")
    app.ingest(log.user("<command-name>/exit</command-name>", after=9_000_000))
    assert turns() == ["completed", "aborted", "interrupted", "completed"]
    assert app.session()["time_ms"]["active"] <= 6000


@both_releases
def test_a_turn_runs_until_the_model_has_the_last_word(app, old):
    log = ClaudeLog(old=old).prompt("go").call("Bash", {})
    app.ingest(log)
    app.ingest(log.result())
    assert turns() == ["running"]
    app.ingest(log.say("Done."))
    assert turns() == ["completed"]
    app.ingest(log.user("Stop hook feedback: run the tests").call("Bash", {}))
    assert turns() == ["running"]


def test_a_reply_that_is_still_streaming_ends_nothing(app):
    app.ingest(ClaudeLog().prompt("go").say("First,", stop=None))
    assert turns() == ["running"]


def test_a_command_during_work_leaves_the_turn_alone(app):
    log = (
        ClaudeLog().prompt("go").call("Bash", {}).system("local_command", content="<command-name>/cost</command-name>")
    )
    app.ingest(log.result().say("Done.").end())
    assert turns() == ["completed"]


# The user's input


@pytest.fixture
def mixed_input(app):
    """Import a log in which three prompts stand among commands and injected context."""
    log = ClaudeLog().user("<local-command-caveat>Ignore this.</local-command-caveat>").user("Hidden", isMeta=True)
    log.user(
        "<command-name>/model</command-name><command-message>model</command-message><command-args>o</command-args>"
    )
    log.user("<local-command-stdout>Set</local-command-stdout>")
    log.user([text("<ide_opened_file>a.py</ide_opened_file>"), text("<system-reminder>x</system-reminder>\nagain")])
    log.line("api-request-blob", message={"role": "user", "content": "again"}).line("queue-operation", content="again")
    log.say("Done.").exchange("again").exchange("<bash-stdout> is what?")
    app.ingest(log.user("<bash-input>ls</bash-input>").user("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>"))


def test_only_typed_text_is_a_prompt(app, mixed_input):
    assert app.prompts() == ["again", "again", "<bash-stdout> is what?"]


def test_the_users_commands_are_shown_with_their_output(mixed_input):
    assert labelled("command") == [("", "/model o"), ("output", "Set"), ("", "!ls"), ("output", "a")]


def test_injected_context_is_labelled_by_its_tag(mixed_input):
    labels = [label for label, _ in labelled("context")]
    assert labels == ["local-command-caveat", "meta", "ide_opened_file", "system-reminder"]


def test_commands_and_context_give_no_title_and_no_turn(app, mixed_input):
    assert (app.session()["title"], turns()) == ("again", ["completed"] * 3)


def test_a_command_that_the_model_answers_is_a_turn(app):
    app.ingest(ClaudeLog().user("<command-name>/review</command-name>").user("Review it.", isMeta=True).say("Fine."))
    assert (app.prompts(), list(Turn.objects.values_list("prompt", "status"))) == ([], [("/review", "completed")])


def test_a_queued_prompt_joins_the_turn(app):
    log = ClaudeLog().prompt("go").bash()
    log.add("attachment", attachment={"type": "queued_command", "prompt": "faster", "commandMode": "prompt"})
    log.add("attachment", attachment={"type": "queued_command", "prompt": NOTIFICATION})
    log.add("attachment", attachment={"type": "date"}, rendered=[{"content": "<system-reminder>May</system-reminder>"}])
    app.ingest(log.say("Done.").end())
    assert (app.prompts(), turns(), labelled("context")) == (["go", "faster"], ["completed"], [("date", "May")])


def test_pictures_are_kept_as_files(app):
    app.ingest(ClaudeLog().prompt([text("[Image #1] see"), PICTURE]).call("Read", {}).result([PICTURE]))
    names = [event.detail["images"][0] for event in Event.objects.filter(kind__in=["prompt", "result"])]
    assert [side_file(Session.objects.get(), name) for name in names] == [b"pixels"] * 2
    assert (app.prompts(), app.texts("s1", "result")) == (["[Image #1] see"], [""])


def summarised():
    log = ClaudeLog().line("summary", summary="Ours", leafUuid="s1-3").line("summary", summary="Theirs", leafUuid="x")
    return log.exchange("go")


def test_only_a_summary_of_this_logs_message_is_a_title(app):
    app.ingest(summarised())
    assert app.session()["title"] == "Ours"


def test_a_generated_title_never_replaces_the_users_own(app):
    log = summarised()
    app.ingest(log)
    log.line("ai-title", aiTitle="Made").line("custom-title", customTitle="Mine").line("ai-title", aiTitle="Made")
    app.ingest(log.line("custom-title", customTitle="Mine"))
    assert app.texts("s1", "title") == ["Ours", "Made", "Mine"]


def test_a_setting_is_shown_only_when_it_changes(app):
    log = ClaudeLog().exchange("go")
    for mode in ("default", "plan", "plan"):
        log.line("permission-mode", permissionMode=mode)
    app.ingest(log)
    assert labelled("setting") == [("permission-mode", "plan")]


def test_unknown_records_are_shown(app):
    app.ingest(ClaudeLog().exchange("go").line("hologram").system("weather"))
    assert labelled("unknown") == [("hologram", ""), ("system/weather", "")]


# Tools


def test_a_shell_result_gives_its_status_and_exit_code(app):
    log = ClaudeLog().prompt("go").bash(output="Exit code 7").bash(output="Exit code 2\nno", error=True)
    log.bash(toolUseResult={"backgroundTaskId": "b1"}).bash(output="This command requires approval", error=True)
    app.ingest(log.bash(output="<tool_use_error>Bad input</tool_use_error>", error=True, toolUseResult="Error"))
    assert statuses(app) == [("ok", 0), ("nonzero", 2), ("ok", None), ("rejected", None), ("error", None)]


def test_an_error_is_shown_without_its_tag(app):
    app.ingest(ClaudeLog().prompt("go").bash(output="<tool_use_error>Bad input</tool_use_error>", error=True))
    assert app.of("s1", "tools")[-1]["output"] == "Bad input"


@pytest.fixture
def permission_decisions(app):
    """Import six calls that the user or a setting allowed, refused or stopped."""
    denial = {"error": True, "output": REFUSED, "toolDenialKind": "user-rejected"}
    log = ClaudeLog().prompt("go").line("call-started", toolUseId="t1", timestamp=iso(START + 8000))
    log.bash(after=6500, permissionDecision={"decision": "accept", "source": "user_temporary"})
    log.bash(permissionDecision={"decision": "accept", "source": "user_permanent"})
    log.bash(permissionDecision={"decision": "accept", "source": "config"})
    log.bash(**denial, after=3000, toolDenialByPerson=True).bash(**denial, toolCallEnded="stopped_during_run")
    app.ingest(log.bash(**denial, permissionDecision={"decision": "reject", "source": "config"}))


def test_only_questions_to_the_user_are_approvals(app, permission_decisions):
    approvals = [(approval["outcome"], approval["wait_ms"]) for approval in app.of("s1", "approvals")]
    assert approvals == [("allowed", 6000), ("allowed", None), ("denied", 3000)]


def test_a_refused_call_is_rejected_and_a_stopped_one_is_an_error(app, permission_decisions):
    assert [status for status, _ in statuses(app)] == ["ok", "ok", "ok", "rejected", "error", "rejected"]


def test_the_wait_for_approval_is_not_part_of_a_calls_duration(app, permission_decisions):
    assert (app.of("s1", "tools")[0]["duration_ms"], app.session()["time_ms"]["approval"]) == (500, 9000)


def test_changes_come_from_the_result_or_else_the_arguments(app):
    hunk = {"oldStart": 4, "oldLines": 1, "newStart": 4, "newLines": 1, "lines": ["-a = 1", "+a = 2"]}
    log = ClaudeLog().prompt("go").call("Edit", {"file_path": "a.py", "old_string": "1", "new_string": "2"})
    log.result(toolUseResult={"filePath": "a.py", "structuredPatch": [hunk]})
    log.call("Write", {"file_path": "b.py", "content": "b\n"}).result(toolUseResult={"structuredPatch": []})
    app.ingest(log.call("MultiEdit", {"file_path": "c.py", "edits": [{"old_string": "x", "new_string": "y"}]}).result())
    assert labelled("change") == [
        ("a.py", "@@ -4,1 +4,1 @@\n-a = 1\n+a = 2"),
        ("b.py", "@@\n+b"),
        ("c.py", "@@\n-x\n+y"),
    ]


def test_each_change_to_a_task_gives_the_whole_todo_list(app):
    log = ClaudeLog().prompt("go").call("TodoWrite", {"todos": [{"content": "Old", "status": "pending"}]}).result()
    for number, subject in (("7", "Fix"), ("8", "Test")):
        log.call("TaskCreate", {"subject": subject}).result(toolUseResult={"task": {"id": number}})
    log.call("TaskUpdate", {"taskId": "8", "status": "completed"}).result()
    log.call("TaskUpdate", {"taskId": "9", "status": "completed"}).result(toolUseResult={"success": False})
    app.ingest(log.call("TaskUpdate", {"taskId": "7", "status": "deleted"}).result())
    assert [[tuple(item.values()) for item in todos.items] for todos in TodoSnapshot.objects.order_by("pk")] == [
        [("Old", "pending")],
        [("Fix", "pending")],
        [("Fix", "pending"), ("Test", "pending")],
        [("Fix", "pending"), ("Test", "completed")],
        [("Test", "completed")],
    ]


@pytest.mark.parametrize("agent", [None, "a1"])
def test_spilled_output_is_kept_and_searchable(app, agent):
    app.ingest(spill(app, ClaudeLog(agent=agent).prompt("go")))
    assert_reindexes_from_the_archive(app)
    assert app.texts(agent or "s1", "result") == ["early\nzucchini"]
    assert app.search("zucchini") == [(agent or "s1", "result")]


def test_spilled_output_is_sought_only_in_the_project(app):
    app.write(".claude/projects/tool-results/out.txt", "private")
    details = {"persistedOutputPath": "/p/../tool-results/out.txt"}
    app.ingest(ClaudeLog().prompt("go").bash(output="preview", toolUseResult=details))
    assert (app.texts("s1", "result"), app.notices()) == (["preview"], ["missing_file"])


# Compaction and rewind


def test_compaction_loses_and_undoes_nothing(app):
    app.ingest(ClaudeLog().exchange("one").compact().prompt("two").bash().compact("Later.").say("Done.").end())
    assert (app.prompts(), app.texts("s1", "compaction")) == (["one", "two"], ["So far.", "Later."])
    assert (turns(), undone_prompts()) == (["completed"] * 2, [])


@pytest.mark.parametrize("through_attachment", [False, True])
def test_rewound_turns_are_marked_and_still_count(app, through_attachment):
    log = ClaudeLog().exchange("one")
    place = log.leaf
    log.exchange("two").exchange("three").leaf = place
    if through_attachment:
        log.add("attachment", attachment={"type": "date"})
    app.ingest(log.exchange("four").exchange("five"))
    assert (undone_prompts(), app.session()["usage"]["input"]) == (["two", "three"], 50)


def test_rewinding_to_the_very_start(app):
    app.ingest(ClaudeLog().exchange("one").exchange("two", parentUuid=None))
    assert undone_prompts() == ["one"]


# Subagents and forks


@pytest.mark.parametrize("link", ["result", "meta", "progress"])
@both_releases
def test_a_subagent_links_to_its_call(app, old, link):
    child = ClaudeLog(old=old, agent="a1").exchange("Check the cart")
    app.ingest(child)
    parent = ClaudeLog(old=old).prompt("go").call("Agent", {"description": "Other"}, "t0").call("Task", {})
    if link == "meta":
        child.path(app.home).with_suffix(".meta.json").write_text('{"toolUseId": "t1"}', "utf-8")
    elif link == "progress":
        data = {"type": "agent_progress", "agentId": "a1", "message": child.records[1]}
        parent.line("progress", parentToolUseID="t1", data=data)
    app.ingest(parent.result(toolUseResult={"usage": USAGE, **({"agentId": "a1"} if link == "result" else {})}))
    assert Session.objects.get(key="a1").spawned_by == ToolCall.objects.get(key="t1")
    assert (app.ids(), app.session()["usage"]["input"]) == (["s1"], 20)
    assert (app.prompts("a1"), app.session("a1")["status"]) == (["Check the cart"], "completed")


def test_a_notification_starts_a_turn_without_a_prompt(app):
    app.ingest(ClaudeLog().exchange("go").user(NOTIFICATION).say("It reported.").end())
    assert (app.prompts(), turns()) == (["go"], ["completed"] * 2)
    assert labelled("report") == [("a1", "It is <b>fine</b>.")]


@pytest.mark.parametrize("mark", ["forkedFrom", "requestSessionId"])
def test_a_marked_fork_counts_none_of_an_absent_parents_work(app, mark):
    fork = ClaudeLog().exchange("one").prompt("two").bash().say("Done.").end().fork("f", mark)
    app.ingest(fork)
    assert (app.session("f")["status"], app.session("f")["usage"]["input"]) == ("empty", None)
    began = fork.time + 1000
    app.ingest(fork.exchange("own", session_id="s1"))
    session = app.session("f")
    assert (session["parent_id"], session["usage"]["input"], session["counts"]["turns"]) == ("s1", 10, 1)
    assert (app.prompts("f"), Session.objects.get().started_at) == (["own"], began)


def test_a_fork_owns_only_the_compactions_that_it_made(app):
    parent = ClaudeLog().exchange("one").compact()
    app.ingest(parent.fork("f", start=3).exchange("own"))
    app.ingest(ClaudeLog("s2").exchange("one").fork("g", "requestSessionId").compact().exchange("own"))
    assert [app.session(key)["counts"]["compactions"] for key in "fg"] == [0, 1]


# Promises


def test_a_growing_log_ends_like_a_whole_import(app):
    path = everything(app).save(app.home)
    assert_grows_like_a_whole_import(app, path)
    line_ends = [at for at, byte in enumerate(path.read_bytes()) if byte == ord("\n")]
    assert_grows_like_a_whole_import(app, path, sorted([*line_ends, *(end - 9 for end in line_ends)]))


def test_reindexing_needs_no_log(app):
    everything(app).save(app.home)
    ClaudeLog(agent="a1").exchange("task").save(app.home).with_suffix(".meta.json").write_bytes(
        b'{"description":"Job"}'
    )
    assert_reindexes_from_the_archive(app)
    assert app.session("a1")["title"] == "Job"


@pytest.mark.parametrize("strange", [None, 7, "x", [[]], {"a": {}}])
def test_any_field_may_hold_anything(app, strange):
    def variants(value):
        yield strange
        if isinstance(value, dict):
            yield from ({**value, name: other} for name in value for other in variants(value[name]))
        elif isinstance(value, list) and value:
            yield from ([other] for other in variants(value[0]))

    log = everything(app)
    odd_records = [odd for record in log.records for odd in variants(record) if isinstance(odd, dict)]
    for number, odd in enumerate(odd_records):  # with its old uuid, a record would be skipped as a repeat
        log.records.append(odd if odd.get("uuid", strange) == strange else odd | {"uuid": f"odd-{number}"})
    app.ingest(log)
    assert app.notices() == []
