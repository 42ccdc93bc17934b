"""Reading Gemini CLI's chats."""

import json

import pytest

from sessions_app.models import Event, FileChange, Session, Turn, event_number_of
from sessions_app.queries.raw import side_file
from tests.agents.gemini_logs import CANCELLED, CWD, HASH, PICTURE, PROJECT, TOKENS, Chat, busy_chat, iso, shell, tool
from tests.agents.promises import assert_grows_like_a_whole_import, assert_reindexes_from_the_archive


def turn_statuses():
    return list(Turn.objects.order_by("pk").values_list("status", flat=True))


def labels(kind):
    return list(Event.objects.filter(kind=kind).order_by("pk").values_list("label", flat=True))


def undone_prompts():
    ranges = Session.objects.get().undone
    prompts = Turn.objects.order_by("pk").values_list("pk", "prompt")
    return [text for pk, text in prompts if any(first <= event_number_of(pk) <= last for first, last in ranges)]


def outcomes(app):
    return [(call["status"], call["exit_code"], call["output"]) for call in app.of("s1", "tools")]


@pytest.fixture(params=[Chat.save, Chat.save_document])
def session(app, request):
    """The same short session in each of the two formats."""
    save = request.param
    chat = Chat().user("Fix it").run(tool("write_todos", todos=[{"description": "Fix", "status": "pending"}]))
    save(chat.reply("Fixed.", thoughts=[{"subject": "Check", "description": "It passes."}]), app)
    app.ingest()
    return app.session()


def test_a_session_has_its_source_model_and_answer(app, session):
    assert (session["source"], session["status"], session["final_text"]) == ("gemini", "completed", "Fixed.")
    assert (session["model"], session["notices"], app.prompts()) == ("gemini-x", [], ["Fix it"])


def test_input_leaves_out_the_cache_and_output_includes_reasoning(app, session):
    assert session["usage"] == {"input": 40, "cache_read": 160, "cache_write": None, "output": 30, "reasoning": 10}


def test_turns_steps_calls_and_todos_are_counted(app, session):
    assert [session["counts"][name] for name in ("turns", "steps", "tool_calls", "todo_snapshots")] == [1, 2, 1, 1]


def test_time_is_split_between_the_model_and_tools(app, session):
    assert [session["time_ms"][part] for part in ("model", "tools", "other")] == [2000, 1000, 1000]


def test_a_thought_is_shown_under_its_subject(app, session):
    assert app.texts("s1", "reasoning") == ["**Check**\nIt passes."]


def test_a_message_written_again_adds_only_what_is_new(app):
    chat = Chat().user("go").reply("Hello.", tokens=None, thoughts=[{"description": "Greet."}])
    as_parts = [{"text": "Greet.", "thought": True}, {"text": "Hello."}]
    chat.add({**chat.last, "tokens": {"output": 1}}, {**chat.last, "tokens": TOKENS, "content": as_parts})
    session = chat.load(app)
    assert (session["counts"]["steps"], session["usage"]["output"]) == (1, 15)
    assert (app.texts("s1", "reply"), app.texts("s1", "reasoning")) == (["Hello."], ["Greet."])


def test_edits_of_the_models_memory_change_nothing(app):
    chat = Chat().user("go", id="u").reply("Hello.", id="g")
    chat.add({"$patch": {"updates": [{"id": "g", "content": "Other."}], "removeIds": ["u", "g"], "orderIds": []}})
    session = chat.load(app)
    assert (session["final_text"], session["usage"]["output"], undone_prompts()) == ("Hello.", 15, [])


def test_a_whole_new_list_of_messages_adds_the_unseen_ones(app):
    chat = Chat().user("one").reply().user("two").reply()
    messages = [line for line in chat.lines if "id" in line]
    chat.lines[5:] = [{"$set": {"messages": messages}}]
    assert (chat.load(app)["counts"]["steps"], app.prompts()) == (2, ["one", "two"])


