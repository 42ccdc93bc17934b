"""Two runs are lined up, whatever their agents and folders, in the API and in the terminal."""

import json

import pytest
from django.core.management import CommandError

from sessions_app.demo.builder import DshLog, bash, edit, plan, read, write
from tests.support.audits import FAILING, PASSING


def compare(app, a="a", b="b", **params):
    return app.json("/api/compare", a=a, b=b, **params)


def compare_calls(app, calls_a, calls_b, cwd_b="/home/dev/shop"):
    app.ingest(DshLog("a").exchange("Go", *calls_a), DshLog("b", cwd=cwd_b).exchange("Go", *calls_b))
    return compare(app)


def matches(answer):
    return [row["match"] for row in answer["actions"]["items"]]


def steps(count, word="step"):
    return [bash(f"{word} {number}") for number in range(count)]


@pytest.mark.parametrize(
    ("a", "b", "match"),
    [
        (bash("make"), bash("cd /home/dev/shop && make  2>&1 | tail -20"), "same"),
        (bash("node run.js"), bash("node /home/dev/shop/run.js"), "same"),
        (read("/home/dev/shop/src/a.py"), bash("sed -n '1,200p' src/a.py"), "same"),
        (read("src/a.py"), bash("nl -ba ./src/a.py | sed -n '1,80p'"), "same"),
        (bash("cat a.py"), bash("cat a.py b.py"), "different_kinds"),
        (bash("make"), bash("make", "no", 2), "other_result"),
        (bash("make"), bash("make", approval="rejected"), "other_result"),
        (bash("make test"), bash("make lint"), "similar"),
        (edit("a.py", "x", "y"), edit("a.py", "x", "z"), "other_change"),
        (edit("a.py", "x", "y"), edit("a.py", "keep\nx", "keep\ny"), "same"),
    ],
)
def test_two_calls_are_matched_by_what_they_do(app, a, b, match):
    expected = ["only_a", "only_b"] if match == "different_kinds" else [match]
    assert matches(compare_calls(app, [a], [b])) == ["same", *expected]


def test_a_run_on_windows_matches_one_in_another_checkout(app):
    on_windows = [bash("Get-Content src\\Cart.py"), edit("D:\\shop\\src\\Cart.py", "x\r\n", "y\r\n")]
    answer = compare_calls(app, [read("src/Cart.py"), edit("src/Cart.py", "x\n", "y\n")], on_windows, "D:\\shop")
    assert (answer["first_difference"], [file["match"] for file in answer["files"]["items"]]) == (None, ["same"])


def test_an_extra_call_does_not_shift_the_later_ones(app):
    answer = compare_calls(app, [bash("one"), bash("two")], [bash("one"), read("notes.md"), bash("two")])
    assert matches(answer) == ["same", "same", "only_b", "same"]


def test_the_first_difference_names_its_action(app):
    first = compare_calls(app, [bash("one"), PASSING], [bash("one"), FAILING])["first_difference"]
    assert (first["position"], first["a"]["status"], first["b"]["status"]) == (2, "ok", "nonzero")


def test_updates_of_the_todos_are_no_difference(app):
    assert compare_calls(app, [plan(("Build", "pending")), bash("make")], [bash("make")])["first_difference"] is None


def test_each_turn_is_compared_with_the_turn_of_the_same_prompt(app):
    a = DshLog("a").exchange("First", *steps(3)).exchange("Second")
    app.ingest(a, DshLog("b").exchange("First").exchange("Second", *steps(3)))
    assert matches(compare(app)) == ["same", *["only_a"] * 3, "same", *["only_b"] * 3]


def test_the_middle_of_a_long_equal_stretch_is_folded(app):
    answer = compare_calls(app, [*steps(19), bash("left")], [*steps(19), bash("right")])
    assert [row["count"] for row in answer["actions"]["items"]] == [1, 1, 16, 1, 1, 1]


def test_the_cursor_leads_through_every_action(app):
    compare_calls(app, steps(9), steps(9))
    first = compare(app, fold="false", limit=6)["actions"]
    second = compare(app, fold="false", limit=6, cursor=first["next_cursor"])["actions"]
    assert [row["position"] for row in first["items"] + second["items"]] == list(range(10))
    assert second["next_cursor"] is None


