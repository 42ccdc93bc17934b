"""The Audit view, and the API route that gives its data."""

import re

import pytest

from sessions_app.demo.builder import DshLog, bash, read, write
from tests.support.audits import EDIT, FAILING, PASSING, audit_nodes, one_turn_log, risks


def test_an_import_in_pieces_gives_the_same_audit_as_a_whole_one(app):
    log = one_turn_log(FAILING, EDIT, PASSING, bash("echo x > a.py"), write("b.py", "x"))
    path = log.save(app.home, compressed=False)
    lines = log.lines()
    for end in [*range(2, len(lines), 3), len(lines)]:
        path.write_bytes(b"".join(lines[:end]))
        app.ingest()
    partial = app.snapshot(), app.of("s1", "files"), app.of("s1", "audit")
    app.new_store()
    app.ingest()
    assert (app.snapshot(), app.of("s1", "files"), app.of("s1", "audit")) == partial
    assert app.session()["verification"] == "stale"


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([bash("rm -rf src", "Denied", error=True, approval="rejected")], ["delete-tree"]),
        ([FAILING], ["never-put-right"]),
        ([FAILING, EDIT, PASSING, bash("grep x a.py", "", 1), read("gone.py", "No such file", error=True)], []),
        ([FAILING, FAILING, FAILING, PASSING], ["repeated"]),
        ([bash("python job.py | tail", "Traceback (most recent call last):")], ["error-words"]),
        ([bash("cat job.log", "error: old"), read("a.py", "error: x"), bash("python job.py", "0 errors")], []),
        ([bash("python job.py", "x" * 100_000)], ["large-output"]),
        ([bash("python job.py", None)], ["no-result"]),
    ],
)
def test_each_built_in_rule_finds_its_risk_and_nothing_else(app, calls, expected):
    app.ingest(one_turn_log(*calls))
    assert risks(app) == expected


@pytest.fixture
def stray_result(app):
    """Import a turn with a result that belongs to no call."""
    log = DshLog().turn("Fix it").step(EDIT, think="Hmm").result("nobody", "stray output").step(say="Fixed.").end()
    app.ingest(log)


def test_a_turn_has_a_node_for_each_thing_that_happened(app, stray_result):
    (block,) = app.of("s1", "audit")
    assert [node["type"] for node in block["nodes"]] == ["intent", "reasoning", "action", "unattached", "final", "gap"]


def test_a_result_without_a_call_is_shown(app, stray_result):
    assert "stray output" in app.page("/s/s1/audit/")


def test_the_type_filter_hides_other_nodes(app, stray_result):
    assert "stray output" not in app.page("/s/s1/audit/", type="final")


def test_the_compact_mode_draws_each_operation(app, stray_result):
    assert app.page("/s/s1/audit/", compact=1).count('class="operation"') == 5


def test_the_compact_mode_gives_all_turns_one_scale_if_the_window_is_unknown(app):
    log = DshLog()
    log.window = None
    for size in (1000, 4000):
        log.turn("Go").step(say="Done.", usage={"inputTokens": size, "outputTokens": 5}).end()
    app.ingest(log)
    page = app.page("/s/s1/audit/", compact=1)
    assert set(re.findall(r'class="used g-step"[^>]* width="(\d+)"', page)) == {"32", "130"}


@pytest.fixture
def long_turn(app):
    app.ingest(one_turn_log(*(read(f"{number}.py") for number in range(130))).exchange("More", PASSING))


def test_paging_loses_no_node_of_a_long_turn(app, long_turn):
    assert len(audit_nodes(app, "action", limit=1)) == 131
    assert len(audit_nodes(app, "final", limit=1)) == 2


def test_the_reads_in_the_first_window_of_a_long_turn_fold(app, long_turn):
    assert "Read 98 files" in app.page("/s/s1/audit/")
