"""A filter shows everything that matches, wherever the selected event lies."""

import pytest

from sessions_app.demo.builder import DshLog, bash, read, write
from sessions_app.queries.audit_events import NodeType
from tests.support.audits import EDIT, FAILING, PASSING, audit_nodes
from tests.support.session_pages import fragment


def import_with_late_event(app, log):
    """Add a long last turn, import the log, and return the name of its last call."""
    app.ingest(log.exchange("Read on", *(read(f"{number}.py") for number in range(300))))
    return f"n{app.of('s1', 'tools')[-1]['event']}"


@pytest.mark.parametrize("is_selected", [True, False])
def test_the_audit_shows_all_risks(app, is_selected):
    log = DshLog().exchange("Look", *[read("a.py")] * 260)
    late = import_with_late_event(app, log.exchange("Clear", *(bash(f"rm -rf src/part{n}") for n in range(20))))
    page = fragment(app, "/s/s1/audit/", type="risk", e=late if is_selected else "")
    assert page.count('class="row plain risk"') == 20
    assert 'class="load' not in page


def test_the_audit_says_that_there_are_no_risks(app):
    late = import_with_late_event(app, DshLog())
    assert "No risks were found" in fragment(app, "/s/s1/audit/", type="risk", e=late)


@pytest.mark.parametrize("params", [{"group": "user"}, {"talk": 1}])
def test_the_story_shows_all_prompts(app, params):
    log = DshLog()
    for _turn in range(20):
        log.exchange("Again")
    late = import_with_late_event(app, log)
    assert fragment(app, "/s/s1/story/", e=late, **params).count('class="message prompt') == 21


def test_the_files_view_keeps_the_selected_one_among_large_diffs(app):
    app.ingest(DshLog().exchange("Write", *(write(f"part{n}.txt", "a line of text\n" * 2000) for n in range(12))))
    last = app.of("s1", "tools")[-1]["event"]
    assert f'data-e="{last}"' in fragment(app, "/s/s1/files/", e=f"n{last}")


@pytest.mark.parametrize("node_type", NodeType)
def test_a_filter_gives_the_same_nodes_as_the_whole_audit(app, node_type):
    log = DshLog().message("Before any turn").turn().step(EDIT, think="Hmm", say="Editing.").end("aborted")
    log.exchange("Test", FAILING, bash("rm -rf src"), answer="All tests pass.")
    log.turn("More").step(PASSING).result("nobody", "stray").end("error", error={"message": "No credit"})
    app.ingest(log)
    expected = [node for block in app.of("s1", "audit") for node in block["nodes"] if node["type"] == node_type]
    assert expected
    assert audit_nodes(app, node_type) == expected


def test_the_last_window_does_not_repeat_the_rows_before_it(app):
    late = import_with_late_event(app, DshLog())
    assert fragment(app, "/s/s1/flow/", at=late.removeprefix("n"), rows=1).count("data-row") == 1
