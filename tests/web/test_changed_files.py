"""What a session and its subagents did to files."""

import pytest

from sessions_app.demo.builder import DshLog, bash, edit, write
from sessions_app.lib.file_identity import file_key
from sessions_app.lib.paths import relative_to
from sessions_app.models import Session
from tests.agents.claude_logs import ClaudeLog


def written(log, path, content, key):
    return log.call("Write", {"file_path": path, "content": content}, key).result("Written", key)


def counts(app):
    return [(file["path"], file["added"], file["removed"]) for file in app.of("s1", "files")]


@pytest.mark.parametrize(
    ("path", "cwd", "shown"),
    [
        ("src/../cart.py", "/srv/shop", "cart.py"),
        ("../lib/tax.py", "/srv/shop", "/srv/lib/tax.py"),
        ("/srv/shop/../lib/tax.py", "/srv/shop", "/srv/lib/tax.py"),
        ("c:/users/bo/shop/src/../Cart.py", "C:\\Users\\Bo\\Shop", "Cart.py"),
        ("/c/Users/Bo/Shop/src/a.py", "C:\\Users\\Bo\\Shop", "src/a.py"),
        ("C:\\Shop\\a.py", "\\\\?\\C:\\Shop", "a.py"),
    ],
)
def test_a_path_is_shown_resolved(path, cwd, shown):
    assert relative_to(path, cwd) == shown


def test_letter_case_matters_except_on_windows():
    assert file_key("SRC\\Cart.py", "C:\\Shop") == file_key("c:/shop/src/cart.py")
    assert file_key("Cart.py", "/srv") != file_key("cart.py", "/srv")


def test_windows_spellings_of_a_file_are_one_file(app):
    edits = edit("C:\\Shop\\Cart.py", "a", "b"), edit("c:/shop/cart.py", "b", "c")
    app.ingest(DshLog("s1", cwd="C:\\Shop").exchange("Fix it", *edits))
    assert counts(app) == [("Cart.py", 2, 2)]


@pytest.mark.parametrize("order", [1, -1])
def test_windows_spellings_of_a_folder_are_one_project_with_its_capitals(app, order):
    for key, cwd in [("s1", "c:/users/bo/shop/"), ("s2", "C:\\Users\\Bo\\Shop")][::order]:
        app.ingest(DshLog(key, cwd=cwd).exchange("Hello"))
    assert set(Session.objects.values_list("project", flat=True)) == {"C:\\Users\\Bo\\Shop"}


@pytest.mark.parametrize(("again", "added", "removed"), [("a\nb\n", 2, 0), ("a\nc\n", 3, 1)])
def test_writing_a_file_again_counts_only_what_differs(app, again, added, removed):
    app.ingest(written(written(ClaudeLog().prompt("Write"), "n.txt", "a\nb\n", "t1"), "n.txt", again, "t2"))
    assert counts(app) == [("n.txt", added, removed)]


def test_a_rewrite_is_compared_with_the_edited_text(app):
    log = written(ClaudeLog().prompt("Write"), "n.txt", "a\nb\n", "t1")
    log.call("Edit", {"file_path": "n.txt", "old_string": "b", "new_string": "c"}, "t2").result("Edited", "t2")
    app.ingest(written(log, "n.txt", "a\nc\n", "t3"))
    assert counts(app) == [("n.txt", 3, 1)]


def test_a_command_that_names_a_file_makes_its_text_unknown(app):
    log = written(ClaudeLog().prompt("Write"), "n.txt", "a\n", "t1").bash("rm n.txt")
    app.ingest(written(log, "n.txt", "a\n", "t3"))
    assert counts(app) == [("n.txt", 2, 0)]


def test_a_failed_write_leaves_no_known_text(app):
    log = ClaudeLog().prompt("Write").call("Write", {"file_path": "n.txt", "content": "a\n"}).result("No", error=True)
    app.ingest(written(log, "n.txt", "a\n", "t2"))
    assert counts(app) == [("n.txt", 1, 0)]


@pytest.fixture
def delegated(app):
    parent = DshLog("s1").exchange("Split the work", edit("cart.py", "a", "b"), bash("ls"))
    child = parent.subagent("s2", "Tax rules").exchange(
        "Do tax", write("tax.py", "rate = 7\n"), edit("cart.py", "b", "c")
    )
    app.ingest(parent, child)


def test_a_subagents_changes_are_listed_for_its_parent(app, delegated):
    files = [(f["path"], f["changes"], f["session_id"], f["subagent_ids"]) for f in app.of("s1", "files", limit=1)]
    assert files == [("cart.py", 2, "s1", ["s2"]), ("tax.py", 1, "s2", ["s2"])]


def test_the_parents_files_view_shows_a_subagents_diff_and_links_to_it(app, delegated):
    page = app.page("/s/s1/files/", path="tax.py")
    assert "rate = 7" in page
    assert 'class="what path" href="/s/s2/story/?e=' in page


def test_the_file_filter_finds_a_subagents_parent(app, delegated):
    assert app.ids(file="tax.py") == ["s1"]


@pytest.mark.parametrize("given", ["c:/users/bo/shop", "SHOP"])
def test_a_windows_project_is_found_in_any_letter_case(app, given):
    app.ingest(DshLog("s1", cwd="C:\\Users\\Bo\\Shop").exchange("Hello"))
    assert app.ids(project=given) == ["s1"]
