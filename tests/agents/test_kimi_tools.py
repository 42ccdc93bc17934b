"""Kimi Code CLI's tool calls, approvals, todos, file changes and side files."""

import pytest

from sessions_app.models import Approval, Event, FileChange, Session, TodoSnapshot, ToolCall
from tests.agents.kimi_logs import KEY, Wire, bash, everything, tool
from tests.agents.promises import assert_reindexes_from_the_archive, imported


def calls(*fields):
    return list(ToolCall.objects.order_by("pk").values_list(*fields))


def notification(output, attributes=""):
    preview = f'<output-preview bytes="9">\nThe output:\n{output}\n</output-preview>'
    return f'<notification id="n"{attributes}>\nIt ended.\n{preview}\n</notification>'


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (bash("make", "no", 3), ("nonzero", 3)),
        (tool("Bash", {"command": "true"}), ("ok", 0)),
        (bash("cat log", "Command failed with exit code: 9."), ("ok", 0)),
        (tool("Bash", {}, "Command failed with exit code: 9.\nInterrupted by user", isError=True), ("error", None)),
        (tool("Read", {"path": "a"}, "It does not exist.", isError=True), ("error", None)),
    ],
)
def test_a_call_has_its_status_and_exit_code(app, call, expected):
    imported(app, Wire().exchange("go", call))
    assert calls("status", "exit_code") == [expected]


def test_the_audit_sees_a_failed_run(app):
    assert imported(app, Wire().exchange("go", bash("pytest", "boom", 1)))["checks"]["tests"]["state"] == "failed"


def test_a_background_command_gets_its_exit_code_when_its_task_ends(app):
    log = Wire().exchange("go", bash("pytest", "task_id: t1\npid: 7\nstatus: running\nautomatic_notification: true"))
    imported(app, log)
    assert calls("status", "exit_code") == [("ok", None)]
    log.add("task.terminated", info={"taskId": "t1", "status": "failed", "exitCode": 1})
    session = imported(app, log.exchange(notification("1 failed in 0.1s"), kind="task", taskId="t1"))
    assert calls("preview") == [("1 failed in 0.1s",)]
    assert (calls("status", "exit_code"), session["checks"]["tests"]["state"]) == ([("nonzero", 1)], "failed")


def test_the_answer_of_a_background_subagent_is_a_report(app):
    imported(app, Wire().exchange(notification("a &lt; b", ' agent_id="agent-0"'), kind="task"))
    assert (app.texts(KEY, "report"), app.prompts(KEY)) == (["a < b"], [])


def test_an_approval_comes_before_its_call_and_is_tied_to_it(app):
    refused = tool("Bash", {"command": "rm a"}, "Not run.", isError=True, decision="rejected")
    imported(app, Wire().exchange("go", bash("ls", decision="approved"), refused))
    approvals = Approval.objects.order_by("pk").values_list("outcome", "call__subject")
    assert list(approvals) == [("allowed", "ls"), ("denied", "rm a")]
    assert calls("status", "wait_ms") == [("ok", 1000), ("rejected", 1000)]


def test_an_open_request_makes_the_session_wait_until_the_turn_is_cancelled(app):
    log = Wire().user("go").request().add("interaction.request", id="q", kind="question").ask("c")
    imported(app, log)
    assert Session.objects.get().status == "waiting"
    assert imported(app, log.end("cancelled"))["status"] == "aborted"
    assert [approval["outcome"] for approval in app.of(KEY, "approvals")] == ["cancelled"]


def test_an_older_log_has_only_the_answer(app):
    log = everything()
    log.lines = [line for line in log.lines if not line["type"].startswith("interaction.")]
    imported(app, log)
    assert list(Approval.objects.values_list("outcome", "asked_at", "call__name")) == [("allowed", None, "Edit")]


def test_todos_come_from_the_store_and_not_from_a_call_that_reads_them(app):
    imported(app, everything())
    assert [snapshot.items for snapshot in TodoSnapshot.objects.all()] == [
        [{"content": "Fix it", "status": "completed"}]
    ]


def test_changes_have_absolute_paths_and_an_append_removes_nothing(app):
    write = {"path": "/srv/shop/b", "content": "1\n2\n"}
    log = everything().exchange("write", tool("Write", write))
    imported(app, log.exchange("append", tool("Write", write | {"content": "3\n", "mode": "append"})))
    changes = FileChange.objects.order_by("pk").values_list("path", "added", "removed")
    assert list(changes) == [("/srv/shop/cart.py", 1, 1), ("/srv/shop/b", 2, 0), ("/srv/shop/b", 1, 0)]


def test_pictures_are_kept_from_each_place(app):
    urls = ["kimi-file://f_1?budget=original", "blobref:image/png;ab", "data:image/png;base64,AAAA", "http://a/b.png"]
    log = Wire().exchange("go", tool("ReadMediaFile", {}, [{"imageUrl": {"url": url}} for url in urls]))
    app.write(f"{log.folder()}/media/f_1.jpg", "one")
    app.write(f"{log.folder()}/agents/main/blobs/ab", "two")
    assert imported(app, log)["notices"] == []
    assert len(Event.objects.get(kind="result").detail["images"]) == 3
    assert_reindexes_from_the_archive(app)


def test_a_long_output_is_read_only_from_the_sessions_folder(app):
    note = "Tool output exceeded 50000 characters; it was saved.\noutput_path: C:\\old\\agents\\{}\npreview"
    inside, outside = note.format("main\\tool-results\\a.txt"), note.format("..\\..\\private.txt")
    log = Wire().user("go").step(bash("make", inside, 2)).step(bash("make", outside))
    app.write(f"{log.folder()}/agents/main/tool-results/a.txt", "all of it")
    app.write(f"{log.folder()}/../private.txt", "private")
    imported(app, log)
    assert (app.texts(KEY, "result"), calls("exit_code")) == (["all of it", outside], [(2,), (0,)])
    assert app.notices(KEY) == ["missing_file"]
