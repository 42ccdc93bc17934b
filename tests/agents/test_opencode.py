"""What OpenCode's messages mean."""

from hashlib import sha256

import pytest

from sessions_app.models import FileChange, Session, Step, ToolCall, Turn
from sessions_app.queries.raw import side_file
from tests.agents.opencode_logs import NO_TOKENS, PICTURE, REFUSAL, TOKENS, Chat, bash, text, tool

ABORTED = {"name": "MessageAbortedError", "data": {"message": "Aborted"}}


def imported(app, chat):
    chat.save(app)
    app.ingest()
    return app.session(chat.key)


def turn_statuses():
    return list(Turn.objects.order_by("pk").values_list("status", flat=True))


def call_statuses(app):
    return [(call["status"], call["exit_code"]) for call in app.of("ses_1", "tools")]


@pytest.mark.parametrize(
    ("version", "tokens", "output"),
    [
        ("1.19.5", {"total": 135}, 15),
        ("1.1.65", {"total": 130}, 10),
        ("1.1.65", {"total": 135}, 15),  # an old session that a new release went on with
        ("1.1.65", {"total": None}, 10),
        ("1.19.5", {"total": None}, 15),
    ],
)
def test_output_includes_reasoning_once(app, version, tokens, output):
    usage = imported(app, Chat(version=version).user("go").reply("Done.", tokens=TOKENS | tokens))["usage"]
    assert [usage[name] for name in ("input", "cache_read", "output", "reasoning")] == [100, 20, output, 5]


def test_added_text_is_context_and_no_prompt(app):
    imported(app, Chat().user("read @a.py", text("a = 1", synthetic=True), text("A hint", ignored=True)).reply("Ok."))
    assert (app.prompts("ses_1"), app.texts("ses_1", "context")) == (["read @a.py"], ["a = 1"])


@pytest.mark.parametrize(("title", "shown"), [({}, "fix the cart"), ({"title": "Cart"}, "Cart")])
def test_the_placeholder_is_no_title(app, title, shown):
    assert imported(app, Chat(**title).exchange("fix the cart"))["title"] == shown


@pytest.mark.parametrize(
    ("call", "status"),
    [
        (bash("make", exit=0), ("ok", 0)),
        (bash("make", exit=2), ("nonzero", 2)),
        (bash("make", "User aborted the command", exit=None), ("error", None)),
        (tool("read", {"filePath": "a"}, error="File not found"), ("error", None)),
        (tool("bash", {"command": "ls"}, error="The user has specified a rule which prevents it"), ("rejected", None)),
    ],
)
def test_a_call_ends_as_its_state_says(app, call, status):
    imported(app, Chat().exchange("go", call))
    assert (call_statuses(app), app.of("ses_1", "approvals")) == ([status], [])


@pytest.mark.parametrize(
    ("error", "turn"),
    [
        (f"{REFUSAL}.", "aborted"),
        (f"Error: {REFUSAL}.", "aborted"),
        (f"{REFUSAL} with the following feedback: no", "running"),
    ],
)
def test_a_refusal_is_a_denied_approval_and_ends_the_turn_without_feedback(app, error, turn):
    imported(app, Chat().user("go").reply(tool("bash", {"command": "rm -r out"}, error=error)))
    assert [approval["outcome"] for approval in app.of("ses_1", "approvals")] == ["denied"]
    assert turn_statuses() == [turn]


def test_an_aborted_reply_is_a_step_and_a_failed_request_is_not(app):
    chat = Chat().user("one").reply("Half a", error=ABORTED)
    chat.user("two").reply(error={"name": "APIError", "data": {"message": "Bad request"}})
    assert imported(app, chat)["counts"]["steps"] == 1
    assert (turn_statuses(), app.texts("ses_1", "error")) == (["aborted", "failed"], ["Bad request"])


def test_an_automatic_compaction_has_tokens_and_stays_in_its_turn(app):
    chat = Chat().user("go").reply(bash("ls")).user({"type": "compaction", "auto": True}).reply("So far.", summary=True)
    session = imported(app, chat.user(text("Continue", synthetic=True)).reply("Done."))
    assert (session["counts"]["steps"], session["usage"]["output"], turn_statuses()) == (2, 45, ["completed"])
    assert app.texts("ses_1", "compaction") == ["So far."]


def test_a_prompt_typed_during_a_step_joins_its_turn(app):
    chat = Chat().user("go").reply(bash("ls")).user("in Chinese").reply("好。")
    chat.messages[2].info["time"]["created"] -= 150
    imported(app, chat)
    assert (app.prompts("ses_1"), turn_statuses()) == (["go", "in Chinese"], ["completed"])


