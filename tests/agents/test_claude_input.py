"""What reaches Claude Code's model besides a plain prompt: queued words, commands and other agents' messages."""

import pytest

from sessions_app.models import Session
from tests.agents.claude_logs import ClaudeLog, labelled, notification, turns

FROM_LEAD = '<teammate-message teammate_id="lead" summary="Cart > totals">\nAdd up the cart.\n</teammate-message>'


def working():
    return ClaudeLog().prompt("go").bash()


@pytest.mark.parametrize("named", [{}, {"content": "faster", "reason": "absorbed_mid_turn"}])
def test_a_prompt_that_only_the_queue_holds_joins_the_turn(app, named):
    app.ingest(working().queue("enqueue", content="faster").queue("remove", **named).say("Done."))
    assert (app.prompts(), turns()) == (["go", "faster"], ["completed"])


def test_a_queued_prompt_with_an_attachment_counts_once(app):
    log = working().queue("enqueue", content="faster").queue("remove")
    app.ingest(log)
    app.ingest(log.attach("queued_command", prompt="faster").say("Done."))
    assert app.prompts() == ["go", "faster"]


@pytest.mark.parametrize("operation", ["dequeue", "remove"])
def test_a_queued_prompt_with_its_own_record_counts_once(app, operation):
    app.ingest(working().queue("enqueue", content="next").say("Done.").queue(operation).exchange("next"))
    assert app.prompts() == ["go", "next"]


def test_words_taken_back_from_the_queue_are_no_prompt(app):
    log = working().queue("enqueue", content="oops").queue("popAll", content="oops")
    app.ingest(log.queue("enqueue", content="better").queue("remove").say("Done."))
    assert app.prompts() == ["go", "better"]


def test_the_queue_delivers_typed_words_before_notifications(app):
    log = working().queue("enqueue", content=notification("a1", "Agent finished"))
    app.ingest(log.queue("enqueue", content="faster").queue("remove").say("Done."))
    assert (app.prompts(), labelled("report")) == (["go", "faster"], [])


def test_a_queued_slash_command_is_no_prompt(app):
    app.ingest(working().queue("enqueue", content="/exit").queue("remove").say("Done."))
    assert app.prompts() == ["go"]


def test_a_command_with_words_for_the_model_is_a_prompt(app):
    command = "<command-message>fix</command-message><command-name>/fix</command-name>"
    app.ingest(ClaudeLog().user(f"{command}<command-args>the cart</command-args>").user("Do.", isMeta=True).say("Ok."))
    assert (app.prompts(), turns()) == (["/fix the cart"], ["completed"])


def test_the_echo_of_compact_starts_no_turn(app):
    app.ingest(ClaudeLog().exchange("go").user("/compact").compact().user("<command-name>/compact</command-name>"))
    assert (app.prompts(), turns(), labelled("command")) == (["go"], ["completed"], [("", "/compact")])


def test_an_accepted_plan_is_a_prompt_without_its_preface(app):
    app.ingest(ClaudeLog().user("Implement the following plan:\n\nRound the totals").say("Done."))
    assert app.prompts() == ["Round the totals"]


def test_a_teammates_message_is_a_report_without_its_wrapper(app):
    wrapped = f"Another Claude session sent a message:\n{FROM_LEAD}\n\nBe careful."
    app.ingest(ClaudeLog().exchange("go").user(wrapped).say("Ok."))
    assert (app.prompts(), labelled("report")) == (["go"], [("lead", "Add up the cart.")])
    assert app.session()["title"] == "go"


def test_a_teammate_is_titled_by_its_first_message(app):
    app.ingest(ClaudeLog().user(FROM_LEAD, teamName="shop", agentName="adder").say("Ok."))
    assert (app.session()["title"], Session.objects.get().nickname) == ("Cart > totals", "adder")


def test_the_first_message_to_a_subagent_is_its_task(app):
    app.ingest(ClaudeLog(agent="a1").user(FROM_LEAD).say("Ok."))
    assert app.prompts("a1") == ["Add up the cart."]


def test_reports_that_arrive_together_share_a_turn(app):
    log = ClaudeLog().exchange("go").user(notification("a1", "One")).user(notification("a2", "Two"))
    app.ingest(log.say("Both are done."))
    assert turns() == ["completed"] * 2
