import json

import pytest

from sessions_app import transcript
from sessions_app.models import FileChange
from tests.agents.promises import assert_grows_like_a_whole_import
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
    script_output,
)

TWO = 'const a = await tools.exec_command({cmd: "lint"}); const b = await tools.exec_command({cmd: "test"});'
ONE = 'const r = await tools.exec_command({cmd: "test"});'
POLL = 'const r = await tools.write_stdin({session_id: 7, chars: ""});'
APPLY = f"await tools.apply_patch({json.dumps(PATCH)});"


def result(output, **fields):
    return {"wall_time_seconds": 0.05, "output": output, **fields}


def script(code, *printed, **how):
    parts = [part if isinstance(part, str) else json.dumps(part) for part in printed]
    return "exec", code, script_output(*parts, **how)


def ran(*scripts):
    log = Rollout(LEGACY).turn("go")
    for one in scripts:
        log.step(one)
    return log.step(say="Over.").end()


def statuses(log):
    return [(call.name, call.status) for call in records(log, transcript.ToolCall)]


# Work that Codex reports


@pytest.fixture
def two_scripts(app):
    """Import two scripts that run at the same time, of which the second has a failing command."""
    log = Rollout().turn("go").call("a", "exec", "await work()").call("b", "exec", 'tools.exec_command({cmd: "make"})')
    log.ran("exec-1", "make", 2).done("FileChange", id="exec-2", status="completed", changes=CHANGES).ran(
        "exec-3", "ls"
    )
    printed = json.dumps({"wall_time_seconds": 0.1, "exit_code": 0, "output": "a.py"})
    load(app, log.output("a", script_output("{}", printed)).output("b", script_output()))
    return log


def test_a_reported_call_is_nested_in_the_script_that_made_it(app, two_scripts):
    first, second = app.of(two_scripts.key, "tools")
    assert [(inner["kind"], inner["duration_ms"]) for inner in first["nested"]] == [("edit", 50), ("shell", 50)]
    assert endings(second["nested"]) == [("nonzero", 2)]


def test_a_failed_command_fails_only_its_own_script(app, two_scripts):
    first, second = app.of(two_scripts.key, "tools")
    assert (first["output"], first["failed"], second["failed"]) == ("a.py", False, True)


def test_nested_calls_count_as_changes_but_not_as_calls(app, two_scripts):
    session = app.session(two_scripts.key)
    assert (session["counts"]["tool_calls"], FileChange.objects.get().added) == (2, 2)


def test_a_slow_script_goes_on_through_wait(app):
    log = Rollout().turn("go").step(("exec", "await slow()", script_output(state="running with cell ID 3")))
    log.call("w", "wait", {"cell_id": "3"}).ran("exec-1", "make", 1).output("w", script_output())
    load(app, log.call("x", "exec", "await next()").ran("exec-2", "ls").output("x", script_output()))
    calls = [(call["failed"], [inner["command"] for inner in call["nested"]]) for call in app.of(log.key, "tools")]
    assert calls == [(True, ["make"]), (False, []), (False, ["ls"])]


def test_a_command_that_outlives_its_script_stays_with_it(app):
    log = Rollout().exchange("go", ("exec", 'tools.exec_command({cmd: "serve"})', script_output()))
    log.exchange("more", ("exec", "text(1)", script_output()))
    assert load(app, log.ran("exec-1", "serve", -1))["status"] == "completed"
    assert [(call["failed"], len(call["nested"])) for call in app.of(log.key, "tools")] == [(False, 1), (False, 0)]


@pytest.mark.parametrize("reported", [True, False])
def test_a_refusal_inside_a_script_is_recorded(app, reported):
    log = Rollout().turn("go").call("a", "exec", f"await tools.exec_command({json.dumps(ESCALATED)})")
    if reported:
        log.ran("exec-1", "rm -r dist", None, "declined")
    load(app, log.output("a", script_output(REFUSED, state="failed")))
    assert endings(app.of(log.key, "tools")) == [("rejected", None)]
    assert [(asked["outcome"], asked["reason"]) for asked in app.of(log.key, "approvals")] == [("denied", "Clean up?")]


