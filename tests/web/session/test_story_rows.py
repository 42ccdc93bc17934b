"""Which rows the Story leaves out, folds or marks, so that a long session stays readable."""

import re

import pytest

from sessions_app.demo.builder import Call, DshLog, bash, plan, read
from tests.agents.claude_logs import ClaudeLog
from tests.agents.rollouts import Rollout, load, shell
from tests.support.audits import EDIT, FAILING, PASSING, one_turn_log
from tests.support.session_pages import fragment, lines_of


def story_lines(app, key="s1", view="story", **params):
    return lines_of(fragment(app, f"/s/{key}/{view}/", **params))


def with_inner_calls(name, *commands, **more):
    """Return a call that makes a shell call for each command."""
    inner = [
        {"subCallId": f"inner{number}", "name": "bash", "arguments": {"command": command}, "content": []}
        for number, command in enumerate(commands)
    ]
    arguments = {"code": "await tools.bash(...)", "description": "Tidy up"}
    return Call(name, arguments, "finished", during=[("tool/code-dispatch", data) for data in inner], **more)


def log_with(outer_call):
    log = DshLog().turn("Tidy").step(outer_call, think="First this.").step(say="Done.").end()
    outer_key = next(record["data"]["callId"] for record in log.records if record["type"] == "tool/call")
    for record in log.records:
        if record["type"] == "tool/code-dispatch":
            record["data"]["rootCallId"] = outer_key
    return log


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ('cd /a && echo "=== Docs ===" && make docs', "make docs"),
        ("echo '--- docs'\nmake docs", "make docs"),
        ('echo "=== $(make zip) ==="; make docs', 'echo "=== $(make zip) ==="; make docs'),
        ('echo "=== Docs ===" > notes; make docs', 'echo "=== Docs ===" > notes; make docs'),
    ],
)
def test_a_command_is_shown_without_the_heading_that_it_prints_first(app, command, shown):
    app.ingest(one_turn_log(bash(command)))
    assert story_lines(app) == [f"Ran {shown}"]


def test_a_command_is_shown_without_its_leading_cd(app):
    app.ingest(one_turn_log(bash("cd /home/dev/shop\nmake docs")))
    assert story_lines(app) == ["Ran make docs"]


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("gofmt -w /home/dev/shop/src/cart.go", "gofmt -w …/src/cart.go"),
        ("cd /home/dev/shop/src && make docs", "make docs"),
        ("touch /home/dev/shop2/a /mnt/home/dev/shop/b", "touch /home/dev/shop2/a /mnt/home/dev/shop/b"),
    ],
)
def test_a_path_inside_the_project_loses_the_projects_folder(app, command, shown):
    app.ingest(one_turn_log(bash(command)))
    assert story_lines(app) == [f"Ran {shown}"]


def test_an_update_of_the_todos_takes_one_row(app):
    app.ingest(one_turn_log(plan(("Round the total", "in_progress"))))
    assert story_lines(app) == ["Todos"]


def test_a_script_around_one_command_is_shown_as_that_command(app):
    app.ingest(log_with(with_inner_calls("run_code", "make docs")))
    assert story_lines(app) == ["First this.", "Ran make docs"]


def test_a_script_with_several_commands_lists_them_below_it(app):
    app.ingest(log_with(with_inner_calls("run_code", "make docs", "make zip")))
    assert story_lines(app)[1:] == ["Script run_code", "Ran make docs", "Ran make zip"]


def test_a_script_that_failed_by_itself_keeps_its_row(app):
    app.ingest(log_with(with_inner_calls("run_code", "make docs", error=True)))
    assert story_lines(app)[1:] == ["Script run_code", "Ran make docs"]


def test_a_selected_script_keeps_its_row(app):
    app.ingest(log_with(with_inner_calls("run_code", "make docs")))
    script = app.of("s1", "tools")[0]
    assert "Script run_code" in story_lines(app, e=f"n{script['event']}")


@pytest.mark.parametrize("view", ["flow", "reasoning", "audit"])
def test_the_other_views_show_a_scripts_command_too(app, view):
    app.ingest(log_with(with_inner_calls("run_code", "make docs")))
    page = fragment(app, f"/s/s1/{view}/")
    assert "make docs" in page
    assert "run_code" not in page


def test_the_calls_of_a_subagent_fold_below_the_call_that_started_it(app):
    app.ingest(log_with(with_inner_calls("subagent", "make docs", "make zip")))
    assert "2 calls by the subagent" in story_lines(app)


