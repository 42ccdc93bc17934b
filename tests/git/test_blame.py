import json

import pytest

from sessions_app.demo.builder import DshLog, bash, edit, write
from sessions_app.management.running_server import announce_server
from tests.agents import pi_logs, rollouts

TOTAL = "def total(items):\n    prices = [item.price for item in items]\n    return sum(prices)\n"
ROUNDED = "    return round(sum(prices), 2)"
HOUR = 3_600_000


@pytest.fixture
def shop(tmp_path, monkeypatch):
    folder = tmp_path / "shop"
    (folder / ".git").mkdir(parents=True)
    (folder / "src").mkdir()
    monkeypatch.chdir(folder)
    return folder


def log(key, cwd, hour=0):
    return DshLog(key, cwd=str(cwd), at=1_790_000_000_000 + hour * HOUR)


def blame(app, target):
    return json.loads(app.run("blame", target, "--json").out)


def prompts(answer):
    return [item["prompt"]["text"] for item in answer["items"]]


@pytest.fixture
def history(app, shop):
    """One session wrote the file and another rounded the sum. Then a person added two lines at the top."""
    first = log("first", shop).exchange("Add a total.", write("src/cart.py", TOTAL))
    second = log("second", shop, 1).turn("Round it.")
    second.step(edit(str(shop / "src/cart.py"), "    return sum(prices)", ROUNDED), think="Cents get lost.")
    second.step(bash("git commit -am Round", "[main 1a2b3c4] Round")).end()
    app.ingest(first, second)
    (shop / "src/cart.py").write_text("import decimal as money\n\n" + TOTAL.replace("    return sum(prices)", ROUNDED))


def test_a_line_leads_to_its_edit_prompt_and_reasoning(app, history):
    (origin,) = blame(app, "src/cart.py:5")["items"]
    assert (origin["prompt"]["text"], origin["reasoning"]["text"]) == ("Round it.", "Cents get lost.")
    assert (origin["event"], origin["next_commit"]) == (app.of("second", "tools")[0]["event"], "1a2b3c4")
    assert "Round it." in app.page(origin["link"])


def test_the_text_shows_the_same_with_a_link(app, history):
    out = app.run("blame", "src/cart.py:5:9").out
    assert all(part in out for part in (ROUNDED.strip(), "Round it.", "Cents get lost.", "/s/second/story/?e="))


def test_a_link_leads_to_the_running_server(app, history):
    with announce_server("http://127.0.0.1:9000/"):
        assert "http://127.0.0.1:9000/s/second/" in app.run("blame", "src/cart.py:5").out


def test_a_file_lists_its_prompts_newest_first(app, history, shop, monkeypatch):
    monkeypatch.chdir(shop / "src")
    assert prompts(blame(app, "cart.py")) == ["Round it.", "Add a total."]


def test_a_line_that_no_edit_wrote_says_so(app, history):
    answer = blame(app, "src/cart.py:1")
    assert (answer["found"], answer["total"]) == ("line_not_found", 2)


def test_a_line_past_the_end_is_refused(app, history):
    assert blame_error(app, "src/cart.py:99") == (2, "There is no line 99: the last one is 5.")


def blame_error(app, target):
    with pytest.raises(Exception, match="no line") as raised:
        app.run("blame", target)
    return raised.value.returncode, str(raised.value)


def test_a_line_that_was_only_indented_leads_to_the_edit_that_wrote_it(app, history, shop):
    app.ingest(
        log("third", shop, 2).exchange("Guard it.", edit("src/cart.py", ROUNDED, f"    if prices:\n    {ROUNDED}"))
    )
    found = [(item["session_id"], item["effect"]) for item in blame(app, "src/cart.py:5")["items"]]
    assert found == [("second", "wrote"), ("third", "moved")]


def test_failed_edits_and_a_forks_copies_are_left_out(app, shop):
    parent = log("s1", shop).exchange("Add a total.", write("src/cart.py", TOTAL))
    fork = parent.fork("fork").exchange("Break it.", edit("src/cart.py", "x", TOTAL, "no match", error=True))
    app.ingest(parent, fork)
    assert [item["session_id"] for item in blame(app, "src/cart.py")["items"]] == ["s1"]