@pytest.fixture
def mixed_user_messages(app):
    files = "\n--- Content from referenced files ---"
    chat = Chat().user("<session_context>Linux</session_context>").user("<hook_context>lint</hook_context>")
    chat.user("@a.py why", files, "x = 1", displayContent=[{"text": "@a.py why"}]).reply()
    chat.user("Please continue.", displayContent="@a.py why").reply().say("user", f"@b.py and{files}\ny = 2")
    chat.say("user", "[Function Response: read_file]<image/png>").reply()
    chat.user("Review the diff.", displayContent="/review").reply()
    chat.user("again", "<hook_context>lint</hook_context>").reply().user("again")
    chat.user("User steering update:\n<user_input>\nfaster\n</user_input>\nObey.", {"functionResponse": {}})
    chat.load(app)


def test_only_what_the_user_typed_is_a_prompt(app, mixed_user_messages):
    assert app.session()["title"] == "@a.py why"
    assert app.prompts() == ["@a.py why", "@b.py and", "/review", "again", "again", "faster"]


def test_nudges_and_steering_start_no_turn(app, mixed_user_messages):
    assert turn_statuses() == ["completed"] * 4 + ["running"]


def test_added_texts_are_labelled_context(app, mixed_user_messages):
    assert labels("context") == ["session-context", "hook-context", "nudge", "expanded-prompt", "hook-context"]


def test_referenced_files_are_command_output(app, mixed_user_messages):
    assert app.texts("s1", "command") == ["x = 1", "y = 2"]


def test_the_users_shell_command_starts_no_turn(app):
    message = (
        "I ran the following shell command:\n```sh\nls\n```\n\nThis produced the following result:\n```\na.py\n```"
    )
    assert Chat().user("go").reply().user(message).load(app)["status"] == "completed"
    assert (app.texts("s1", "command"), app.prompts()) == (["!ls", "a.py"], ["go"])


OLD_SHELL_OUTPUT = (
    "Command: make\nDirectory: (root)\nOutput: a   \nb\nError: (none)\nExit Code: {}\nSignal: {}\n"
    "Background PIDs: (none)\nProcess Group PGID: 7"
)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            "<untrusted_context>\nOutput: no\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>",
            ("nonzero", 2, "no"),
        ),
        ("Output: Exit Code: 1\nmore\nProcess Group PGID: 7", ("ok", 0, "Exit Code: 1\nmore")),
        ("Output: (empty)", ("ok", 0, "")),
        (OLD_SHELL_OUTPUT.format(0, 0), ("ok", 0, "a\nb")),
        (OLD_SHELL_OUTPUT.format(3, "(none)"), ("nonzero", 3, "a\nb")),
        (OLD_SHELL_OUTPUT.format("(none)", 9), ("error", None, "a\nb\nSignal: 9")),
        ("Command moved to background", ("ok", None, "Command moved to background")),
        ("Command was automatically cancelled", ("error", None, "Command was automatically cancelled")),
    ],
)
def test_the_last_lines_of_shell_output_give_the_status(app, output, expected):
    Chat().user("go").run(shell(output)).load(app)
    assert outcomes(app) == [expected]


def test_a_refusal_is_not_an_interruption(app):
    reasons = ["User denied execution.", "User did not allow tool call", "User cancelled operation"]
    calls = [shell(CANCELLED + reason, "cancelled") for reason in reasons]
    Chat().user("go").run(*calls, shell("Tool execution denied by policy.", "error")).load(app)
    assert [status for status, _, _ in outcomes(app)] == ["rejected", "rejected", "error", "rejected"]
    assert [(a["outcome"], a["wait_ms"]) for a in app.of("s1", "approvals")] == [("denied", None)] * 2


def test_file_changes_come_from_the_result_or_else_the_arguments(app):
    shown = {"filePath": f"{CWD}/a.py", "fileDiff": "Index: a.py\n--- a.py\n+++ a.py\n@@ -1,2 +1 @@\n-x\n-y\n+z\n"}
    Chat().user("go").run(
        tool("write_file", file_path="a.py", content="z", fields={"resultDisplay": shown}),
        tool("replace", file_path=f"{CWD}/b.py", old_string="x", new_string="y\nz"),
    ).load(app)
    files = FileChange.objects.values_list("path", "added", "removed")
    assert sorted(files) == [(f"{CWD}/a.py", 1, 2), (f"{CWD}/b.py", 2, 1)]