def test_files_that_differ_come_first_with_the_lines_that_the_other_run_lacks(app):
    calls_a = [write("same.py", "one"), edit("both.py", "old", "shared\nleft"), write("only.py", "new")]
    files = compare_calls(app, calls_a, [write("same.py", "one"), edit("both.py", "old", "shared\nright")])["files"]
    assert [(file["path"], file["match"]) for file in files["items"]] == [
        ("both.py", "different"),
        ("only.py", "only_a"),
        ("same.py", "same"),
    ]
    assert [files["items"][0][side]["own_lines"] for side in "ab"] == [["+left"], ["+right"]]


def test_two_ways_to_the_same_text_are_the_same_change(app):
    detour = [
        edit("a.py", "old", "wrong"),
        edit("a.py", "gone", "x", "No match", error=True),
        edit("a.py", "wrong", "new"),
    ]
    (file,) = compare_calls(app, detour, [edit("a.py", "old", "new")])["files"]["items"]
    assert (file["match"], file["a"]["added"], file["a"]["removed"]) == ("same", 1, 1)


def test_a_subagents_changes_count_for_its_parent(app):
    parent = DshLog("a").exchange("Go")
    helper = parent.subagent("kid", "Help").exchange("Edit", edit("a.py", "old", "new"))
    app.ingest(parent, helper, DshLog("b").exchange("Go", edit("a.py", "old", "new")))
    assert [file["match"] for file in compare(app)["files"]["items"]] == ["same"]


@pytest.fixture
def parent_and_fork(app):
    parent = DshLog("a").exchange("Look", edit("early.py", "x", "y"), *steps(3))
    fork = parent.wait(1000).fork("b")
    fork.random.setstate(parent.random.getstate())  # both then use the same time and tokens
    app.ingest(parent.exchange("Try that", bash("make", ms=5000)), fork.exchange("Try this", bash("make", ms=5000)))


def test_a_fork_first_differs_where_it_parts_from_its_parent(app, parent_and_fork):
    answer = compare(app)
    assert (answer["fork"], answer["first_difference"]["b"]["text"]) == ("b", "Try this")
    assert [file["match"] for file in answer["files"]["items"]] == ["same"]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_the_figures_of_a_fork_and_its_parent_leave_out_what_they_share(app, parent_and_fork, order):
    figures = compare(app, *order)["figures"]
    assert (figures["since_fork"], figures["a"]["tool_calls"], figures["b"]["tool_calls"]) == (True, 1, 1)
    assert figures["a"] == pytest.approx(figures["b"], rel=0.01)


def test_a_session_that_has_grown_is_compared_again(app):
    a = DshLog("a").exchange("Go")
    app.ingest(a, DshLog("b").exchange("Go"))
    compare(app)
    app.ingest(a.exchange("More"))
    assert matches(compare(app)) == ["same", "only_a"]


def test_empty_sessions_can_be_compared(app):
    app.ingest(DshLog("a").title("Nothing"), DshLog("b").title("Nothing either"))
    assert (matches(compare(app)), app.run("compare", "a", "b").code) == ([], 0)


@pytest.mark.parametrize(
    ("params", "status", "cause"),
    [({}, 400, "two sessions"), ({"a": "a"}, 400, "two sessions"), ({"a": "a", "b": "nobody"}, 404, "nobody")],
)
def test_a_missing_or_unknown_id_is_named(app, params, status, cause):
    app.ingest(DshLog("a").exchange("Go"))
    assert cause in app.json("/api/compare", status, **params)["error"]


def test_an_empty_store_is_explained(app):
    assert "No sessions yet" in app.json("/api/compare", 404, a="a", b="b")["error"]
    with pytest.raises(CommandError, match="Import them with: dshviz ingest"):
        app.run("compare", "a", "b")


def test_the_command_prints_what_the_api_returns(app, parent_and_fork):
    assert json.loads(app.run("compare", "a", "b", "--json").out) == compare(app)


def test_the_command_marks_the_first_difference(app, parent_and_fork):
    after_mark = app.run("compare", "a", "b").out.partition("first difference ---\n")[2]
    assert after_mark.splitlines()[0].split() == ["6", "Prompt:", "Try", "that", "|", "Prompt:", "Try", "this"]


def test_the_command_prints_no_escape_codes_from_logs(app):
    compare_calls(app, [bash("echo \x1b[2J"), edit("a\x1b[2J", "x", "\x1b[2J")], [edit("a\x1b[2J", "x", "y")])
    assert "\x1b" not in app.run("compare", "a", "b").out
