import re

import pytest
from markupsafe import Markup

from sessions_app.demo.builder import DshLog, bash
from sessions_app.models import now_ms
from tests.agents.claude_logs import ClaudeLog
from tests.agents.rollouts import ESCALATED, LEGACY, Rollout, load, shell, shell_output
from tests.support.exports import exported
from tests.support.session_pages import fragment

REFUSED = bash("make clean", "Denied", approval="rejected")
ALLOWED = bash("make docs", approval="allowed-once")


def next_actions(app, key="s1"):
    found = re.findall(r"<dt>Then</dt><dd>(.*?)</dd>", fragment(app, f"/s/{key}/approvals/"), re.DOTALL)
    return [Markup(html).striptags() for html in found]


@pytest.mark.parametrize("has_next_turn", [True, False])
def test_a_refusal_that_ended_its_turn_says_so(app, has_next_turn):
    log = DshLog().turn("Clean up").step(REFUSED).end("aborted")
    app.ingest(log.exchange("Something else", bash("make zip")) if has_next_turn else log)
    assert next_actions(app) == ["The turn ended"]


def test_the_next_action_of_the_same_turn_is_shown(app):
    app.ingest(DshLog().exchange("Clean up", REFUSED, bash("make zip")))
    assert next_actions(app) == ["Ran make zip"]


def test_an_open_turn_has_not_ended(app):
    app.ingest(DshLog(at=now_ms() - 60_000).turn("Clean up").step(REFUSED))
    assert next_actions(app) == []


def test_an_outcome_filters_the_list(app):
    app.ingest(DshLog().exchange("Clean up", ALLOWED, REFUSED, ALLOWED))
    page = fragment(app, "/s/s1/approvals/", outcome="denied")
    assert re.findall(r'class="request g-approval (\w+)"', page) == ["denied"]


def test_a_poll_of_the_allowed_command_is_not_its_next_action(app):
    running = "Wall time: 0.3 seconds\nProcess running with session ID 7\nOutput:\n"
    poll = ("write_stdin", {"session_id": 7}, shell_output(""))
    log = Rollout(LEGACY).turn("Build").step(("exec_command", ESCALATED, running))
    load(app, log.step(poll).step(shell("make zip")).end())
    assert next_actions(app, log.key) == ["Ran make zip"]


def blocked_by_a_hook():
    return ClaudeLog().prompt("Commit").bash("git commit", "PreToolUse:Bash hook error: not on main", error=True)


@pytest.mark.parametrize(("outcome", "cards"), [("", 1), ("denied", 1), ("allowed", 0)])
def test_a_call_that_was_rejected_without_a_request_is_listed_as_denied(app, outcome, cards):
    app.ingest(blocked_by_a_hook().say("I was stopped.").end())
    page = fragment(app, "/s/s1/approvals/", outcome=outcome)
    assert page.count('class="request g-approval denied"') == page.count("not on main") == cards
    assert "Not recorded" not in page


def test_the_time_of_a_hook_is_no_wait_for_the_user(app):
    app.ingest(blocked_by_a_hook().end())
    assert app.session()["time_ms"]["estimated_wait"] == 0
    assert "waited about" not in fragment(app, "/s/s1/approvals/")


def test_the_tab_counts_such_a_call(app):
    app.ingest(blocked_by_a_hook().end())
    assert "Approvals 1 " in Markup(fragment(app, "/s/s1/head").replace("<", " <")).striptags()


def test_the_report_lists_such_a_call_too(app):
    app.ingest(blocked_by_a_hook().end())
    assert "no request in the log" in exported(app, "html")


def test_a_wait_that_the_log_does_not_time_is_shown_as_estimated(app):
    log = Rollout(LEGACY).turn("Build").call("c", "exec_command", ESCALATED)
    log.now += 600_000
    load(app, log.output("c", shell_output("")).end())
    assert re.search(r"waited about (9|10)m", fragment(app, f"/s/{log.key}/approvals/"))