def test_pictures_are_kept_apart_from_the_text(app):
    Chat().user("look", PICTURE).run(tool("read_file", "A picture.", extra=[PICTURE], file_path="a.png")).load(app)
    details = Event.objects.filter(kind__in=["prompt", "result"]).values_list("detail", flat=True)
    kept = [side_file(Session.objects.get(), name) for detail in details for name in detail["images"]]
    assert (kept, outcomes(app)) == ([b"not really a picture"] * 2, [("ok", None, "A picture.")])


def test_spilled_output_is_read_only_from_the_projects_folder(app):
    app.write(f"{PROJECT}/tool-outputs/session-s1/a.txt", "Output: all of it\nExit Code: 1")
    app.write(f"{PROJECT}/private.txt", "private")
    cut = "Output too large. Showing some. For full output see: /elsewhere/tool-outputs/{}\nall"
    Chat().user("go").run(shell(cut.format("session-s1/a.txt")), shell(cut.format("../private.txt"))).load(app)
    assert outcomes(app) == [("nonzero", 1, "all of it"), ("ok", None, cut.format("../private.txt"))]
    assert app.notices() == ["missing_file"]
    assert_reindexes_from_the_archive(app)


@pytest.mark.parametrize(
    ("status", "rest"),
    [
        ("running", lambda chat: chat),
        ("running", lambda chat: chat.run(shell(""), finish=False)),
        ("running", lambda chat: chat.run(shell(""))),
        ("running", lambda chat: chat.run(shell("")).compress("go").add({"$patch": {}})),
        ("completed", lambda chat: chat.reply().say("error", "Unknown command").say("info", "Request cancelled.")),
        ("completed", lambda chat: chat.run(shell("no", "cancelled")).reply()),
        ("completed", lambda chat: chat.say("error", "A hook failed").reply()),
        ("aborted", lambda chat: chat.say("info", "Request cancelled.")),
        ("aborted", lambda chat: chat.run(shell("no", "cancelled"))),
        ("failed", lambda chat: chat.run(shell("")).say("error", "[API Error: no]").say("info", "Press F12.")),
    ],
)
def test_the_last_messages_decide_the_turns_status(app, status, rest):
    assert rest(Chat().user("go")).load(app)["status"] == status
    assert len(turn_statuses()) == 1


def test_a_killed_turn_does_not_last_until_the_session_is_resumed(app):
    chat = Chat().user("go").run(shell(""), finish=False)
    chat.now += 300_000
    chat.user({"functionResponse": {}}).say("gemini", [{"text": "[Interrupted.]"}], tokens=None).user("again").reply()
    session = chat.load(app)
    assert (turn_statuses(), outcomes(app)[0][0]) == (["interrupted", "completed"], "no_result")
    assert (session["time_ms"]["active"], session["counts"]["steps"]) == (2000, 2)


def test_only_the_users_rewind_undoes_a_turn_and_its_tokens_still_count(app):
    chat = Chat().user("kept").reply().user("failed", id="f").add({"$rewindTo": "f"}).say("error", "[API Error: no]")
    chat.user("cancelled", id="c").say("info", "Request cancelled.").add({"$rewindTo": "c"})
    chat.user("first", id="r").reply().user("second").reply().add({"$rewindTo": "r"}).user("instead").reply()
    assert chat.load(app)["usage"]["output"] == 60
    assert undone_prompts() == ["first", "second"]
    assert turn_statuses()[:3] == ["completed", "failed", "aborted"]


@pytest.mark.parametrize(("target", "undone"), [("unknown", ["one", "two"]), ("copy of two", ["two"])])
def test_a_rewind_to_a_copy_undoes_its_original_and_to_an_unknown_message_undoes_all(app, target, undone):
    chat = Chat().user("one").reply().user("two").reply().compress("two")
    chat.add({"$patch": {}}, {"$rewindTo": target}).load(app)
    assert undone_prompts() == undone


