"""DSH's shells, jobs, editor and other tools."""

import pytest

from sessions_app.agents.dsh.tools import describe
from sessions_app.demo.builder import Call, DshLog, bash, write
from sessions_app.models import FileChange, Session, ToolCall, Usage
from tests.agents.pi_logs import labelled, statuses
from tests.agents.promises import assert_grows_like_a_whole_import

MOVED = "compiling\n[still running after 60000ms; moved to background job bash-1]\nRead it later."
STARTED = "started background job bash-1"


def first_call_key(log):
    return next(record["data"]["callId"] for record in log.records if record["type"] == "tool/call")


def settle(log, status, detail):
    job = {"jobId": "bash-1", "toolCall": {"callId": first_call_key(log)}, "status": status, "detail": detail}
    return log.event("job/settled", job)


def poll(output, tool="job_output"):
    return Call(tool, {"job_id": "bash-1"}, output)


def changes():
    return list(FileChange.objects.order_by("pk").values_list("path", "added", "removed"))


@pytest.mark.parametrize("shell", ["bash", "pwsh"])
@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("half of it\n[Command timed out or OOM]", ("error", None)),
        ("half of it", ("error", None)),
        ("bye\n[shell exited: code 3]", ("nonzero", 3)),
        ("[shell exited: code 0]", ("ok", 0)),
        ("[shell killed by signal: SIGKILL]", ("error", None)),
    ],
)
def test_a_reset_of_a_persistent_shell_is_an_error_unless_it_has_an_exit_code(app, shell, output, expected):
    reset = f"The persistent {shell} shell was reset; it starts afresh."
    app.ingest(DshLog().exchange("go", Call(shell, {"command": "make"}, f"{output}\n{reset}")))
    assert statuses(app) == [expected]


@pytest.mark.parametrize("output", [MOVED, STARTED])
@pytest.mark.parametrize(
    ("status", "detail", "expected"),
    [
        ("completed", "exit code: 2; a note", ("nonzero", 2)),
        ("completed", "exit code: 0", ("ok", 0)),
        ("killed", "signal: SIGTERM", ("error", None)),
    ],
)
def test_a_job_that_settles_in_a_later_turn_ends_its_call(app, output, status, detail, expected):
    app.ingest(settle(DshLog().exchange("go", bash("make", output)).turn("and?"), status, detail))
    assert statuses(app) == [expected]


def test_a_job_may_settle_before_its_call_has_a_result(app):
    log = settle(DshLog().turn("go").step(bash("make", None)), "completed", "exit code: 2")
    app.ingest(log.result(first_call_key(log), STARTED))
    assert statuses(app) == [("nonzero", 2)]


def test_polls_give_a_job_its_output_and_exit_code(app):
    polls = poll("(no new output)\n[status: running]"), poll("error: no rule\n[status: completed, exit code: 2]")
    log = DshLog(version=0).exchange("go", bash("make", STARTED), *polls)
    assert_grows_like_a_whole_import(app, log.save(app.home, compressed=False))
    assert statuses(app) == [("nonzero", 2), ("ok", None), ("ok", None)]
    assert ToolCall.objects.get(name="bash").preview == "error: no rule"


def test_a_job_that_is_still_running_has_no_exit_code(app):
    app.ingest(DshLog().exchange("go", bash("make", STARTED), poll("exit code: 2\n[status: running]")))
    assert statuses(app)[0] == ("ok", None)


def test_a_notice_ends_a_job(app):
    notice = "background job bash-1 (bash: make) finished [status: completed, exit code: 2]. Go and read it."
    app.ingest(DshLog(version=0).exchange("go", bash("make", STARTED)).turn().message(notice, "plugin"))
    assert statuses(app) == [("nonzero", 2)]


def test_a_killed_job_did_not_succeed(app):
    kill = poll("requested cancellation of job bash-1", "job_kill")
    app.ingest(DshLog().exchange("go", bash("make", STARTED), kill))
    assert statuses(app) == [("error", None), ("ok", None)]


