"""Hermes's background commands, file operations and billing details."""

import pytest

from sessions_app.agents.hermes.tools import ToolResult, changes_made, describe
from sessions_app.models import Session, Usage
from tests.agents.hermes_home import Home, answer, call, result, shell, user
from tests.agents.pi_logs import statuses

STARTED = user("go"), *shell("c1", "make", "Started", session_id="proc_1", pid=7)


@pytest.fixture
def hermes(app, monkeypatch):
    monkeypatch.delenv("HERMES_HOME", raising=False)
    return Home(app.home / ".hermes")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"status": "running", "pid": 7, "output_preview": "compiling"}, ("ok", None)),
        ({"status": "exited", "pid": 7, "exit_code": 0}, ("ok", 0)),
        ({"status": "exited", "exit_code": 2, "output": "no rule"}, ("nonzero", 2)),
        ({"status": "killed"}, ("error", None)),
    ],
)
def test_the_process_tool_tells_how_a_command_ended(app, hermes, fields, expected):
    hermes.session().say(*STARTED, call("c2", "process", action="poll", session_id="proc_1"), result("c2", fields))
    app.ingest()
    assert statuses(app) == [expected, ("ok", None)]


def test_a_notification_ends_a_command(app, hermes):
    notification = "[IMPORTANT: Background process proc_1 exited (exit code 2).\nCommand: make\nOutput:\nno rule]"
    hermes.session().say(*STARTED, answer("Started."), user(notification))
    app.ingest()
    assert statuses(app) == [("nonzero", 2)]


def test_a_patch_deletes_and_renames():
    diff = "--- a/old.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n# Moved: a.py -> b.py\n# Deleted: c.bin"
    changes = changes_made(ToolResult({"diff": diff}, diff, ""))
    assert [(change.path, change.operation, change.old_path, change.count("-")) for change in changes] == [
        ("old.py", "delete", "", 1),
        ("b.py", "rename", "a.py", 0),
        ("c.bin", "delete", "", 0),
    ]


@pytest.mark.parametrize(("status", "cost", "recorded"), [("estimated", 0.5, 0.5), ("unknown", 0, None)])
def test_a_session_keeps_its_provider_and_a_known_cost(app, hermes, status, cost, recorded):
    billing = {"billing_provider": "openrouter", "cost_status": status, "estimated_cost_usd": cost}
    hermes.script("".join(f"ALTER TABLE sessions ADD {column};" for column in billing))
    hermes.session(input_tokens=10, **billing).say(user("go"), answer("Done."))
    app.ingest()
    assert Usage.objects.values_list("provider", "recorded_usd").get() == ("openrouter", recorded)
    assert Session.objects.get().provider == "openrouter"


@pytest.mark.parametrize(("arguments", "limit"), [({}, 180_000), ({"timeout": 5}, 5000)])
def test_a_command_has_the_given_or_the_default_time_limit(arguments, limit):
    assert describe("terminal", {"command": "make", **arguments}).timeout_ms == limit


def test_a_question_waits_for_the_user():
    action = describe("clarify", {"question": "Which port?"})
    assert (action.asks_user, action.subject) == (True, "Which port?")
