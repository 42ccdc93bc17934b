"""Pi's code mode, prompt templates and billing details."""

import pytest

from sessions_app.agents.pi.entries import split_prompt
from sessions_app.agents.pi.tools import describe
from sessions_app.models import FileChange, Session, ToolCall, Usage
from tests.agents.pi_logs import USAGE, PiLog, call, counts, load, statuses


def nested(key, name, status="ok", error=None, **arguments):
    return {"id": key, "name": name, "status": status, "error": error, "arguments": arguments}


def script(*calls):
    return PiLog().user("go").tool(call("codemode", code="run()"), "printed", nestedCalls={"calls": calls})


def test_the_calls_of_a_script_have_their_own_statuses(app):
    failed = nested("c1/2", "bash", "error", "no rule\n\nCommand exited with code 2", command="make")
    cut_off = nested("c1/3", "bash", "error", "a long text without its end", command="make")
    load(app, script(nested("c1/1", "bash", command="ls"), failed, cut_off, nested("c1/4", "bash", "unfinished")))
    rows = list(ToolCall.objects.exclude(parent_id=None).order_by("pk").values_list("status", "exit_code"))
    assert rows == [("ok", 0), ("nonzero", 2), ("error", None), ("no_result", None)]


def test_a_script_changes_files_and_counts_as_one_call(app):
    load(app, script(nested("c1/1", "write", path="a.py", content="a\nb")))
    assert (FileChange.objects.get().added, counts(app, "tool_calls")) == (2, [1])


@pytest.mark.parametrize(("number", "previews"), [(1, ["printed"]), (2, ["", ""])])
def test_what_a_script_prints_belongs_only_to_a_sole_call(app, number, previews):
    load(app, script(*(nested(f"c1/{at}", "bash", command="make") for at in range(number))))
    assert [made.preview for made in ToolCall.objects.filter(name="bash")] == previews


def test_a_nested_call_without_arguments_changes_no_file(app):
    load(app, script({"id": "c1/1", "name": "write", "status": "ok", "argumentsBytes": 9000}))
    assert (statuses(app)[0], FileChange.objects.count(), app.notices()) == (("ok", None), 0, [])


def test_the_prompt_is_the_request_inside_a_template():
    template = "Review what <user_request> names.\n\n<user_request>\nthe cart\n</user_request>\nBe brief."
    assert split_prompt(template) == ("the cart", [("prompt-template", template)])


@pytest.mark.parametrize("text", ["What is <user_request>x</user_request>?", "Go\n<user_request></user_request>"])
def test_a_prompt_without_a_request_in_it_stays_whole(text):
    assert split_prompt(text) == (text, [])


@pytest.mark.parametrize(("cost", "recorded"), [(0.25, 0.25), (0, None)])
def test_a_model_call_keeps_what_decides_its_price(app, cost, recorded):
    usage = {**USAGE, "cacheWrite1h": 3, "cost": {"total": cost}}
    load(app, PiLog().user("go").model("Done.", provider="anthropic", usage=usage))
    assert Usage.objects.values_list("provider", "cache_write_1h", "recorded_usd").get() == ("anthropic", 3, recorded)


def test_an_old_header_names_the_model_and_provider(app):
    load(app, PiLog(provider="ollama", modelId="small").user("go"))
    assert Session.objects.values_list("provider", "model").get() == ("ollama", "small")


@pytest.mark.parametrize(("arguments", "limit"), [({}, None), ({"timeout": 30}, 30_000), ({"timeout": "x"}, None)])
def test_a_command_has_a_time_limit_only_if_it_is_given(arguments, limit):
    assert describe("bash", {"command": "make", **arguments}).timeout_ms == limit


def test_a_question_waits_for_the_user():
    action = describe("question", {"question": "Which port?"})
    assert (action.asks_user, action.subject) == (True, "Which port?")