@pytest.mark.parametrize("closing", [[{"$patch": {"removeIds": ["m1"]}}], []])
def test_compression_repeats_nothing(app, closing):
    session = Chat().user("one").reply().compress("one").add(*closing).user("two").reply().load(app)
    assert (app.prompts(), app.texts("s1", "reply")) == (["one", "two"], ["Done."] * 2)
    assert (session["counts"]["compactions"], session["time_ms"]["active"]) == (1, 2000)


def test_a_late_title_does_not_change_the_update_time(app):
    chat = Chat().user("go").reply()
    before = chat.load(app)["updated_at"]
    chat.add({"$set": {"summary": "First"}}, {"$set": {"summary": "Cart", "lastUpdated": chat.tick()}})
    session = chat.load(app)
    assert (session["title"], session["updated_at"]) == ("Cart", before)


@pytest.mark.parametrize("finished", [True, False])
def test_a_subagent_is_tied_to_its_call(app, finished):
    child = Chat("kid", kind="subagent").user("\n<loaded_context>rules</loaded_context>", "Check it").run(shell(""))
    child.user("You are out of turns.").run(tool("complete_task")).add({"$set": {"summary": "All is well."}})
    child.save(app, f"{PROJECT}/chats/s1/kid.jsonl")
    call = tool("invoke_agent", prompt="In other words" if finished else "Check it", fields={"agentId": "kid"})
    parent = Chat().user("go").run(call, finish=finished).load(app)
    kid = app.session("kid")
    assert (kid["parent_id"], kid["title"], kid["status"]) == ("s1", "Check it", "completed")
    assert (app.prompts("kid"), parent["usage"]["output"]) == (["Check it"], 15)
    assert Session.objects.get(key="kid").spawned_by.name == "invoke_agent"


def test_messages_loaded_from_another_session_add_no_usage(app):
    chat = Chat().user("theirs").reply()
    chat.lines.insert(1, {"id": "import-1", "type": "info", "content": "Imported", "timestamp": chat.tick()})
    assert chat.load(app)["usage"]["output"] is None
    assert (chat.user("mine").reply().load(app)["usage"]["output"], app.prompts()) == (15, ["mine"])


def test_calls_that_an_old_release_merged_into_one_message_get_their_own_steps(app):
    chat = Chat().user("go")
    calls = [
        {**shell(""), "id": key, "timestamp": iso(chat.now + ended)}
        for key, ended in [(f"sh-{chat.now + 990}-ab", 3000), (f"sh-{chat.now + 7000}-cd", 8000), ("plain", 9000)]
    ]
    chat.reply(toolCalls=calls).save_document(app)
    app.ingest()
    session = app.session()
    assert [call["duration_ms"] for call in app.of("s1", "tools")] == [2000, 1000, None]
    assert (session["counts"]["steps"], session["time_ms"]["model"], session["usage"]["output"]) == (2, 5000, 15)


@pytest.mark.parametrize("imported_before", [True, False])
def test_a_resumed_document_is_one_session(app, imported_before):
    chat = Chat().user("one").reply()
    chat.save_document(app)
    if imported_before:
        app.ingest()
    assert chat.user("two").reply().load(app)["usage"]["output"] == 30
    Chat().user("one").reply("A longer document. " * 99).save_document(app)
    app.ingest()
    assert (app.ids(), app.prompts()) == (["s1"], ["one", "two"])


def test_a_growing_document_extends_the_stored_text(app):
    chat = Chat().user("one").reply()
    chat.save_document(app)
    app.ingest()
    before = app.kept_text()
    chat.user("two").reply().save_document(app)
    app.ingest()
    assert app.kept_text().startswith(before)


def test_a_half_written_document_replaces_nothing(app):
    path = Chat().user("one").reply().user("two").reply().save_document(app)
    app.ingest()
    path.write_bytes(path.read_bytes()[:-40])
    ran = app.run("ingest")
    assert (ran.code, app.prompts()) == (1, ["one", "two"])
    assert "damaged or incomplete" in ran.out + ran.err


