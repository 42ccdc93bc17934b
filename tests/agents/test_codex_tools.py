import json

import pytest

from sessions_app import transcript
from sessions_app.agents.codex.outputs import parse_output
from sessions_app.agents.codex.shell import command_line
from sessions_app.agents.codex.tools import describe
from sessions_app.models import FileChange
from tests.agents.rollouts import (
    CHANGES,
    ESCALATED,
    LEGACY,
    PATCH,
    REFUSED,
    Rollout,
    commands,
    endings,
    load,
    records,
    running_output,
    shell,
    shell_output,
)


def test_an_output_gives_its_calls_status_and_exit_code(app):
    outputs = {
        shell_output("Process exited with code 1"): ("ok", 0),
        shell_output("no", 3): ("nonzero", 3),
        "Exit code: 2\nWall time: 1 seconds\nOutput:\nno": ("nonzero", 2),
        "Wall time: 1.5 seconds\naborted by user": ("error", None),
        "aborted by user after 1.6s": ("error", None),
        "error: no such file": ("error", None),
        "failed to parse function arguments: missing field": ("error", None),
        REFUSED: ("rejected", None),
    }
    log = Rollout(LEGACY).exchange("go", *(("exec_command", {"cmd": "x"}, output) for output in outputs))
    load(app, log)
    calls = app.of(log.key, "tools")
    assert (endings(calls), calls[1]["output"]) == (list(outputs.values()), "no")


@pytest.mark.parametrize(("code", "status"), [(0, "ok"), (4, "nonzero")])
def test_a_polled_command_ends_both_calls_even_in_a_later_turn(app, code, status):
    running = "Wall time: 0.3 seconds\nProcess running with session ID 7\nOutput:\n"
    log = Rollout(LEGACY).exchange("start", ("exec_command", {"cmd": "make"}, running))
    load(app, log)
    session = load(app, log.exchange("and?", ("write_stdin", {"session_id": 7}, shell_output("", code))))
    assert endings(app.of(log.key, "tools")) == [(status, code)] * 2
    assert session["counts"]["failed_tool_calls"] == (2 if code else 0)


def test_a_command_reported_after_its_turn_starts_nothing(app):
    log = Rollout().turn("go").call("c", "exec_command", {"cmd": "sleep 9"}).output("c", "aborted by user")
    session = load(app, log.event("turn_aborted").ran("c", "sleep 9", -1))
    assert (session["status"], session["counts"]["turns"], session["counts"]["tool_calls"]) == ("aborted", 1, 1)


@pytest.fixture
def patches(app):
    """Import a patch that fails, one that Codex reports, and one that a shell command applies."""
    added = "*** Begin Patch\n*** Add File: new.py\n+x\n*** End Patch\n"
    log = Rollout(LEGACY).turn("go").step(("apply_patch", PATCH, "apply_patch verification failed: no match"))
    log.call("c", "apply_patch", PATCH).event("patch_apply_end", call_id="c", success=True, changes=CHANGES)
    log.output("c", "Exit code: 0\nOutput:\nSuccess.").step(
        ("shell", {"command": ["apply_patch", added]}, shell("")[2])
    )
    load(app, log)
    return log


def test_a_patch_is_an_edit_or_a_write_of_its_files(app, patches):
    calls = [(call["kind"], call["paths"], call["failed"]) for call in app.of(patches.key, "tools")]
    assert calls == [("edit", ["cart.py"], True), ("edit", ["cart.py"], False), ("write", ["new.py"], False)]


def test_a_patch_counts_its_added_and_removed_lines(patches):
    files = list(FileChange.objects.order_by("pk").values_list("path", "added", "removed"))
    assert files == [("cart.py", 2, 1), ("/shop/cart.py", 2, 1), ("new.py", 1, 0)]


def test_a_reported_diff_replaces_the_requested_one(app, patches):
    assert app.texts(patches.key, "change")[1] == "@@ -1 +1,2 @@\n-old\n+new\n+more"


def test_web_local_shell_and_mcp_calls_get_their_kinds(app):
    log = Rollout().turn("go").item("web_search_call", status="completed", action={"query": "carts"})
    log.item("local_shell_call", call_id="a", action={"command": ["echo", "a b"]})
    log.item("function_call", call_id="b", name="shell", namespace="mcp__box__", arguments="{}")
    log.done("McpToolCall", id="b", status="failed").output("a", shell("")[2]).output("b", "No.")
    assert load(app, log)["counts"]["steps"] == 1
    calls = [(call["name"], call["kind"], call["command"], call["failed"]) for call in app.of(log.key, "tools")]
    assert calls == [
        ("web_search", "web", None, False),
        ("local_shell", "shell", "echo 'a b'", False),
        ("mcp__box__shell", "other", None, True),
    ]