def test_plans_are_read_out_of_javascript(app):
    script = r"""// it's [{step: "a comment"}]
        const plan = [{step: 'Don\'t "panic"', status: `completed`,}, {"step": "\u4fee {it}", status: "pending"}];
        await tools.update_plan({plan}); text("[{step: 'a string'}]");"""
    log = Rollout().exchange("go", ("exec", script, script_output()), ("exec", "tools.update_plan(f([]))]}", ""))
    load(app, log)
    assert app.texts(log.key, "todos") == ['Don\'t "panic"\n修 {it}']


def test_a_reported_command_is_not_inferred_again_from_the_code():
    log = Rollout().turn("go").call("a", "exec", ONE).ran("exec-1", "test").output("a", script_output("ran"))
    assert commands(log) == [("test", "ran", 0, False)]


def test_a_search_in_a_script_is_nested():
    log = Rollout().turn("go").call("a", "exec", "f()").done("Extension", id="exec-1", kind="web.search", query="tax")
    outer, inner = records(log, transcript.ToolCall)
    assert (inner.parent_id, inner.kind, inner.subject) == (outer.id, "web", "tax")


# Work that only the code shows


@pytest.mark.parametrize(
    "code",
    [
        """await Promise.all([tools.exec_command({"cmd": "a 1"}), tools.exec_command({cmd: 'b' + ` 2`})])""",
        """const all = ["a 1", "b 2"]\nawait Promise.all(all.map(cmd => tools.exec_command({cmd})))""",
        """for (const [x, n] of [["a", 1], ["b", 2]]) { await tools.exec_command({cmd: `${x} ${n}`}); }""",
        """const jobs = [{cmd: "a 1"}, {cmd: "b 2"}]; for (const job of jobs) await tools.exec_command({...job});""",
        """const sh = async (cmd) => tools.exec_command({cmd}); await sh("a 1"); await sh(["b", "2"].join(" "));""",
        """async function sh({line}) { return tools.exec_command({cmd: line}) } sh({line: "a 1"}); sh({line: "b 2"})""",
        """// tools.exec_command({cmd: "no"})
        tools.exec_command({cmd: String.raw`a 1`}); f("tools.exec_command()"); tools.exec_command({cmd: "\\x62 2"})""",
    ],
)
def test_commands_are_read_out_of_javascript(code):
    assert commands(ran(script(code, "x", "y"))) == [("a 1", "x", None, False), ("b 2", "y", None, False)]


def test_a_computed_command_keeps_its_output():
    log = ran(script('await tools.exec_command({cmd: "a " + pick()})', "2 passed"))
    assert commands(log) == [("", "2 passed", None, False)]


@pytest.mark.parametrize(
    "printed",
    [
        (result("x", exit_code=0), result("y", exit_code=1)),
        ([result("x", exit_code=0), result("y", exit_code=1)],),
        ("Results", {"a": result("x", exit_code=0), "b": {"value": result("y", exit_code=1)}}),
    ],
)
def test_printed_results_give_exit_codes(printed):
    assert commands(ran(script(TWO, *printed))) == [("lint", "x", 0, False), ("test", "y", 1, False)]


@pytest.mark.parametrize(("last_line", "code"), [("exit=2", 2), ("EXIT_CODE: 0", 0), ("[exit 1]", 1), ("exit 1", None)])
def test_a_script_can_print_the_exit_code_in_its_own_words(last_line, code):
    assert commands(ran(script(ONE + "show(r.exit_code)", "x", last_line)))[0][2] == code


def test_output_that_looks_like_an_exit_code_is_none():
    assert commands(ran(script(ONE, "exit=0")))[0][2] is None


@pytest.mark.parametrize(
    ("code", "printed"),
    [
        (TWO, ["x\ny"]),
        (TWO + "show(a.exit_code)", ["x", "exit=1"]),
        ('["lint", "test"].map(async cmd => { text((await tools.exec_command({cmd})).output) })', ["x", "y"]),
    ],
)
def test_output_that_cannot_be_split_belongs_to_all_commands(code, printed):
    assert commands(ran(script(code, *printed))) == [("lint\ntest", "\n".join(printed), None, False)]


