"""Claude Code's tools: their limits, run times, output and changes."""

import pytest

from sessions_app.agents.claude.tools import describe
from sessions_app.models import FileChange, ToolCall
from sessions_app.recorder import Recorder
from tests.agents.claude_logs import ClaudeLog, statuses, text


@pytest.mark.parametrize(
    ("tool", "given", "timeout_ms"),
    [
        ("Bash", {}, 120_000),
        ("Bash", {"timeout": 5000}, 5000),
        ("PowerShell", {"timeout": "300000"}, 300_000),
        ("WebFetch", {"timeout": 5000}, None),
    ],
)
def test_a_shell_command_has_a_time_limit(tool, given, timeout_ms):
    assert describe(tool, given).timeout_ms == timeout_ms


@pytest.mark.parametrize(
    ("tool", "given"),
    [("AskUserQuestion", {"questions": [{"question": "Round up?"}]}), ("ExitPlanMode", {"plan": "# Round up?\nYes."})],
)
def test_questions_and_plans_ask_the_user(tool, given):
    action = describe(tool, given)
    assert (action.asks_user, action.subject) == (True, "Round up?")


def test_run_times_come_from_progress_records_and_results(monkeypatch):
    run_times = []
    monkeypatch.setattr(Recorder, "result", lambda *_, ran_ms, **__: run_times.append(ran_ms))
    log = ClaudeLog().prompt("go").call("Bash", {})
    log.time += 90_000
    log.progress("t1", elapsedTimeSeconds=3).result()
    log.call("Glob", {}, "t2").result(key="t2", toolUseResult={"durationMs": 40})
    log.call("WebSearch", {}, "t3").result(key="t3", toolUseResult={"durationSeconds": 1.5})
    log.call("Bash", {}, "t4").result(key="t4").read()
    assert run_times == [4000, 40, 1500, None]


def test_powershell_is_a_shell(app):
    app.ingest(ClaudeLog().prompt("go").call("PowerShell", {"command": "dir"}).result("Exit code 1\r\nNo", error=True))
    assert (statuses(app), ToolCall.objects.values_list("kind", "subject").get()) == (
        [("nonzero", 1)],
        ("shell", "dir"),
    )


def test_spilled_output_comes_from_the_details_where_its_file_is_gone(app):
    whole = "line\n" * 50 + "3 passed"
    preview = "<persisted-output>\nSaved to: /gone.txt\nline"
    app.ingest(ClaudeLog().prompt("go").bash(output=preview, toolUseResult={"stdout": whole}))
    assert app.texts("s1", "result") == [whole]


def test_an_identical_write_changes_no_lines(app):
    details = {"type": "update", "filePath": "a.py", "structuredPatch": []}
    log = ClaudeLog().prompt("go").call("Write", {"file_path": "a.py", "content": "a\n"})
    app.ingest(log.result(toolUseResult=details))
    assert not FileChange.objects.exclude(added=0, removed=0).exists()


def test_the_advisor_is_a_call_inside_the_reply(app):
    log = ClaudeLog().prompt("go").block({"type": "server_tool_use", "id": "v", "name": "advisor", "input": {}}, "m")
    log.block({"type": "advisor_tool_result", "tool_use_id": "v", "content": {"text": "Round down."}}, "m")
    app.ingest(log.block(text("Done."), "m"))
    assert [(call["status"], call["output"]) for call in app.of("s1", "tools")] == [("ok", "Round down.")]
    assert app.session()["status"] == "completed"