def test_approvals_are_inferred_from_requests_and_refusals(app):
    asks = [("exec_command", ESCALATED, output) for output in (REFUSED, shell_output("", 1), "aborted by user")]
    log = Rollout(LEGACY).exchange("go", *asks, ("apply_patch", PATCH, "patch rejected by user"))
    log.turn("alone", approval_policy="never").step(("exec_command", ESCALATED, "approval policy is Never")).end()
    log.turn("more", approval_policy="on-request").call("c", "exec_command", ESCALATED)
    assert load(app, log)["status"] == "waiting"
    approvals = app.of(log.key, "approvals")
    assert [approval["outcome"] for approval in approvals] == ["denied", "allowed", "cancelled", "denied", "pending"]
    assert (approvals[0]["reason"], approvals[0]["wait_ms"]) == ("Clean up?", None)


def run(command, output):
    return Rollout(LEGACY).exchange("go", ("exec_command", {"cmd": command}, output))


def changed(log):
    return [(change.operation, change.old_path, change.path) for change in records(log, transcript.FileChange)]


# Outputs


@pytest.mark.parametrize(
    "command", ["make", "cat <<EOF\nOutput:\nProcess exited with code 0\n" + "line\n" * 20 + "EOF"]
)
def test_the_header_can_follow_the_repeated_command(command):
    output = f"Command: /bin/sh -c '{command}'\n{shell_output('broken', 2)}"
    assert commands(run(command, output)) == [(command, "broken", 2, False)]


def test_the_wall_time_is_the_tools_own_time():
    assert parse_output("exec_command", "shell", shell_output("")).took_ms == 100


@pytest.mark.parametrize("quoted_twice", [False, True])
def test_a_failure_in_the_sandbox_gives_the_commands_output(quoted_twice):
    stream = json.dumps('open "a": rejected by user\n1 failed')
    value = (
        f"ExecToolCallOutput {{ exit_code: 3, aggregated_output: StreamOutput {{ text: {stream}, "
        "truncated_after_lines: None } }"
    )
    value = f"CreateProcess {{ message: {json.dumps(value)} }}" if quoted_twice else value
    log = run("make", f"exec_command failed for `make`: {value}")
    assert commands(log) == [("make", 'open "a": rejected by user\n1 failed', 3, False)]


@pytest.mark.parametrize(
    ("name", "output", "asked"),
    [
        ("exec_command", "Command blocked by PreToolUse hook: not today", False),
        ("mcp__db__drop", "Tool call blocked by PreToolUse hook: not today", False),
        ("exec_command", 'exec_command failed: CreateProcess { message: "Rejected(\\"`rm` rejected: no\\")" }', False),
        ("apply_patch", "patch rejected: read-only; rejected by user approval settings", False),
        ("apply_patch", "This action was rejected due to unacceptable risk.\nReason: no", True),
        ("exec_command", "exec_command failed for `rm`: This action was rejected due to unacceptable risk.", True),
        ("mcp__db__drop", "Wall time: 0.1 seconds\nOutput:\nuser rejected MCP tool call", True),
    ],
)
def test_a_refusal_is_a_denied_approval_only_if_someone_was_asked(name, output, asked):
    log = Rollout(LEGACY).exchange("go", (name, {}, output))
    assert [call.status for call in records(log, transcript.ToolCall)] == ["rejected"]
    assert [approval.outcome for approval in records(log, transcript.Approval)] == ["denied"] * asked


def test_a_command_that_prints_a_refusal_is_not_refused():
    log = run("cat log", shell_output("Command blocked by PreToolUse hook: not today"))
    assert records(log, transcript.ToolCall)[0].status == "ok"


def test_plain_words_from_a_subagent_tool_are_a_failure():
    log = Rollout(LEGACY).exchange("go", ("spawn_agent", {}, "Pick another type."), ("spawn_agent", {}, "{}"))
    assert [call.status for call in records(log, transcript.ToolCall)] == ["error", "ok"]


# Arguments


def test_a_question_waits_for_the_user():
    action = describe("request_user_input", {"questions": [{"question": "Which port?"}]})
    assert (action.subject, action.asks_user) == ("Which port?", True)


@pytest.mark.parametrize(
    ("name", "given", "limit"),
    [("shell", {}, 10_000), ("shell_command", {"timeout_ms": 5}, 5), ("exec_command", {}, 30_000)],
)
def test_a_command_has_a_time_limit(name, given, limit):
    assert describe(name, given).timeout_ms == limit