def test_a_polled_command_fails_only_the_script_that_started_it():
    log = ran(script(ONE, result("x", session_id=7)), script(POLL, result("y", exit_code=1)))
    assert commands(log) == [("test", "x\ny", 1, False)]
    assert statuses(log) == [("exec", "error"), ("exec_command", "nonzero"), ("exec", "ok"), ("write_stdin", "ok")]


@pytest.mark.parametrize(("seconds", "running"), [(5.0, True), (1.2, False)])
def test_a_poll_that_answers_early_shows_the_end(seconds, running):
    log = ran(script(ONE, result("x", session_id=7)), script(POLL, "y", seconds=seconds))
    assert commands(log) == [("test", "x\ny", None, running)]


def test_a_command_that_used_up_its_time_still_runs():
    assert commands(ran(script(ONE, "x", seconds=10.2))) == [("test", "x", None, True)]


def test_a_script_can_poll_its_own_command():
    code = ONE + "while (r.session_id) text(await tools.write_stdin({session_id: r.session_id}))"
    log = ran(script(code, result("x", session_id=7), result("y", exit_code=0)))
    assert commands(log) == [("test", "x\ny", 0, False)]


def test_a_slow_scripts_command_gets_what_the_wait_brings():
    waited = ("wait", {"cell_id": "3"}, script_output(json.dumps(result("y", exit_code=1))))
    log = ran(script(ONE, state="running with cell ID 3"), waited)
    assert statuses(log) == [("exec", "error"), ("wait", "ok"), ("exec_command", "nonzero")]


def test_the_command_of_an_unanswered_script_has_no_result():
    log = Rollout(LEGACY).turn("go").call("a", "exec", ONE)
    assert statuses(log) == [("exec", "no_result"), ("exec_command", "no_result")]


def test_a_command_that_may_have_been_left_out_has_no_result():
    assert statuses(ran(script(f"if (ready) {{ {ONE} }}"))) == [("exec", "ok"), ("exec_command", "no_result")]


@pytest.mark.parametrize("reported", [False, True])
def test_a_scripts_patch_counts_once(reported):
    log = Rollout(LEGACY).turn("go").call("a", "exec", APPLY + ONE)
    if reported:
        log.event("patch_apply_end", call_id="exec-1", success=True, changes=CHANGES)
    log.output("a", script_output("{}", "x"))
    assert statuses(log) == [("exec", "ok"), ("apply_patch", "ok"), ("exec_command", "ok")]
    assert [change.added for change in records(log, transcript.FileChange)] == [2]


@pytest.mark.parametrize(
    ("code", "error", "calls"),
    [
        (APPLY + ONE, "apply_patch verification failed: no match", [("exec", "error"), ("apply_patch", "error")]),
        (ONE, "Command blocked by PreToolUse hook: no", [("exec", "rejected"), ("exec_command", "rejected")]),
        (ONE, "SyntaxError: Unexpected token", [("exec", "error")]),
        (ONE, "TypeError: no function", [("exec", "error"), ("exec_command", "no_result")]),
    ],
)
def test_an_exception_ends_a_script(code, error, calls):
    assert statuses(ran(script(code, f"Script error:\n{error}", state="failed"))) == calls


@pytest.mark.parametrize(
    "start",
    [
        "function f() { f(); f() } f();",
        'let a = "x";' + "const a = a + a;" * 80,
        "let a = [1];" + "const a = [a, a];" * 2000,
    ],
    ids=["recursion", "doubled text", "doubled list"],
)
def test_values_that_grow_without_end_cost_nothing(start):
    log = ran(script(start + 'tools.exec_command({cmd: "test", a})', "x"))
    assert commands(log) == [("test", "x", None, False)]


def test_a_growing_log_of_scripts_ends_like_a_whole_one(app):
    log = ran(
        script(APPLY + ONE, result("x", session_id=7)),
        script(POLL, state="running with cell ID 3"),
        ("wait", {"cell_id": "3"}, script_output(json.dumps(result("y", exit_code=1)))),
        script(TWO, state="running with cell ID 4"),
    )
    assert_grows_like_a_whole_import(app, log.save(app))
