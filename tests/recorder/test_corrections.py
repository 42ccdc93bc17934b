"""The methods with which a reader corrects times, session facts and calls."""

import pytest

from sessions_app.recorder import Outbox, Recorder
from sessions_app.recorder.actions import Action
from sessions_app.transcript import CallStatus, Kind, Relation, ToolKind

NOW = 1_800_000_000_000


def start_batch(out):
    out.outbox = Outbox(lambda name: None)


@pytest.fixture
def out():
    recorder = Recorder()
    start_batch(recorder)
    recorder.set_time(NOW)
    recorder.start_step()
    return recorder


@pytest.fixture
def call(out):
    return out.call("c", "bash", {}, Action(ToolKind.SHELL, "make"))


def test_an_explicit_time_applies_only_inside_its_block(out):
    with out.at_time(NOW - 5):
        out.event(Kind.NOTE)
    out.event(Kind.NOTE)
    assert [event.time for event in out.outbox.events[-2:]] == [NOW - 5, NOW]


def test_the_lines_time_returns_after_an_exception(out):
    with pytest.raises(KeyError), out.at_time(NOW - 5):
        raise KeyError
    assert out.time == NOW


def test_a_fact_that_is_not_given_stays_and_a_blank_one_is_cleared(out):
    out.set_session(cwd="/shop", model="big")
    out.set_session(model="")
    assert (out.head.cwd, out.head.model) == ("/shop", "")


def test_a_blank_key_names_no_parent(out):
    out.set_parent("", Relation.FORK)
    assert (out.head.parent_key, out.head.relation) == ("", "")


def test_a_blank_key_does_not_replace_a_calls_subagent(out, call):
    out.set_call_child(call, "kid")
    out.set_call_child(call, "")
    assert call.child_key == "kid"


def test_a_call_that_is_corrected_in_a_later_batch_is_stored_again(out, call):
    start_batch(out)
    out.set_call_start(call, NOW - 5)
    assert out.outbox.records[call.id].started_at == NOW - 5


def test_a_backdated_call_moves_its_span_too(out, call):
    out.backdate_call(call, NOW - 5)
    assert (call.started_at, out.turn.spans[call.id].start) == (NOW - 5, NOW - 5)


@pytest.mark.parametrize(("exit_code", "status"), [(0, CallStatus.ERROR), (2, CallStatus.NONZERO)])
def test_a_late_failure_changes_only_a_call_that_succeeded(out, call, exit_code, status):
    out.result("c", "", exit_code=exit_code)
    out.late_failure(call, CallStatus.ERROR)
    assert call.status == status
