"""What a session and its subagents did to files."""

import pytest

from sessions_app.demo.builder import DshLog, bash, edit, write
from sessions_app.models import Session
from tests.agents.claude_logs import ClaudeLog
from tests.support.audits import EDIT, one_turn_log


def with_write(log, path, content, key):
    return log.call("Write", {"file_path": path, "content": content}, key).result("Written", key)


def line_counts(app):
    return [(file["path"], file["added"], file["removed"]) for file in app.of("s1", "files")]


def test_windows_spellings_of_a_file_are_one_file(app):
    edits = edit("C:\\Shop\\Cart.py", "a", "b"), edit("c:/shop/cart.py", "b", "c")
    app.ingest(DshLog("s1", cwd="C:\\Shop").exchange("Fix it", *edits))
    assert line_counts(app) == [("Cart.py", 2, 2)]


@pytest.mark.parametrize("order", [1, -1])
def test_windows_spellings_of_a_folder_are_one_project_with_its_capitals(app, order):
    for key, cwd in [("s1", "c:/users/bo/shop/"), ("s2", "C:\\Users\\Bo\\Shop")][::order]:
        app.ingest(DshLog(key, cwd=cwd).exchange("Hello"))
    assert set(Session.objects.values_list("project", flat=True)) == {"C:\\Users\\Bo\\Shop"}


@pytest.mark.parametrize(("again", "added", "removed"), [("a\nb\n", 2, 0), ("a\nc\n", 3, 1)])
def test_writing_a_file_again_counts_only_what_differs(app, again, added, removed):
    app.ingest(with_write(with_write(ClaudeLog().prompt("Write"), "n.txt", "a\nb\n", "t1"), "n.txt", again, "t2"))
    assert line_counts(app) == [("n.txt", added, removed)]


def test_a_rewrite_is_compared_with_the_edited_text(app):
    log = with_write(ClaudeLog().prompt("Write"), "n.txt", "a\nb\n", "t1")
    log.call("Edit", {"file_path": "n.txt", "old_string": "b", "new_string": "c"}, "t2").result("Edited", "t2")
    app.ingest(with_write(log, "n.txt", "a\nc\n", "t3"))
    assert line_counts(app) == [("n.txt", 3, 1)]


def test_a_command_that_names_a_file_makes_its_text_unknown(app):
    log = with_write(ClaudeLog().prompt("Write"), "n.txt", "a\n", "t1").bash("rm n.txt")
    app.ingest(with_write(log, "n.txt", "a\n", "t3"))
    assert line_counts(app) == [("n.txt", 2, 0)]


def test_a_failed_write_leaves_no_known_text(app):
    log = ClaudeLog().prompt("Write").call("Write", {"file_path": "n.txt", "content": "a\n"}).result("No", error=True)
    app.ingest(with_write(log, "n.txt", "a\n", "t2"))
    assert line_counts(app) == [("n.txt", 1, 0)]


@pytest.fixture
def subagent_edits(app):
    parent = DshLog("s1").exchange("Split the work", edit("cart.py", "a", "b"), bash("ls"))
    child = parent.subagent("s2", "Tax rules").exchange(
        "Do tax", write("tax.py", "rate = 7\n"), edit("cart.py", "b", "c")
    )
    app.ingest(parent, child)


def test_a_subagents_changes_are_listed_for_its_parent(app, subagent_edits):
    files = [(f["path"], f["changes"], f["session_id"], f["subagent_ids"]) for f in app.of("s1", "files", limit=1)]
    assert files == [("cart.py", 2, "s1", ["s2"]), ("tax.py", 1, "s2", ["s2"])]


def test_the_parents_files_view_shows_a_subagents_diff_and_links_to_it(app, subagent_edits):
    page = app.page("/s/s1/files/", path="tax.py")
    assert "rate = 7" in page
    assert 'class="what path" href="/s/s2/story/?e=' in page


def test_the_file_filter_finds_a_subagent_and_its_parent(app, subagent_edits):
    assert app.ids(file="tax.py") == ["s2", "s1"]


@pytest.mark.parametrize("given", ["c:/users/bo/shop", "SHOP"])
def test_a_windows_project_is_found_in_any_letter_case(app, given):
    app.ingest(DshLog("s1", cwd="C:\\Users\\Bo\\Shop").exchange("Hello"))
    assert app.ids(project=given) == ["s1"]


@pytest.fixture
def three_sessions(app):
    """Import three sessions that edit cart.py. Two of them work in the same folder."""
    refused = edit("config.py", "a", "b", "No match", error=True)
    app.ingest(
        one_turn_log(EDIT, edit("/shop/cart.py", "b\n", "d\n"), refused, write("new.py", "x\n"), cwd="/shop"),
        one_turn_log(EDIT, key="same", cwd="/shop"),
        one_turn_log(EDIT, key="elsewhere", cwd="/blog"),
    )


def test_the_changes_to_one_file_add_up(app, three_sessions):
    files = [(file["path"], file["added"], file["removed"]) for file in app.of("s1", "files", limit=1)]
    assert files == [("cart.py", 3, 2), ("new.py", 1, 0)]


def test_a_failed_edit_is_listed_as_an_attempt(app, three_sessions):
    assert 'Tried to edit <code class="path" title="config.py">' in app.page("/s/s1/files/")


def test_a_file_links_to_the_other_sessions_that_changed_it(app, three_sessions):
    page = app.page("/s/s1/files/", path="cart.py")
    assert "/s/same/files/?path=" in page
    assert "/s/elsewhere/files/?path=" not in page
