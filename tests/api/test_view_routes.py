"""The API routes that give the data of a session's views."""

import pytest

from sessions_app.demo.builder import DshLog, bash, plan


@pytest.fixture
def planning_session(app):
    usage = {"inputTokens": 20, "cacheReadTokens": 80, "outputTokens": 5}
    log = DshLog().turn("go").step(plan(("A", "pending"), ("B", "pending")), think="Wait, " * 40, usage=usage)
    log.step(plan(("A", "completed")), usage={"outputTokens": 1}).end()
    app.ingest(log, log.subagent("kid", "K").turn("x").step(say="y", usage={"outputTokens": 4}))


def test_todos_list_what_changed(app, planning_session):
    assert app.of("s1", "todos")[1]["changes"] == [
        {"content": "A", "before": "pending", "after": "completed"},
        {"content": "B", "before": "pending", "after": None},
    ]


def test_reasoning_has_its_step_its_speed_and_the_next_calls(app, planning_session):
    [thought] = app.of("s1", "reasoning")
    assert thought["step"] == "T1 S1"
    assert thought["then"] == ["todo_write"]
    assert len(thought["characters_per_second"]) > 1


def test_tokens_give_the_cache_hit_rate(app, planning_session):
    assert app.json("/api/sessions/s1/tokens")["cache_hit_rate"] == 0.8


def test_tokens_are_summed_with_and_without_subagents(app, planning_session):
    tokens = app.json("/api/sessions/s1/tokens")
    assert (tokens["usage"]["output"], tokens["usage_with_subagents"]["output"]) == (6, 10)


def test_timeline_spans_name_their_parents(app, planning_session):
    spans = {span["event"]: span for span in app.of("s1", "timeline", limit=2)}
    nesting = [(span["kind"], spans[span["parent_event"]]["kind"]) for span in spans.values() if span["parent_event"]]
    assert nesting == [("step", "turn"), ("call", "step"), ("todos", "step")] * 2


def test_the_time_split_counts_only_the_time_range(app):
    log = DshLog().exchange("first", bash("early", ms=10_000)).wait(60_000)
    app.ingest(log.exchange("second", bash("late", ms=20_000)))
    start = app.of("s1", "tools")[1]["started_at"]
    spent = app.json("/api/sessions/s1/timeline", **{"from": start})["time_ms"]
    assert spent["tools"] == pytest.approx(20_000, abs=5)
    assert spent["active"] == sum(spent[part] for part in ("model", "tools", "approval", "retry", "other")) < 23_000


def test_an_open_turn_of_a_silent_session_is_interrupted_everywhere(app):
    app.ingest(DshLog().turn("go").step(bash("sleep 9", None)))
    exported = app.json("/api/sessions/s1/export", format="json")["turns"]
    statuses = [turns[0]["status"] for turns in (app.of("s1", "turns"), app.of("s1", "timeline"), exported)]
    assert statuses == ["interrupted"] * 3
