"""Claude Code's records that come early, twice, or under one id."""

import pytest

from sessions_app.models import Event, Session
from tests.agents.claude_logs import USAGE, ClaudeLog, labelled, statuses, turns


def test_a_result_written_before_its_call_is_paired_with_it(app):
    log = ClaudeLog().prompt("go").say("Look:", id="m").call("Bash", {"command": "make"}, id="m")
    app.ingest(log.result("Exit code 2", error=True).write_last_early(2).say("Done."))
    assert statuses(app) == [("nonzero", 2)]
    assert Event.objects.get(kind="result").line == 2


def test_a_result_whose_call_never_comes_keeps_its_place(app):
    app.ingest(ClaudeLog().prompt("go").result("stray").say("Done."))
    kinds = Event.objects.filter(kind__in=["result", "reply"]).order_by("pk").values_list("kind", flat=True)
    assert list(kinds) == ["result", "reply"]


def test_a_result_at_the_end_shows_without_its_call(app):
    app.ingest(ClaudeLog().prompt("go").result("stray"))
    assert app.texts("s1", "result") == ["stray"]


def test_history_that_is_written_again_counts_once(app):
    log = ClaudeLog().exchange("one").exchange("two")
    history = list(log.records)
    log.compact().records += history
    app.ingest(log.exchange("three"))
    assert (app.prompts(), app.session()["usage"]["input"]) == (["one", "two", "three"], 30)


def test_a_prompt_after_repeated_history_undoes_nothing(app):
    log = ClaudeLog().exchange("one")
    history, leaf = list(log.records), log.leaf
    log.user("<command-name>/compact</command-name>").compact().records += history
    app.ingest(log.exchange("two", parentUuid=leaf))
    assert Session.objects.get().undone == []


def test_messages_whose_uuids_were_masked_all_count(app):
    app.ingest(ClaudeLog().exchange("one", uuid="x").exchange("two", uuid="x"))
    assert app.prompts() == ["one", "two"]


def test_replies_that_share_one_id_are_told_apart(app):
    log = ClaudeLog()
    for prompt in ("one", "two"):
        log.prompt(prompt).call("Read", {}, id="same").result()
        log.call("Read", {}, id="same", usage=USAGE | {"input_tokens": 30}).result().say("Done.", id="same")
    app.ingest(log)
    assert (app.session()["counts"]["steps"], app.session()["usage"]["input"]) == (6, 100)
    assert turns() == ["completed"] * 2


@pytest.mark.parametrize(("second_request", "steps"), [("r1", 1), ("r2", 2)])
def test_a_request_id_decides_what_one_reply_is(app, second_request, steps):
    log = ClaudeLog().prompt("go").call("Read", {}, id="m", requestId="r1").result()
    app.ingest(log.say("And", id="m", requestId=second_request))
    assert app.session()["counts"]["steps"] == steps


def test_a_summary_of_an_earlier_message_is_the_title(app):
    app.ingest(ClaudeLog().exchange("one").exchange("two").line("summary", summary="Cart totals", leafUuid="s1-1"))
    assert labelled("title") == [("", "Cart totals")]
