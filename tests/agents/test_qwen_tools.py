"""Qwen Code's tool calls, approvals, todos and file changes."""

import pytest

from sessions_app.models import Event, FileChange, ToolCall
from tests.agents.promises import assert_reindexes_from_the_archive, imported
from tests.agents.qwen_logs import KEY, REFUSAL, USAGE, Chat, Subagent, everything, shell, tool


def calls(*fields):
    return list(ToolCall.objects.order_by("pk").values_list(*fields))


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (shell("make", "no", 3), ("nonzero", 3, "no")),
        (shell("true"), ("ok", 0, "")),
        (shell("cat log", "Exit Code: 9\nSignal: 1"), ("ok", 0, "Exit Code: 9\nSignal: 1")),
        (shell("make", resultDisplay={"type": "shell_result", "output": "all", "exitCode": 2}), ("nonzero", 2, "all")),
        (shell("make", "x", "(none)"), ("error", None, "x")),
        (tool("run_shell_command", {}, error="No.", errorType="execution_denied"), ("rejected", None, "No.")),
    ],
)
def test_a_command_has_its_exit_code_and_its_bare_output(app, call, expected):
    imported(app, Chat().exchange("go", call))
    assert (*calls("status", "exit_code")[0], *app.texts(KEY, "result")) == expected


def test_the_audit_sees_a_failed_run(app):
    assert imported(app, Chat().exchange("go", shell("pytest", "boom", 1)))["checks"]["tests"]["state"] == "failed"


def test_a_background_command_gets_its_exit_code_from_the_notification(app):
    log = Chat().exchange("go", tool("run_shell_command", {"command": "pytest"}, "Background shell started.\nid: bg_1"))
    log.notify(
        "<task-id>bg_1</task-id><kind>shell</kind><status>failed</status><exit-code>1</exit-code>"
        '<output-tail truncated="false">1 failed in 0.1s</output-tail>'
    )
    assert imported(app, log)["checks"]["tests"]["state"] == "failed"
    assert calls("status", "exit_code") == [("nonzero", 1)]


def test_reading_the_output_file_of_a_background_command_gives_its_verdict(app):
    start = tool("run_shell_command", {"command": "pytest"}, "Background shell started.\nid: bg_1")
    read = tool("read_file", {"file_path": "/tmp/shell-bg_1.output"}, "=== 1 failed in 0.1s ===")
    assert imported(app, Chat().user("go").step(start).step(read))["checks"]["tests"]["state"] == "failed"


def test_a_long_output_is_read_only_from_qwen_codes_own_folder(app):
    note = f"Tool output was too large and has been truncated.\nThe full output has been saved to: /old/{'a' * 64}/"
    app.write(f".qwen/tmp/{'a' * 64}/run.output", shell("make", "all of it", 2)[2]["error"])
    app.write(".qwen/settings.json", "{}")
    inside, outside = (tool("run_shell_command", {}, note + name) for name in ("run.output", "../../settings.json"))
    imported(app, Chat().user("go").step(inside).step(outside))
    assert app.texts(KEY, "result") == ["all of it", f"{note}../../settings.json"]
    assert (calls("exit_code"), app.notices(KEY)) == ([(2,), (None,)], ["missing_file"])
    assert_reindexes_from_the_archive(app)


def test_only_a_persons_answer_is_an_approval(app):
    refused = tool("edit", {}, error=REFUSAL, status="cancelled", decision="reject")
    stopped = tool("glob", {}, error="[Operation Cancelled] Reason: Stopped", status="cancelled")
    question = tool("ask_user_question", {"questions": [{"question": "Which?"}]}, decision="accept")
    log = Chat().user("go").step(shell("a", decision="accept"), shell("b"), question).step(refused).step(stopped)
    imported(app, log)
    assert [approval["outcome"] for approval in app.of(KEY, "approvals")] == ["allowed", "denied"]
    assert calls("status") == [("ok",), ("ok",), ("ok",), ("rejected",), ("error",)]


def test_a_subagents_failures_and_refusals_are_told_by_their_text(app):
    Subagent().user("go").step(tool("read_file", {}, error="Missing"), tool("edit", {}, error=REFUSAL)).save(app)
    app.ingest()
    assert calls("status") == [("error",), ("rejected",)]


def test_wrapped_and_former_tools_have_their_kind(app):
    wrapped = tool("tool_call", {"name": "web_fetch", "arguments": {"url": "http://a"}})
    former = [tool("replace", {"file_path": "a"}), tool("search_file_content", {"pattern": "b"}), tool("task", {})]
    imported(app, Chat().exchange("go", wrapped, *former))
    assert calls("kind", "subject") == [("web", "http://a"), ("edit", "a"), ("search", "b"), ("delegate", "")]


def test_a_change_comes_from_the_diff_or_else_from_the_arguments(app):
    imported(app, everything().exchange("more", tool("write_file", {"file_path": "/srv/shop/b", "content": "1\n2\n"})))
    changes = FileChange.objects.order_by("pk").values_list("path", "added", "removed")
    assert list(changes) == [("/srv/shop/cart.py", 1, 1), ("/srv/shop/b", 2, 0)]
    assert app.texts(KEY, "change")[0].startswith("@@ -7,1 +7,1 @@")


def test_only_a_todo_list_that_was_written_counts(app):
    imported(app, everything().exchange("more", tool("todo_write", {"todos": [{"content": "x"}]}, error="Invalid")))
    assert app.texts(KEY, "todos") == ["Fix it"]


def test_one_line_can_answer_several_calls_with_pictures(app):
    requests = [{"functionCall": {"id": key, "name": "read_file", "args": {}}} for key in "ab"]
    parts = [
        {"functionResponse": {"id": "a", "response": {"output": "A picture."}}},
        {"inlineData": {"mimeType": "image/png", "data": "AAAA"}},
        {"functionResponse": {"id": "b", "response": {"error": "Missing"}}},
    ]
    log = Chat().user("go").assistant(*requests, usageMetadata=USAGE)
    imported(app, log.add("tool_result", message={"parts": parts}, toolCallResult={"callId": "b", "status": "error"}))
    assert calls("status") == [("ok",), ("error",)]
    assert [bool(event.detail) for event in Event.objects.filter(kind="result").order_by("pk")] == [True, False]
