from itertools import permutations

import pytest

from sessions_app.db.sql.writer import delete_derived
from sessions_app.ingest import forks
from sessions_app.models import Session
from tests.agents.claude_logs import START, ClaudeLog, iso
from tests.agents.promises import assert_grows_like_a_whole_import, assert_reindexes_from_the_archive


def family(app):
    """Return each session's parent, own prompts and input tokens. Every reply uses 10 input tokens."""
    return {
        key: (app.session(key)["parent_id"], app.prompts(key), app.session(key)["usage"]["input"]) for key in app.ids()
    }


def three_generations():
    parent = ClaudeLog("z").exchange("one")
    child = parent.fork("y").exchange("two")
    return [parent.exchange("later"), child, child.fork("x").exchange("three")]


def test_unmarked_forks_are_found_in_any_order(app):
    snapshots = []
    for logs in permutations(three_generations()):
        app.new_store()
        for log in logs:
            app.ingest(log)
        assert family(app) == {"z": (None, ["one", "later"], 20), "y": ("z", ["two"], 10), "x": ("y", ["three"], 10)}
        snapshots.append(app.snapshot())
        for log in logs:
            log.path(app.home).unlink()
    assert snapshots == [snapshots[0]] * 6


def test_forks_stay_through_a_reindex(app):
    assert "3 new, 0 updated" in app.ingest(*three_generations()).out
    assert_reindexes_from_the_archive(app)
    assert family(app)["x"] == ("y", ["three"], 10)


@pytest.mark.parametrize("mark", [None, "forkedFrom", "requestSessionId"])
@pytest.mark.parametrize("growing", [0, 1])
def test_a_parent_or_its_fork_may_grow_line_by_line(app, mark, growing):
    parent = ClaudeLog().exchange("one").exchange("two")
    logs = [parent.fork("f", mark).exchange("own"), parent.exchange("later")]
    assert_grows_like_a_whole_import(app, [log.save(app.home) for log in logs][growing])
    assert family(app) == {"s1": (None, ["one", "two", "later"], 30), "f": ("s1", ["own"], 10)}


@pytest.mark.parametrize("sign", [{"mark": "requestSessionId"}, {"sessionKind": "bg"}])
def test_the_session_marked_as_a_copy_is_the_fork_even_if_it_continued_first(app, sign):
    parent = ClaudeLog().exchange("one")
    app.ingest(parent.fork("f", **sign).exchange("own"), parent.exchange("next day", after=86_400_000))
    assert family(app) == {"s1": (None, ["one", "next day"], 20), "f": ("s1", ["own"], 10)}


@pytest.mark.parametrize("line", [{"type": "ai-title"}, {"type": "queue-operation", "timestamp": iso(START + 9000)}])
def test_the_session_whose_first_line_is_newer_than_its_messages_is_the_fork(app, line):
    parent = ClaudeLog().exchange("one")
    child = parent.fork("f").exchange("own")
    child.records.insert(0, line)
    app.ingest(child, parent.exchange("next day", after=86_400_000))
    assert family(app) == {"s1": (None, ["one", "next day"], 20), "f": ("s1", ["own"], 10)}


def test_the_parent_reveals_copies_beyond_the_last_mark(app):
    parent = ClaudeLog().exchange("one").prompt("unanswered")
    app.ingest(parent.fork("f", "requestSessionId").exchange("own"))
    app.ingest(parent)
    assert app.prompts("f") == ["own"]


def test_a_fork_may_start_and_end_in_the_middle_of_its_parent(app):
    parent = ClaudeLog().exchange("one").compact().prompt("two").bash()
    app.ingest(parent, parent.fork("f", start=3).say("Going on."))
    assert family(app) == {"s1": (None, ["one", "two"], 20), "f": ("s1", [], 10)}
    assert (app.session("f")["counts"]["steps"], app.session("f")["status"]) == (1, "completed")


def test_copies_that_still_name_their_original_do_not_replace_it(app):
    first, second = (f"{digit * 8}-0000-0000-0000-000000000000" for digit in "12")
    parent = ClaudeLog(first, old=True).exchange("one")
    app.ingest(parent.fork(second, sessionId=first).exchange("own"), parent)
    assert family(app) == {first: (None, ["one"], 10), second: (first, ["own"], 10)}


def test_a_fork_does_not_take_over_from_a_parent_that_is_gone(app):
    parent = ClaudeLog().exchange("one")
    child = parent.fork("f").exchange("own")
    app.ingest(parent, child)
    app.ingest(child.exchange("more"), child.fork("g").exchange("third"))
    parent.path(app.home).unlink()
    delete_derived(Session.objects.get(key="s1").pk)
    Session.objects.filter(key="s1").delete()
    app.ingest(child.exchange("last", after=10))
    assert family(app)["f"] == ("s1", ["own", "more", "last"], 30)


def test_equal_keys_at_other_times_are_no_copies(app):
    app.ingest(ClaudeLog().exchange("one", uuid="u"), ClaudeLog("s2").exchange("one", uuid="u", after=5))
    assert family(app) == {"s1": (None, ["one"], 10), "s2": (None, ["one"], 10)}


def test_a_marked_fork_is_derived_once(app):
    parent = ClaudeLog().exchange("one")
    app.ingest(parent.fork("f", "requestSessionId").exchange("own"))
    assert "1 new, 0 updated" in app.ingest(parent).out


def test_the_next_import_finishes_an_interrupted_comparison(app, monkeypatch):
    parent = ClaudeLog().exchange("one")
    with monkeypatch.context() as patch:
        patch.setattr(forks, "find_forks", lambda sessions, written_ids: False)
        app.ingest(parent, parent.fork("f").exchange("own"))
    app.ingest()
    assert family(app)["f"] == ("s1", ["own"], 10)