def test_an_undone_edit_is_marked_and_comes_last(app):
    pi = pi_logs.PiLog(cwd="/srv/shop")
    pi.exchange("Look.")
    start = pi.entries[-1]["id"]
    for prompt in ("Undone.", "Kept."):
        pi.back_to(start)
        pi.user(prompt)
        pi.tool(pi_logs.call("write", prompt, path=f"{prompt[0]}/cart.py", content=TOTAL))
    pi_logs.load(app, pi)
    answer = app.json("/api/blame", path="cart.py", text="def total(items):")
    assert [(item["prompt"]["text"], item["undone"]) for item in answer["items"]] == [
        ("Kept.", False),
        ("Undone.", True),
    ]


def test_a_common_line_is_told_apart_by_its_neighbours(app, shop):
    add = "function add(a, b) {\n  return a + b + carry;\n}\n"
    half = "function half(a) {\n  return a / 2 + rest;\n}\n"
    app.ingest(log("s1", shop).exchange("Add.", write("a.js", add)).exchange("Halve.", edit("a.js", add, add + half)))
    (shop / "a.js").write_bytes((add + half).replace("\n", "\r\n").encode())
    assert (prompts(blame(app, "a.js:3")), prompts(blame(app, "a.js:6"))) == (["Add."], ["Halve."])


def test_a_common_line_without_neighbours_is_not_guessed(app, history):
    assert app.json("/api/blame", path="src/cart.py", text="}")["found"] == "line_too_common"


@pytest.mark.parametrize("folder", ["{shop}/.worktrees/fix/cart", "/home/other/shop", "C:\\Users\\dev\\Shop"])
def test_edits_in_a_worktree_or_another_clone_count(app, shop, folder):
    app.ingest(log("s1", folder.format(shop=shop)).exchange("Add a total.", write("src/cart.py", TOTAL)))
    (shop / "src/cart.py").write_text(TOTAL)
    assert prompts(blame(app, "src/cart.py")) == ["Add a total."]


def test_a_folder_with_another_name_counts_only_for_the_same_lines(app, shop):
    app.ingest(log("s1", "/home/dev/shop-copy").exchange("Add a total.", write("src/cart.py", TOTAL)))
    (shop / "src/cart.py").write_text(TOTAL)
    assert (prompts(blame(app, "src/cart.py")), prompts(blame(app, "src/cart.py:2"))) == ([], ["Add a total."])


@pytest.mark.parametrize("other", ["docs/README.md", ".worktrees/fix/docs/README.md", "docs/shop/README.md"])
def test_a_file_of_the_same_name_in_another_folder_does_not_count(app, shop, other):
    app.ingest(log("s1", shop).exchange("Write.", write(other, TOTAL)))
    (shop / "README.md").write_text(TOTAL)
    assert blame(app, "README.md:2")["found"] == "file_not_found"


def test_a_windows_path_matches_in_any_spelling_and_needs_no_file(app):
    app.ingest(log("s1", "Q:\\Shop").exchange("Add a total.", write("Cart.py", TOTAL)))
    answer = blame(app, "q:/shop\\CART.py:12")
    assert (answer["line"], prompts(answer)) == (12, ["Add a total."])
    assert "cannot be read" in answer["message"]


def test_a_renamed_file_keeps_its_history(app):
    add = "*** Begin Patch\n*** Add File: old.py\n+total = sum(prices)\n*** End Patch"
    move = "*** Begin Patch\n*** Update File: old.py\n*** Move to: new.py\n@@\n+# Cart\n*** End Patch"
    rollout = rollouts.Rollout()
    for prompt, patch in (("Add.", add), ("Rename.", move)):
        rollout.exchange(prompt, ("apply_patch", patch, "Success. Updated the following files:"))
    rollouts.load(app, rollout)
    assert prompts(app.json("/api/blame", path="new.py")) == ["Rename.", "Add."]


def test_the_api_pages_a_history(app, history, shop):
    items = app.items("/api/blame", path=str(shop / "src/cart.py"), limit=1)
    assert [item["session_id"] for item in items] == ["second", "first"]


def test_a_file_outside_any_session_gets_a_clear_message(app, history):
    assert "No session has changed this file" in app.run("blame", "src/other.py").err


def test_an_empty_store_gets_a_clear_message(app):
    assert "dshviz ingest" in app.run("blame", "cart.py:3").err
