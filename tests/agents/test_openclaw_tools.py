"""OpenClaw's background commands, time limits and subagents' names."""

import json

import pytest

from sessions_app.agents.openclaw.tools import describe
from sessions_app.models import Session
from tests.agents.openclaw_logs import SESSIONS, load
from tests.agents.pi_logs import START, PiLog, call, statuses

PROCESS = "quiet-harbour"


def started():
    details = {"status": "running", "sessionId": PROCESS}
    return PiLog().user("go").tool(call("exec", command="make"), "Still running.", details=details)


@pytest.mark.parametrize(
    ("action", "details", "expected"),
    [
        ("poll", {"sessionId": PROCESS, "status": "running"}, ("ok", None)),
        ("poll", {"sessionId": PROCESS, "status": "completed", "exitCode": 0}, ("ok", 0)),
        ("log", {"sessionId": PROCESS, "status": "completed", "exitCode": 2}, ("nonzero", 2)),
        ("poll", {"sessionId": PROCESS, "status": "failed", "exitSignal": "SIGKILL"}, ("error", None)),
        ("kill", {"status": "completed"}, ("error", None)),
    ],
)
def test_the_process_tool_tells_how_a_command_ended(app, action, details, expected):
    load(app, started().tool(call("process", "c2", action=action, sessionId=PROCESS), "text", details=details))
    assert statuses(app) == [expected, ("ok", None)]


def test_a_poll_that_fails_says_nothing_of_the_command(app):
    poll = call("process", "c2", action="poll", sessionId=PROCESS)
    load(app, started().tool(poll, "Not found", details={"status": "failed"}))
    assert statuses(app) == [("ok", None), ("error", None)]


def test_a_notification_ends_a_command_and_is_no_part_of_the_prompt(app):
    notification = f"System: [2026-02-02 10:40:00 UTC] Exec completed ({PROCESS[:8]}, code 2) :: no rule"
    load(app, started().model("Started.").user(f"{notification}\n\nand now?"))
    assert (statuses(app), app.prompts()) == ([("nonzero", 2)], ["go", "and now?"])


@pytest.mark.parametrize(
    ("arguments", "limit"), [({}, 1_800_000), ({"timeout": 5}, 5000), ({"timeoutSeconds": 0}, None)]
)
def test_a_command_has_the_given_or_the_default_time_limit(arguments, limit):
    assert describe("exec", {"command": "make", **arguments}).timeout_ms == limit


def test_code_mode_runs_no_shell_command():
    assert describe("exec", {"code": "return 1", "command": "return 1"}).kind == "other"


def test_a_subagent_has_its_label_and_its_agent(app):
    index = {
        "agent:main:main": {"sessionId": "s1", "updatedAt": START},
        "agent:coder:subagent:1": {
            "sessionId": "s2",
            "updatedAt": START,
            "spawnedBy": "agent:main:main",
            "label": "Bo",
        },
    }
    app.write(f"{SESSIONS}/sessions.json", json.dumps(index))
    load(app, PiLog("s2").exchange("look"))
    assert Session.objects.values_list("nickname", "role").get(key="s2") == ("Bo", "coder")
