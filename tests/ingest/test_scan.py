"""Which files an import opens, and what it says about those that it cannot read."""

import pytest

from sessions_app.demo.builder import DshLog


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\x00\x01 junk\n", "one JSON object on each line"), ('{"a":1}\n'.encode("utf-16-le"), "UTF-16")],
)
def test_one_unreadable_file_is_named_and_stops_no_other(app, content, cause):
    bad = app.write(DshLog("bad").path(app.home), content)
    DshLog().exchange("go").save(app.home)
    for _ in range(2):
        ran = app.run("ingest")
        assert (ran.code, app.ids()) == (1, ["s1"])
        assert str(bad) in ran.err
        assert cause in ran.err


def test_a_path_that_is_absent_or_no_log_fails(app):
    ran = app.run("ingest", app.home / "absent", app.write("notes.jsonl", [{"a": 1}]))
    assert ran.code == 1
    assert "absent: no such file" in ran.err
    assert "notes.jsonl: it is no agent's log" in ran.err


def test_a_folder_given_once_is_followed_afterwards(app):
    DshLog("a").save(app.home / "文档 v2")
    app.run("ingest", app.home / "文档 v2", "--machine", "laptop")
    DshLog("b").save(app.home / "文档 v2")
    app.ingest()
    assert sorted(app.ids(machine="laptop")) == ["a", "b"]
