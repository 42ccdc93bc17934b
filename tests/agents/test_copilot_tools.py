"""Copilot CLI's tool calls, approvals and todo list."""

from hashlib import sha256

import pytest

from sessions_app.agents.copilot.todos import TodoTable
from sessions_app.models import FileChange, Session, TodoSnapshot
from sessions_app.queries.raw import side_file
from tests.agents.copilot_logs import KEY, Events, bash, sql, tool

DIFF = "\ndiff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n-x\n-x\n+y\n+y\n"
INSERT = "INSERT INTO todos (id, title) VALUES ('a', 'Test; then fix'), ('b', 'It''s done')"


def statuses(app, log):
    log.save(app)
    app.ingest()
    return [(call["status"], call["exit_code"]) for call in app.of(KEY, "tools")]


def outcomes(app):
    return [approval["outcome"] for approval in app.of(KEY, "approvals")]


def test_results_in_any_order_end_their_calls(app):
    calls = [
        bash("make", code=2),
        tool("powershell", {"command": "make"}, "no\n<exited with exit code 1>"),
        tool("bash", {"command": "make"}, shellExecution={"exitCode": 3}),
        tool("view", {"path": "notes"}, "<exited with exit code 1>"),
        tool("view", {"path": "a"}, error={"message": "Path does not exist", "code": "failure"}),
    ]
    expected = [("nonzero", 2), ("nonzero", 1), ("nonzero", 3), ("ok", None), ("error", None)]
    assert statuses(app, Events().exchange("go", *calls)) == expected


def test_approvals_have_their_outcomes(app):
    denied = tool("bash", {"command": "rm a"}, error={"code": "denied"}, decision="denied-interactively-by-user")
    log = Events().user("go").step(denied).step(tool("bash", {"command": "rm b"}, decision="approved-for-location"))
    assert (statuses(app, log), outcomes(app)) == ([("rejected", None), ("ok", None)], ["denied", "allowed"])


def test_an_abort_fails_the_open_call_and_cancels_its_approval(app):
    log = Events().user("go")
    (key,) = log.request(bash("rm a"))
    log.ask(key).add("assistant.turn_end").add("abort")
    log.add("permission.completed", requestId=key, result={"kind": "cancelled"})
    assert (statuses(app, log), outcomes(app)) == ([("error", None)], ["cancelled"])


@pytest.mark.parametrize(
    "last_line",
    [
        "<command started in background with shellId: 4>",
        "<command with shellId: 4 is still running after 30 seconds. Use read_bash to wait.>",
    ],
)
def test_a_background_run_gets_its_verdict_from_a_made_up_call_that_is_no_step(app, last_line):
    log = Events().exchange("go", tool("bash", {"command": "pytest"}, last_line))
    log.add("system.notification", content="It has ended.", kind={"shellId": "4", "exitCode": 1})
    log.add("assistant.message", toolRequests=[{"toolCallId": "r", "name": "read_bash", "arguments": {"shellId": "4"}}])
    log.add("tool.execution_complete", toolCallId="r", **bash("", "2 failed in 40s", 1)[2])
    assert statuses(app, log) == [("nonzero", 1), ("ok", None)]
    session = app.session(KEY)
    assert (session["counts"]["steps"], session["checks"]["tests"]["failed"]) == (2, 2)


def test_a_command_that_the_user_ran_is_no_tool_call(app):
    log = Events().add("tool.user_requested", toolCallId="u", arguments={"command": "ls"})
    log.add("tool.execution_complete", toolCallId="u", isUserRequested=True, result={"content": "a.py"})
    assert (statuses(app, log), app.texts(KEY, "command")) == ([], ["!ls", "a.py"])


def test_edits_are_file_changes_and_a_view_with_a_diff_is_none(app):
    calls = [
        tool("view", {"path": "/v.py"}, result={"detailedContent": DIFF}),
        tool("edit", {"path": "/a.py", "old_str": "x", "new_str": "y"}, result={"detailedContent": DIFF}),
        tool("create", {"path": "/b.py", "file_text": "b\n"}),
        tool("apply_patch", "*** Begin Patch\n*** Add File: /c.py\n+c\n*** End Patch"),
        tool("str_replace_editor", {"command": "str_replace", "path": "/d.py", "old_str": "x", "new_str": "y"}),
    ]
    statuses(app, Events().exchange("go", *calls))
    changes = FileChange.objects.order_by("path").values_list("path", "added", "removed")
    assert list(changes) == [("/a.py", 2, 2), ("/b.py", 1, 0), ("/c.py", 1, 0), ("/d.py", 1, 1)]


def test_a_picture_is_kept_with_the_result_that_names_it(app):
    log = Events().add("session.binary_asset", assetId="x", mimeType="image/png", data="cGljdHVyZQ==")
    statuses(
        app, log.exchange("go", tool("view", {"path": "a.png"}, result={"binaryResultsForLlm": [{"assetId": "x"}]}))
    )
    digest = sha256(b"picture").hexdigest()
    assert side_file(Session.objects.get(), f"sha256:{digest}") == b"picture"
    assert digest in app.run("export", KEY, "--format", "json").out


def test_each_query_that_changes_the_todos_is_a_snapshot(app):
    log = Events().user("go").step(sql(f"{INSERT}; INSERT INTO todo_deps VALUES ('a', 'b')"))
    log.step(sql("SELECT * FROM todos")).step(sql("DELETE FROM todos", error={"message": "locked"}))
    statuses(app, log.step(sql("UPDATE todos SET status = 'done', updated_at = datetime('now') WHERE id LIKE 'b%'")))
    snapshots = TodoSnapshot.objects.order_by("pk").values_list("items", flat=True)
    assert [[(item["content"], item["status"]) for item in items] for items in snapshots] == [
        [("Test; then fix", "pending"), ("It's done", "pending")],
        [("Test; then fix", "pending"), ("It's done", "completed")],
    ]


@pytest.mark.parametrize(
    "statement",
    [
        "ATTACH '{file}' AS todos_copy",
        "VACUUM INTO '{file}' -- todos",
        "DROP TABLE todos",
        "UPDATE todos SET title = zeroblob(1000000000)",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n) UPDATE todos SET title = (SELECT max(i) FROM n)",
        "UPDATE todos SET title = (SELECT count(*) FROM " + ", ".join(f"todos t{n}" for n in range(50)) + ")",
    ],
    ids=["attach", "vacuum", "drop", "huge value", "endless", "huge join"],
)
def test_a_query_from_a_log_reaches_no_file_and_does_not_run_long(tmp_path, statement):
    table = TodoTable()
    table.run(INSERT)
    assert not table.run(statement.format(file=tmp_path / "copy.db"))
    assert (len(table.items()), list(tmp_path.iterdir())) == (2, [])