@pytest.mark.parametrize(
    "words",
    [
        [r"C:\Program Files\PowerShell\7\pwsh.exe", "-NoProfile", "-Command", r"dotnet test .\src"],
        ["powershell.exe", "-Command", "[Console]::OutputEncoding=[System.Text.Encoding]::UTF8;\ndotnet test .\\src"],
        ["cmd.exe", "/d", "/c", "dotnet", "test", r".\src"],
    ],
)
def test_a_windows_shell_gives_its_script(words):
    assert command_line(words) == r"dotnet test .\src"


@pytest.mark.parametrize(
    ("command", "workdir", "path"),
    [
        (f"apply_patch <<'EOF'\n{PATCH}EOF\n", "/shop/api", "/shop/api/cart.py"),
        (f"cd '../my app' && apply_patch <<'EOF'\n{PATCH}EOF", "/shop/api", "/shop/my app/cart.py"),
        (f"cd api && apply_patch '{PATCH}'", None, "api/cart.py"),
        (["apply_patch", PATCH], r"D:\shop\api", r"D:\shop\api\cart.py"),
        (f"@'\n{PATCH}'@ | apply_patch".replace("\n", "\r\n"), "D:/shop", r"D:\shop\cart.py"),
        (f"$text = @'\n{PATCH}'@; apply_patch $text", None, "cart.py"),
    ],
)
def test_a_patch_in_a_command_is_relative_to_its_folder(command, workdir, path):
    action = describe("shell", {"command": command, "workdir": workdir})
    assert (action.kind, action.subject, action.changes[0].diff) == ("edit", path, "@@\n-old\n+new\n+more")


def test_a_command_that_goes_on_after_its_patch_is_still_a_command():
    action = describe("exec_command", {"cmd": f"apply_patch <<EOF\n{PATCH}EOF\npytest"})
    assert (action.kind, [change.path for change in action.changes]) == ("shell", ["cart.py"])


def test_a_patch_that_is_only_printed_changes_nothing():
    assert describe("exec_command", {"cmd": f"cat <<EOF\n{PATCH}EOF"}).changes == ()


def test_a_patch_is_relative_to_a_turns_other_folder():
    log = Rollout(LEGACY).turn("go", cwd="/other").step(("apply_patch", PATCH, shell_output("")))
    assert changed(log) == [("edit", "", "/other/cart.py")]


@pytest.mark.parametrize("reported", [False, True])
def test_a_patch_deletes_and_moves(reported):
    patch = "*** Begin Patch\n*** Delete File: /a\n*** Update File: /b\n*** Move to: /c\n@@\n-x\n+y\n*** End Patch"
    log = Rollout(LEGACY).turn("go").call("c", "apply_patch", patch)
    if reported:
        changes = {"/a": {"type": "delete", "content": "x"}, "/b": {"type": "update", "move_path": "/c"}}
        log.event("patch_apply_end", call_id="c", changes=changes)
    assert changed(log.output("c", shell_output(""))) == [("delete", "", "/a"), ("rename", "/b", "/c")]


# Commands that outlast their call


def poll(log, output):
    return log.step(("write_stdin", {"session_id": 7}, output))


def report_end(log, output="start\nend\n", code=1):
    return log.event("exec_command_end", call_id="c", aggregated_output=output, exit_code=code)


def start(log):
    return log.output("c", running_output("start\n"))


def last_poll(log):
    return poll(log, shell_output("end\n", 1))


def asked_to_make():
    return Rollout(LEGACY).turn("go").call("c", "exec_command", {"cmd": "make"})


@pytest.mark.parametrize(
    "order",
    [
        (start, last_poll),
        (start, report_end),
        (start, report_end, last_poll),
        (start, last_poll, report_end),
        (report_end, start, last_poll),
    ],
)
def test_a_slow_command_gets_its_output_once_however_its_end_is_logged(order):
    log = asked_to_make()
    for happen in order:
        happen(log)
    [(_, output, exit_code, running)] = commands(log)
    assert (output.split(), exit_code, running) == (["start", "end"], 1, False)


def test_a_command_that_nobody_polls_still_runs():
    assert commands(start(asked_to_make())) == [("make", "start", None, True)]


def test_a_failed_poll_does_not_end_the_command():
    log = poll(start(asked_to_make()), "write_stdin failed: closed")
    assert commands(last_poll(log))[0][2:] == (1, False)


def test_a_command_outlasts_many_polls():
    log = start(asked_to_make())
    for _ in range(50):
        poll(log, running_output())
    assert commands(last_poll(log))[0][2:] == (1, False)


def test_a_command_that_is_stopped_with_codex_has_not_failed():
    log = report_end(start(asked_to_make()), code=-1)
    assert records(log, transcript.ToolCall)[0].status == "ok"