def test_text_typed_into_a_terminal_is_a_command_without_an_exit_code(app):
    app.ingest(DshLog().exchange("go", Call("terminal_send", {"text": "make"}, "built\n[session: running]")))
    assert list(ToolCall.objects.values_list("kind", "subject", "exit_code")) == [("shell", "make", None)]


@pytest.mark.parametrize(
    ("arguments", "kind", "changed"),
    [
        ({"command": "view"}, "read", []),
        ({"command": "create", "file_text": "a\nb\n"}, "write", [("/app/a.py", 2, 0)]),
        ({"command": "str_replace", "old_str": "a", "new_str": "b"}, "edit", [("/app/a.py", 1, 1)]),
        ({"command": "str_replace", "old_str": "a", "new_str": None}, "edit", [("/app/a.py", 0, 1)]),
        ({"command": "insert", "insert_line": 1, "new_str": "b"}, "edit", [("/app/a.py", 1, 0)]),
    ],
)
def test_the_editor_tools_command_decides_its_kind_and_changes(app, arguments, kind, changed):
    app.ingest(DshLog().exchange("go", Call("str_replace_editor", {"path": "/app/a.py", **arguments})))
    assert (ToolCall.objects.get().kind, changes()) == (kind, changed)


@pytest.mark.parametrize(("verb", "added"), [("Created", 1), ("Updated", 0)])
def test_a_write_without_diffs_adds_lines_only_to_a_new_file(app, verb, added):
    output = f"<content>\n{verb} file\n</content>"
    call = Call("write", {"file_path": "/app/a.py", "content": "a"}, output, meta={"diffs": []})
    app.ingest(DshLog().exchange("go", call))
    assert changes() == [("/app/a.py", added, 0)]


@pytest.mark.parametrize(("folder", "path"), [("/app/web", "/app/web/a.py"), ("D:\\web", "D:\\web\\a.py")])
def test_paths_follow_a_change_of_directory(folder, path):
    assert describe("read", {"file_path": "a.py"}, folder).subject == path


def test_a_write_is_relative_to_the_changed_directory(app):
    app.ingest(DshLog().event("working-directory/change", {"cwd": "/app/web"}).exchange("go", write("a.py", "a")))
    assert changes() == [("/app/web/a.py", 1, 0)]


def test_a_search_shows_all_its_queries():
    assert describe("web_search", {"queries": ["tax rates", "税率"]}).subject == "tax rates\n税率"


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        ({}, 300_000),
        ({"description": "Build"}, 120_000),
        ({"description": "Build", "timeoutMs": 5000}, 5000),
        ({"description": "Build", "timeoutMs": 9_000_000}, 600_000),
    ],
)
def test_a_command_has_a_time_limit(arguments, limit):
    assert describe("bash", {"command": "make", **arguments}).timeout_ms == limit


def test_a_question_waits_for_the_user():
    action = describe("ask_user_question", {"questions": [{"id": "q", "question": "Which port?"}]})
    assert (action.asks_user, action.subject) == (True, "Which port?")


@pytest.mark.parametrize("kind", ["subagent-report", "coordinator", "team-message"])
def test_a_message_from_another_agent_is_a_report(app, kind):
    app.ingest(DshLog().turn().message("Found it.", kind))
    assert labelled(app, "report") == [("", "Found it.")]


def test_each_model_call_has_the_provider_that_was_asked(app):
    log = DshLog()
    for provider in ("deepseek", "openrouter"):
        log.event("request/header", {"header": {"config": {"provider": provider, "model": "m"}}}).exchange("go")
    app.ingest(log)
    assert list(Usage.objects.order_by("pk").values_list("provider", flat=True)) == ["deepseek", "openrouter"]


def test_only_a_subagent_has_its_preset_as_a_role(app):
    parent = DshLog(agentPreset="standard").exchange("go")
    child = parent.subagent("s2", "Look").event("agent-preset/selected", {"agentPreset": "reviewer"})
    app.ingest(parent, child.exchange("look"))
    assert dict(Session.objects.values_list("key", "role")) == {"s1": "", "s2": "reviewer"}