@pytest.mark.parametrize(
    ("folder", "name", "content"),
    [
        ("shop", f"{PROJECT}/.project_root", CWD + "\n"),
        ("shop", ".gemini/projects.json", json.dumps({"projects": {"/other": "other", CWD: "shop"}})),
        (HASH, ".gemini/projects.json", json.dumps({"projects": {CWD: "shop"}})),
    ],
)
def test_the_directory_may_be_recorded_later_and_is_never_lost(app, folder, name, content):
    Chat().user("go").save(app, f".gemini/tmp/{folder}/chats/session-1.jsonl")
    app.ingest()
    assert app.session()["cwd"] is None
    beside = app.write(name, content)
    app.ingest()
    assert app.session()["cwd"] == CWD
    beside.unlink()
    app.ingest()
    assert app.session()["cwd"] == CWD


@pytest.mark.parametrize(
    ("cwd", "chat"),
    [
        (CWD, Chat().user("go").run(tool("read_file", absolute_path=f"{CWD}/src/a.py"))),
        (CWD, Chat().user(f"<session_context>\nWorkspace:\n  - {CWD}\n</session_context>")),
        (None, Chat().user("go").run(tool("read_file", absolute_path="/etc/hosts"))),
    ],
)
def test_a_guessed_directory_must_match_the_hash(app, cwd, chat):
    assert chat.load(app)["cwd"] == cwd


def test_logs_are_recognised_by_content_in_any_folder(app, monkeypatch):
    Chat("moved").user("go").save(app, f"other/{PROJECT}/chats/session-1.jsonl")
    app.write(f"other/{PROJECT}/logs.json", json.dumps([{"sessionId": "typed", "type": "user"}]))
    app.write(f"other/{PROJECT}/foreign.jsonl", [{"sessionId": "foreign", "type": "user", "startTime": 1}])
    monkeypatch.setenv("GEMINI_CLI_HOME", str(app.home / "other"))
    app.ingest()
    paths = [Chat("lines").save(app, "a.txt"), Chat("pretty").save_document(app, "b.txt")]
    assert app.run("ingest", *paths, Chat("compact").save_document(app, "c.txt", indent=None)).code == 0
    assert sorted(Session.objects.values_list("key", flat=True)) == ["compact", "lines", "moved", "pretty"]


def test_the_lines_after_a_damaged_header_are_read(app):
    path = Chat().user("go").reply().save(app)
    path.write_bytes(b"?" + path.read_bytes())
    app.ingest()
    assert (app.prompts("session-s1"), app.notices("session-s1")) == (["go"], ["bad_line"])


@pytest.mark.parametrize("odd", [None, 7, "text", [None, 7, []], {"a": {}}])
def test_fields_of_any_type_are_tolerated(app, odd):
    call = dict.fromkeys(["id", "name", "args", "timestamp", "result", "resultDisplay", "agentId"], odd)
    fields = dict.fromkeys(["id", "timestamp", "displayContent", "thoughts", "tokens", "model"], odd)
    calls = [{**call, "status": odd}, {**call, "status": "success"}]
    chat = Chat(directories=odd).say("user", odd, **fields).add({"$set": odd}, {"$patch": odd}, {"$rewindTo": odd})
    chat.say("gemini", odd, toolCalls=calls).add({**chat.last, **fields}, {"$new": odd}).say("hologram", odd)
    assert (chat.user("go").reply().load(app)["status"], app.notices()) == ("completed", [])
    assert labels("unknown") == ["$new", "hologram"]


def test_a_growing_log_equals_a_whole_import(app):
    assert_grows_like_a_whole_import(app, busy_chat().save(app))


def test_a_log_cut_inside_lines_equals_a_whole_import(app):
    path = busy_chat().save(app)
    assert_grows_like_a_whole_import(app, path, range(50, path.stat().st_size, 997))


def test_reindex_needs_only_the_archive(app):
    app.write(f"{PROJECT}/.project_root", CWD)
    busy_chat().save(app)
    Chat("old").user("go").run(shell("Output: fine")).save_document(app)
    Chat("kid", kind="subagent").user("Check it").save(app, f"{PROJECT}/chats/s1/kid.jsonl")
    assert_reindexes_from_the_archive(app)
