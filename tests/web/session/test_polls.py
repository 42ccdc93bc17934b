"""A command that keeps running is polled. The polls are named after it, and it gets their output and its exit code."""

import pytest

from sessions_app.models import Failure
from tests.agents.claude_logs import ClaudeLog
from tests.agents.rollouts import LEGACY, Rollout, load, shell_output
from tests.support.session_pages import fragment, lines_of

RUNNING = "Wall time: 0.3 seconds\nProcess running with session ID 7\nOutput:\n"


def polled_make(app, *outputs):
    log = Rollout(LEGACY).turn("Build").step(("exec_command", {"cmd": "make"}, f"{RUNNING}first part"))
    for output in outputs:
        log.step(("write_stdin", {"session_id": 7}, output))
    load(app, log.end())
    return log.key


def inspect_first_call(app, key):
    return fragment(app, f"/s/{key}/inspector", e=f"n{app.of(key, 'tools')[0]['event']}")


def test_a_poll_is_named_after_its_command(app):
    key = polled_make(app, shell_output("done"))
    assert lines_of(fragment(app, f"/s/{key}/story/")) == ["Ran make", "Checked on make"]
    assert ">Checked on</b>" in fragment(app, f"/s/{key}/flow/")


@pytest.mark.parametrize(
    ("keys", "output", "line"),
    [
        ("yes\n", RUNNING, "Typed yes ⏎"),
        ("\n", RUNNING, "Typed ⏎"),
        ("\x03", shell_output("", 130), "Typed ^C"),
        ("q", "write_stdin failed: closed", "Tried to type q write_stdin failed: closed"),
    ],
)
def test_input_to_a_running_command_is_shown_as_typed(app, keys, output, line):
    log = Rollout(LEGACY).turn("Build").step(("exec_command", {"cmd": "make"}, RUNNING))
    load(app, log.step(("write_stdin", {"session_id": 7, "chars": keys}, output)).end())
    assert lines_of(fragment(app, f"/s/{log.key}/story/")) == ["Ran make", line]


def test_a_polled_command_fails_once(app):
    key = polled_make(app, shell_output("bash: cc: command not found", 127))
    summary = fragment(app, f"/s/{key}/")
    assert "Along the way: 1 failed call" in summary
    assert fragment(app, f"/s/{key}/timeline/").count('class="marker b-failed"') == 1
    assert fragment(app, f"/s/{key}/story/").count('class="badge failed"') == 1
    assert [failure.call.name for failure in Failure.objects.all()] == ["exec_command"]


def test_a_poll_that_fails_by_itself_is_a_failure(app):
    key = polled_make(app, "write_stdin failed: closed")
    assert [call["status"] for call in app.of(key, "tools")] == ["ok", "error"]


def test_the_command_shows_the_output_of_its_polls_in_order(app):
    key = polled_make(app, f"{RUNNING}second part", RUNNING, shell_output("third part"))
    page = inspect_first_call(app, key)
    assert page.index("first part") < page.index("second part") < page.index("third part")
    assert page.count("Later output") == 2


def test_of_many_parts_the_last_are_shown_and_the_others_counted(app):
    page = inspect_first_call(app, polled_make(app, *(f"{RUNNING}part {number}." for number in range(1, 12))))
    assert ("part 3." in page, "part 4." in page, "part 11." in page) == (False, True, True)
    assert "only their own rows show: 3" in page


@pytest.mark.parametrize(("tool", "field"), [("TaskOutput", "task_id"), ("BashOutput", "bash_id")])
def test_claude_codes_polls_read_the_same(app, tool, field):
    log = ClaudeLog().prompt("Build").background("make").call(tool, {field: "b1"})
    app.ingest(log.result("<status>completed</status><exit_code>0</exit_code><output>linked</output>").say("Done."))
    assert lines_of(fragment(app, "/s/s1/story/")) == ["Ran make", "Checked on make"]
    assert "linked" in inspect_first_call(app, "s1")
