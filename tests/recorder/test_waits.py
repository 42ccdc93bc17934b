"""Waits for the user that a log does not mark."""

import pytest

from sessions_app.db.rows import COLUMNS, as_rows
from sessions_app.recorder import Outbox, Recorder
from sessions_app.recorder.actions import Action
from sessions_app.recorder.run_times import is_quick_script
from sessions_app.transcript import Kind, Outcome, ToolKind
from tests.agents.claude_logs import START, ClaudeLog
from tests.agents.promises import assert_grows_like_a_whole_import

SECOND, MINUTE, HOUR = 1000, 60_000, 3_600_000
READ, TESTS = Action(ToolKind.READ, "cart.py"), Action(ToolKind.SHELL, "pytest")


class Recording:
    """One turn, whose calls are all made at its start."""

    def __init__(self, **actions):
        self.out = Recorder()
        self.out.outbox = Outbox(lambda name: None)
        self.at(0).prompt("Go on")
        self.out.replied()
        self.calls = {key: self.out.call(key, key, {}, action) for key, action in actions.items()}

    def at(self, ms):
        self.out.begin_line("line", START + ms)
        return self.out

    def total(self, name="estimated_wait"):
        (row,) = as_rows([], [self.out.turn])["Turn"]
        return dict(zip(COLUMNS["Turn"], row, strict=True))[f"{name}_ms"]


@pytest.mark.parametrize(
    ("action", "took", "facts", "wait"),
    [
        (READ, 5 * HOUR, {}, 5 * HOUR - SECOND),
        (READ, 8 * SECOND, {}, 0),
        (TESTS, 2 * HOUR, {}, 0),
        (TESTS, HOUR, {"ran_ms": MINUTE}, 59 * MINUTE),
        (TESTS, HOUR + SECOND, {"ran_ms": HOUR}, 0),
        (TESTS._replace(timeout_ms=2 * MINUTE), HOUR, {}, 58 * MINUTE),
        (TESTS._replace(timeout_ms=2 * MINUTE), 2 * MINUTE + SECOND, {}, 0),
        (TESTS, 7 * SECOND, {"rejected": True}, 7 * SECOND),
        (TESTS, 50, {"rejected": True}, 0),
        (TESTS, 7 * SECOND, {"rejected": True, "by_hook": True}, 0),
        (Action(ToolKind.SHELL, "git status"), 5 * MINUTE, {}, 5 * MINUTE - SECOND),
        (Action(ToolKind.DELEGATE, "Survey the code"), 3 * HOUR, {}, 0),
        (Action(ToolKind.OTHER, "", asks_user=True), 4 * SECOND, {}, 4 * SECOND),
        (Action(ToolKind.OTHER, ""), 20 * MINUTE, {}, 0),
    ],
)
def test_a_call_waits_for_the_time_that_it_cannot_have_run(action, took, facts, wait):
    made = Recording(one=action)
    call = made.at(took).result("one", "", **facts)
    assert (call.wait_ms, call.wait_estimated, made.total(), made.total("tools")) == (wait, wait > 0, wait, took - wait)


@pytest.mark.parametrize(
    "script", ["cd app && git -C lib log -3 2>&1 | head", "grep 'a|b;c' x\nls", "Get-Content a.txt", "echo a > b"]
)
def test_scripts_of_instant_commands_are_quick(script):
    assert is_quick_script(script)


@pytest.mark.parametrize(
    "script",
    [
        "",
        "ls && make",
        "ls\nmake",
        "git commit -m x",
        "tail -f log",
        "tail -100f log",
        "tail -fn 5 log",
        'echo "$(make)"',
        "echo 'open",
    ],
)
def test_other_scripts_can_take_any_time(script):
    assert not is_quick_script(script)


def test_calls_held_up_by_one_prompt_wait_once():
    made = Recording(one=READ, two=READ)
    made.at(HOUR).result("one", "")
    made.at(HOUR + 20).result("two", "")
    assert made.total() == made.calls["one"].wait_ms == pytest.approx(HOUR, abs=SECOND)
    assert made.calls["two"].wait_ms == 0


def test_a_call_queued_behind_a_long_one_did_not_wait():
    made = Recording(slow=TESTS, quick=READ)
    made.at(HOUR).result("slow", "")
    made.at(HOUR + 2 * SECOND).result("quick", "")
    assert made.total() == 0


def test_a_result_written_with_that_of_a_long_call_did_not_wait():
    made = Recording(quick=READ, slow=TESTS)
    made.at(HOUR).result("quick", "")
    made.at(HOUR + 5).result("slow", "")
    assert (made.total(), made.calls["quick"].wait_ms, made.calls["quick"].wait_estimated) == (0, 0, False)


def test_a_logged_approval_is_not_counted_again():
    made = Recording(one=READ, two=READ)
    made.out.ask("question", "one")
    made.at(HOUR).decide("question", Outcome.ALLOWED)
    made.at(HOUR + 10).result("two", "")
    made.at(HOUR + 20).result("one", "")
    assert (made.total("approval"), made.out.turn.waits) == (HOUR, [])


@pytest.mark.parametrize(("silence", "wait"), [(9 * HOUR, 9 * HOUR), (20 * MINUTE, 0)])
def test_only_a_very_long_silence_outside_calls_is_a_wait(silence, wait):
    made = Recording()
    made.at(silence).event(Kind.REPLY, "Back again.")
    assert made.total() == wait


def test_a_retry_delay_is_no_wait_for_the_user():
    made = Recording()
    made.out.retry("Rate limit", 2 * HOUR)
    made.at(2 * HOUR + SECOND).reply("Done.")
    assert (made.total("retry"), made.out.turn.waits) == (2 * HOUR, [])


@pytest.fixture
def waited(app):
    log = ClaudeLog(old=True).prompt("Look at the cart").call("Read", {"file_path": "cart.py"})
    return log.result("total = 0", after=2 * HOUR + SECOND).say("Seen.").save(app.home)


def test_the_api_gives_working_time_beside_active_time(app, waited):
    app.ingest()
    times = app.session()["time_ms"]
    assert (times["active"], times["estimated_wait"], times["working"]) == (2 * HOUR + 3000, 2 * HOUR, 3000)


def test_a_time_range_counts_its_part_of_a_wait(app, waited):
    app.ingest()
    page = app.page("/s/s1/timeline/", **{"from": START + HOUR, "to": START + HOUR + 10 * MINUTE})
    assert "Estimated wait <b>~10m" in page


@pytest.mark.parametrize(
    ("view", "mark"), [("", "working (estimated)"), ("timeline/", "estimated wait, shortened"), ("flow/", "(est.)")]
)
def test_pages_mark_the_wait_as_estimated(app, waited, view, mark):
    app.ingest()
    assert mark in app.page(f"/s/s1/{view}")


def test_waits_are_the_same_in_a_log_that_grows(app, waited):
    assert_grows_like_a_whole_import(app, waited)
