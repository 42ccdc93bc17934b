"""Claude Code's retries, hooks and bookkeeping."""

import pytest

from sessions_app.models import Step
from tests.agents.claude_logs import START, ClaudeLog, labelled, statuses, turns


def test_an_api_error_is_a_retry_within_its_step(app):
    error = {"status": 529, "error": {"error": {"message": "Busy"}}}
    app.ingest(ClaudeLog().prompt("go").system("api_error", error=error, retryInMs=400.5).say("Done."))
    assert (labelled("retry"), app.session()["time_ms"]["retry"]) == ([("529", "529 Busy")], 400)
    assert Step.objects.get().started_at == START + 1000


def test_a_hook_that_keeps_failing_is_one_error(app):
    log = ClaudeLog().prompt("go")
    for _ in range(2):
        log.bash().attach("hook_blocking_error", hookName="PostToolUse", blockingError={"blockingError": "Untidy"})
    app.ingest(log.say("Done."))
    assert (labelled("error"), turns()) == ([("PostToolUse", "PostToolUse hook: Untidy")], ["completed"])


def test_a_failed_stop_hook_is_told_once(app):
    log = ClaudeLog().prompt("go").say("Done.").attach("hook_non_blocking_error", hookEvent="Stop", stderr="Crashed")
    app.ingest(log.system("stop_hook_summary", hookErrors=["Crashed"]))
    assert labelled("error") == [("Stop", "Stop hook: Crashed")]


def test_a_hook_that_stops_a_prompt_ends_the_turn(app):
    app.ingest(ClaudeLog().prompt("go").user("Operation stopped by hook: not now"))
    assert (app.prompts(), turns()) == (["go"], ["aborted"])


@pytest.mark.parametrize(
    "output",
    [
        "PreToolUse:Bash hook error: [guard]: no",
        "Bash operation blocked by hook:\n- no",
        "Permission for this action was denied.",
        "<tool_use_error>Blocked: sleep 99</tool_use_error>",
    ],
)
def test_a_blocked_call_is_rejected(app, output):
    app.ingest(ClaudeLog().prompt("go").bash(output=output, error=True))
    assert statuses(app) == [("rejected", None)]


def test_bookkeeping_is_not_unknown(app):
    log = ClaudeLog().exchange("go").add("system", content="Running a hook")
    for subtype in ("memory_saved", "scheduled_task_fire", "permission_retry", "agents_killed"):
        log.system(subtype)
    for type in ("content-replacement", "bridge-session", "relocated", "fork-context-ref"):
        log.line(type)
    app.ingest(log)
    assert labelled("unknown") == []