def two_subagents_at_once():
    log = ClaudeLog(old=True).prompt("Look around")
    agents = []
    for name in ("docs", "zip"):
        log.call("Task", {"prompt": name, "description": f"Check {name}"}, name, id="reply")
        agent = ClaudeLog(old=True, agent=name).prompt(name)
        for number in (1, 2):
            agent.call("Bash", {"command": f"make {name}{number}"}, f"{name}{number}").result(key=f"{name}{number}")
        agents.append(agent.records)
    log.records += [{**record, "agentId": None} for pair in zip(*agents, strict=True) for record in pair]
    return log.result(key="docs").result(key="zip").say("Done.")


def calls_of(name):
    return ["2 calls by the subagent", f"Ran make {name}1", f"Ran make {name}2"]


def test_subagents_that_work_at_once_are_told_apart(app):
    app.ingest(two_subagents_at_once())
    assert story_lines(app) == ["Delegated Check docs", *calls_of("docs"), "Delegated Check zip", *calls_of("zip")]


def test_a_subagent_that_began_before_the_loaded_rows_is_named(app):
    app.ingest(two_subagents_at_once())
    lines = story_lines(app, at=app.of("s1", "tools")[1]["event"] + 1)
    assert (lines[0], lines[4]) == ("Subagent, continued Check docs", "Subagent, continued Check zip")


def test_repeats_of_one_call_fold(app):
    app.ingest(one_turn_log(*[Call("poll_queue", {"name": "mail"})] * 4))
    assert '<span class="num">×4</span>' in fragment(app, "/s/s1/story/")


def test_a_fold_of_reads_names_its_files(app):
    app.ingest(one_turn_log(read("src/a.py"), read("src/b.py"), read("src/c.py")))
    assert story_lines(app)[0] == "Read 3 files a.py, b.py, c.py"


@pytest.fixture
def encrypted(app):
    """Import a turn with encrypted reasoning before each of its three commands, and return the session's id."""
    log = Rollout().turn("Build it")
    for target in ("one", "two", "three"):
        log.item("reasoning", summary=[], encrypted_content="c2VhbGVk")
        log.step(shell(f"make {target}"))
    load(app, log.end())
    return log.key


@pytest.mark.parametrize("view", ["story", "audit"])
def test_a_turns_encrypted_reasoning_takes_one_row(app, encrypted, view):
    assert [line for line in story_lines(app, encrypted, view) if "Encrypted" in line] == ["Encrypted reasoning ×3"]


def test_the_reasoning_view_only_counts_encrypted_reasoning(app, encrypted):
    page = fragment(app, f"/s/{encrypted}/reasoning/")
    assert "Encrypted reasoning ×3" in page
    assert "musing" not in page


def test_only_the_reply_that_ends_a_turn_has_a_heading(app):
    app.ingest(DshLog().turn("Go").step(read("a"), say="Looking.").step(say="Done.").end())
    classes = re.findall(r'class="message reply ([^"]*)"', fragment(app, "/s/s1/story/"))
    assert ["remark" in names for names in classes] == [True, False]


def test_a_test_run_shows_its_counts_even_if_a_pipe_hid_its_exit_code(app):
    app.ingest(one_turn_log(bash("pytest | tail", "2 failed, 5 passed in 1s")))
    assert lines_of(fragment(app, "/s/s1/story/"), "badge proof-failed") == ["Tests: 2 failed, 5 passed"]


@pytest.mark.parametrize(
    ("calls", "verdict"),
    [([PASSING], "Tests: 3 passed"), ([FAILING], "Unsupported claim"), ([PASSING, EDIT], "Unsupported claim")],
)
def test_a_claim_has_its_verdict_where_it_stands_with_a_link_to_the_run(app, calls, verdict):
    app.ingest(one_turn_log(*calls, answer="I am done.\n\n- **All** tests pass.\n- The rest is tidy."))
    run = app.of("s1", "tools")[0]
    page = fragment(app, "/s/s1/story/")
    link = re.search(r'tests pass\. <a class="run-link"[^>]*data-e="(\d+)">(.*?)</a></li>', page, re.DOTALL)
    assert int(link[1]) == run["event"]
    assert verdict in link[2]


def test_an_unsupported_claim_is_explained_below_its_reply(app):
    app.ingest(one_turn_log(PASSING, EDIT, answer="All tests pass."))
    assert "before the edit to" in fragment(app, "/s/s1/story/")
