"""A run that was killed during a call has a call that never returned, and no final answer."""

import pytest

from sessions_app.demo.builder import DshLog, bash, read
from tests.support.exports import exported
from tests.support.session_pages import fragment

OUTPUTS = {
    "summary": lambda app: fragment(app, "/s/s1/"),
    "html": lambda app: exported(app, "html"),
    "md": lambda app: exported(app, "md"),
    "show": lambda app: app.run("show", "s1").out,
}


def killed(log, call=None):
    return log.turn("Load the data").step(call or bash("python load.py", None), say="I will start the loader.")


@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("earlier_prompts", [0, 1])
def test_the_call_is_a_problem_and_nothing_is_called_a_final_answer(app, output, earlier_prompts):
    app.ingest(killed(DshLog().exchange("Hello") if earlier_prompts else DshLog()))
    text = OUTPUTS[output](app)
    assert "python load.py" in text.partition("The call has no result")[2][:100]
    assert "Final answer" not in text


def test_a_read_that_the_run_was_killed_in_is_a_problem(app):
    app.ingest(killed(DshLog(), read("huge.csv", None)))
    assert app.session()["counts"]["problems"] == 1


def test_a_read_without_a_result_is_no_problem_if_the_work_went_on(app):
    app.ingest(DshLog().turn("Go").step(read("a.py", None)).end_step().step(say="Halfway."))
    assert app.session()["counts"]["problems"] == 0


def test_a_stopped_turn_names_the_call_that_it_was_stopped_in(app):
    app.ingest(killed(DshLog()).end("aborted").exchange("Never mind"))
    assert "Never returned: python load.py" in app.run("show", "s1").out


def test_the_api_says_that_the_last_text_is_no_answer(app):
    app.ingest(killed(DshLog()), DshLog("s2").exchange("Hello"))
    assert (app.session()["final_text"], app.session()["answered"]) == ("I will start the loader.", False)
    assert app.session("s2")["answered"] is True


def test_an_earlier_turns_answer_is_not_final_once_a_later_turn_was_killed(app):
    app.ingest(DshLog().exchange("Hello").turn("Load").step(bash("python load.py", None)))
    assert (app.session()["answered"], app.json("/sessions/s1/final")["isFinal"]) == (False, False)


def test_a_call_that_died_waiting_for_approval_is_one_problem(app):
    app.ingest(killed(DshLog(), bash("python load.py", None, approval="pending")))
    assert app.session()["counts"]["problems"] == 1
    assert "The call has no result" not in fragment(app, "/s/s1/")
