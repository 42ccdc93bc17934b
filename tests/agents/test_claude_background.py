"""Claude Code's commands that go on in the background."""

import pytest

from tests.agents.claude_logs import ClaudeLog, notification, statuses, turns

FAILED = notification("b1", 'Background command "Try exit code 7" failed with exit code 2', "failed")


def started(command="make"):
    return ClaudeLog().prompt("go").background(command)


def late_output(log):
    """What the audit is given of the first call, after the line that says that it started."""
    outputs = log.read().outbox.outputs
    return [output.text for output in outputs if output.call is outputs[0].call][-1].partition("\n")[2].strip()


@pytest.mark.parametrize(
    ("told", "status"),
    [
        (FAILED, ("nonzero", 2)),
        (notification("b1", 'Background command "make" completed (exit code 0)'), ("ok", 0)),
        (notification("b1", 'Background command "make" was stopped', "killed"), ("error", None)),
        (notification("b2", 'Background command "x" failed with exit code 1', "failed"), ("ok", None)),
    ],
)
def test_a_notification_gives_the_true_status(app, told, status):
    log = started().say("Started.").end()
    app.ingest(log)
    app.ingest(log.user(told).say("Seen."))
    assert statuses(app) == [status]


def test_a_notification_counts_when_only_the_queue_holds_it(app):
    app.ingest(started().queue("enqueue", content=FAILED).queue("remove").say("Seen."))
    assert statuses(app) == [("nonzero", 2)]


def test_the_wait_for_a_notification_is_not_part_of_a_turn(app):
    app.ingest(started().say("Started.").user(FAILED, after=600_000).say("Seen."))
    assert turns() == ["completed"] * 2


@pytest.mark.parametrize(
    "output",
    [
        "Command was manually backgrounded by user with ID: b1",
        "Command did not complete within its 120s timeout and was moved to the background (ID: b1).",
    ],
)
def test_a_command_that_was_moved_to_the_background_is_followed(app, output):
    app.ingest(ClaudeLog().prompt("go").bash(output=output).user(FAILED))
    assert statuses(app) == [("nonzero", 2)]


@pytest.mark.parametrize(
    ("tool", "field", "tag"), [("TaskOutput", "task_id", "output"), ("BashOutput", "bash_id", "stdout")]
)
def test_polling_gives_the_output_and_the_exit_code(app, tool, field, tag):
    polled = f"<status>failed</status>\n<exit_code>3</exit_code>\n<{tag}>\n1 failed\n</{tag}>"
    log = started().call(tool, {field: "b1"}).result(polled)
    app.ingest(log)
    assert (statuses(app), late_output(log)) == ([("nonzero", 3), ("ok", None)], "1 failed")


def test_output_that_is_shown_again_counts_once():
    log = started()
    for output in ("1 passed", "1 passed\n2 failed", "2 failed"):
        log.call("TaskOutput", {"task_id": "b1"}).result(f"<status>running</status><output>{output}</output>")
    assert late_output(log) == "1 passed\n2 failed"


@pytest.mark.parametrize(("tool", "field"), [("KillShell", "shell_id"), ("TaskStop", "task_id")])
def test_a_stopped_command_did_not_succeed(app, tool, field):
    app.ingest(started().call(tool, {field: "b1"}).result("Stopped"))
    assert statuses(app)[0] == ("error", None)


def test_reading_the_output_file_gives_the_output_without_line_numbers():
    log = started().user(FAILED).call("Read", {"file_path": "/t/tasks/b1.output"}).result("     1→one\n2\ttwo")
    assert late_output(log) == "one\ntwo"


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("sleep 5 && tail -3 /t/tasks/b1.output 2>&1 | grep -E 'a|b'", "seen"),
        ('cd C:\\shop\nGet-Content "C:\\t\\tasks\\b1.output" -Tail 3', "seen"),
        ("cat /t/make.log", "seen"),
        ("cat /t/tasks/b1.output; pytest", ""),
        ("cat /t/tasks/b2.output", ""),
    ],
)
def test_only_a_command_that_just_reads_the_output_tells_more(command, output):
    assert late_output(started("make > /t/make.log 2>&1").bash(command, "seen")) == output


def test_a_log_file_that_was_overwritten_tells_nothing():
    assert late_output(started("make > out.log").bash("pytest > out.log").bash("cat out.log", "1 passed")) == ""