def test_a_step_knows_when_its_reasoning_and_its_text_began(app):
    imported(app, Chat().user("go").reply({"type": "reasoning", "text": "So."}, "Done."))
    step = Step.objects.get()
    assert (step.first_token_at - step.started_at, step.text_at - step.started_at) == (100, 300)


@pytest.mark.parametrize(("command", "ms"), [("pytest", 60_000), ("echo " + "long " * 200, 100)], ids=["short", "long"])
def test_a_start_that_was_moved_to_the_latest_output_is_taken_from_the_id(app, command, ms):
    chat = Chat().user("go").running(bash(command))
    part = chat.messages[-1].parts[0]
    part["id"] = f"prt_{chat.now % (1 << 36):09x}001abc"
    chat.now += 60_000
    part["state"]["time"] = {"start": chat.now - 100, "end": chat.now}
    imported(app, chat.end())
    call = ToolCall.objects.get()
    assert call.ended_at - call.started_at == ms


def test_a_command_that_the_user_ran_is_no_tool_call(app):
    chat = Chat().user(text("The following tool was executed by the user", synthetic=True))
    counts = imported(app, chat.reply(bash("ls", "a.py"), tokens=NO_TOKENS))["counts"]
    assert (counts["steps"], counts["tool_calls"], app.texts("ses_1", "command")) == (0, 0, ["!ls", "a.py"])


def test_edits_writes_and_patches_are_file_changes(app):
    diff = "Index: a.py\n--- a.py\n+++ a.py\n@@ -1,2 +1,2 @@\n-x\n-x\n+y\n+y\n"
    edit = tool("edit", {"filePath": "/a.py", "oldString": "x", "newString": "y"}, metadata={"diff": diff})
    patch = tool("apply_patch", {"patchText": "*** Begin Patch\n*** Add File: /c.py\n+c\n*** End Patch"})
    imported(app, Chat().exchange("go", edit, tool("write", {"filePath": "/b.py", "content": "b\n"}), patch))
    changes = FileChange.objects.order_by("pk").values_list("path", "added", "removed")
    assert list(changes) == [("/a.py", 2, 2), ("/b.py", 1, 0), ("/c.py", 1, 0)]


def test_the_audit_sees_a_failed_run(app):
    assert (
        imported(app, Chat().exchange("go", bash("pytest", "1 failed in 0.1s", 1)))["checks"]["tests"]["state"]
        == "failed"
    )


def test_a_todo_list_is_a_snapshot(app):
    todos = [{"content": "Fix it", "status": "in_progress", "priority": "high"}]
    imported(app, Chat().exchange("go", tool("todowrite", {"todos": todos}, metadata={"todos": todos})))
    assert app.texts("ses_1", "todos") == ["Fix it"]


def test_pictures_are_kept(app):
    imported(app, Chat().exchange("go", tool("read", {"filePath": "a.png"}, attachments=[PICTURE])))
    assert side_file(Session.objects.get(), f"sha256:{sha256(b'picture').hexdigest()}") == b"picture"


def test_a_subagent_is_linked_to_its_call(app):
    Chat("ses_2", parentID="ses_1", title="Look (@explore subagent)").exchange("look around").save(app)
    imported(app, Chat().exchange("go", tool("task", {"description": "Look"}, metadata={"sessionId": "ses_2"})))
    child = Session.objects.get(key="ses_2")
    assert (child.parent.key, child.spawned_by.name, child.role) == ("ses_1", "task", "explore")


def test_a_fork_counts_only_its_own_turns_and_finds_its_parent_later(app):
    parent = Chat().exchange("one")
    fork = parent.fork("ses_0").exchange("two")
    alone = imported(app, fork)
    assert (alone["parent_id"], alone["usage"]["output"], app.prompts("ses_0")) == (None, 15, ["two"])
    assert imported(app, parent.exchange("three"))["usage"]["output"] == 30
    linked = app.session("ses_0")
    assert (linked["parent_id"], linked["usage"], linked["started_at"]) == (
        "ses_1",
        alone["usage"],
        alone["started_at"],
    )


def test_a_fork_without_a_turn_of_its_own_has_no_tokens(app):
    parent = Chat().exchange("one")
    parent.save(app)
    fork = imported(app, parent.fork("ses_0"))
    assert (fork["parent_id"], fork["counts"]["turns"], fork["usage"]["output"]) == ("ses_1", 0, None)


def test_the_resume_command_names_the_session(app):
    assert imported(app, Chat().exchange("go"))["resume_command"] == "cd /srv/shop && opencode --session ses_1"
