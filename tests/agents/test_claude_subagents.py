"""The three places where Claude Code writes a subagent's work."""

from sessions_app.models import Session, TodoSnapshot, ToolCall
from tests.agents.claude_logs import ClaudeLog, turns


def shell_calls():
    """Each command with its status, its session and the call that it is nested in."""
    keys = dict(ToolCall.objects.values_list("pk", "key"))
    calls = ToolCall.objects.filter(kind="shell").order_by("pk")
    return [(call.subject, call.status, call.session.key, keys.get(call.parent_id)) for call in calls]


def checker(agent="a1", task="Check"):
    log = ClaudeLog(agent=agent).prompt(task).call("Bash", {"command": f"pytest {agent}"}, f"run-{agent}")
    return log.result("Exit code 1", f"run-{agent}", error=True).say("It fails.")


def parent_with_copies_of(child):
    log = ClaudeLog().prompt("go").call("Agent", {"prompt": "Check"})
    for record in child.records:
        log.progress("t1", type="agent_progress", agentId=child.agent, message=record)
    return log.result("It fails.").say("Done.")


def test_progress_records_give_the_calls_of_a_subagent_whose_log_is_absent(app):
    app.ingest(parent_with_copies_of(checker()))
    assert shell_calls() == [("pytest a1", "nonzero", "s1", "t1")]


def test_a_subagents_own_log_replaces_the_copies(app):
    app.ingest(parent_with_copies_of(checker()))
    checker().save(app.home)
    app.ingest()
    assert shell_calls() == [("pytest a1", "nonzero", "a1", None)]


def test_a_subagents_todos_are_not_its_parents(app):
    app.ingest(parent_with_copies_of(ClaudeLog(agent="a1").call("TodoWrite", {"todos": []}, "n").result(key="n")))
    assert not TodoSnapshot.objects.exists()


def test_inline_sidechains_are_nested_in_the_calls_that_started_them(app):
    log = ClaudeLog(old=True).prompt("go").call("Task", {"prompt": "One"}, id="m")
    log.call("Task", {"prompt": "Two"}, "t2", id="m")
    for pair in zip(checker("a2", "Two").records, checker("a1", "One").records, strict=True):
        log.records += [{**record, "agentId": None} for record in pair]
    app.ingest(log.result().result(key="t2").say("Done."))
    assert shell_calls() == [("pytest a2", "nonzero", "s1", "t2"), ("pytest a1", "nonzero", "s1", "t1")]
    assert (app.prompts(), turns(), app.session()["usage"]["input"]) == (["go"], ["completed"], 60)


def test_an_inline_warmup_is_no_prompt(app):
    log = ClaudeLog(old=True).prompt("Warmup", isSidechain=True).say("Ready.", isSidechain=True)
    app.ingest(log.exchange("go", parentUuid=None))
    assert app.prompts() == ["go"]


def test_a_named_subagent_has_a_role_and_links_by_its_name(app):
    checker().save(app.home).with_suffix(".meta.json").write_text('{"agentType": "tester", "name": "ada"}', "utf-8")
    app.ingest(ClaudeLog().prompt("go").call("Agent", {"name": "ada"}).result(toolUseResult={"name": "ada"}))
    child = Session.objects.get(key="a1")
    assert (child.role, child.nickname, child.spawned_by.key) == ("tester", "ada", "t1")
