"""The problems that the Summary lists and the session list counts."""

import re

import pytest

from sessions_app import models
from sessions_app.demo.builder import DshLog, bash, read
from tests.support.audits import EDIT, FAILING, PASSING, one_turn_log, risks


def count_listed_problems(app, key):
    card = app.page(f"/s/{key}/").partition("<h2>Problems")[2].partition("</section>")[0]
    return len(re.findall('class="lead"', card.partition('id="minor-failures"')[0]))


def test_the_count_of_problems_agrees_with_the_summary(app):
    deletes = (bash(f"rm -rf src/part{number}") for number in range(7))
    app.ingest(one_turn_log(*deletes, FAILING, answer="All tests pass."))
    assert app.session()["counts"]["problems"] == count_listed_problems(app, "s1") == 9
    assert '<span class="bad">9</span>' in app.page("/")


def test_a_failure_that_was_fixed_is_no_problem(app):
    app.ingest(one_turn_log(FAILING, EDIT, PASSING))
    assert app.session()["counts"]["problems"] == count_listed_problems(app, "s1") == 0
    assert "Along the way: 1 failed call" in app.page("/s/s1/")


def test_calls_and_errors_that_did_no_harm_are_listed_apart(app):
    log = DshLog().turn("One").step(read("gone.py", "No such file", error=True))
    log.end("error", error={"message": "HTTP 500"})
    app.ingest(log.exchange("Two"))
    assert "Along the way: 1 failed call · 1 error or retry" in app.page("/s/s1/")


def test_a_call_is_a_problem_only_once_its_session_has_timed_out(app, monkeypatch):
    now = models.now_ms()
    app.ingest(DshLog(at=now - 60_000).turn("Go").step(bash("python job.py", None)))
    assert risks(app) == []
    monkeypatch.setattr(models.session, "now_ms", lambda: now + 3_600_000)
    app.ingest()
    assert risks(app) == ["no-result"]


def test_an_interrupted_change_of_rules_is_finished_by_the_next_import(app):
    app.ingest(one_turn_log(bash("helm upgrade shop")))
    rule = {"sort": "command", "text": "Helm", "tool": "", "pattern": "^helm", "unless": "", "enabled": True}
    models.UserRule.objects.create(key="helm", **rule)
    models.Session.objects.update(rules_changed=True)
    app.ingest()
    assert (risks(app), app.ids(has="risks")) == (["helm"], ["s1"])


@pytest.mark.parametrize("view", ["", "story/", "audit/"])
def test_a_page_puts_the_reasons_of_failed_turns_into_words(app, view):
    log = DshLog()
    for prompt in ("Go", "Again"):
        log.turn(prompt).begin_step().end("error", error={"message": "RATE_LIMIT"})
    app.ingest(log)
    page = app.page(f"/s/s1/{view}")
    assert "rate limit was reached" in page
    assert "RATE_LIMIT" not in page
