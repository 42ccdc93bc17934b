"""Damage in a log gives a notice, and the rest of the log is read."""

import pytest

from sessions_app.agents import lines
from sessions_app.demo.builder import DshLog, bash
from sessions_app.ingest import pool


def test_the_lines_around_a_bad_line_are_read(app):
    log = DshLog().exchange("one").exchange("two")
    text = log.lines()
    app.write(log.path(app.home, compressed=False), b"".join([*text[:5], b"{broken\n", b"[1]\n", *text[6:]]))
    assert "Line 6" in app.ingest().err
    assert (app.prompts(), app.notices()) == (["one", "two"], ["bad_line", "bad_line"])


@pytest.mark.parametrize(
    "damage", [lambda frame: frame[:-2] + b"xx", lambda frame: frame[:20], lambda frame: bytes(99)]
)
def test_the_frames_around_a_bad_frame_are_read(app, damage):
    log = DshLog().exchange("one").wait(999).exchange("two").wait(999).exchange("three")
    frames = log.frames()
    frames[2] = damage(frames[2])
    app.write(log.path(app.home), b"".join(frames))
    app.ingest()
    app.run("reindex")
    assert (app.prompts(), app.notices()) == (["one", "two", "three"], ["bad_frame"])


def test_the_frames_after_a_damaged_header_are_read(app):
    log = DshLog().exchange("one")
    app.write(log.path(app.home), b"".join([log.frames()[0][:-1] + b"?", *log.frames()[1:]]))
    app.ingest()
    assert (app.prompts(), app.notices()) == (["one"], ["bad_frame"])


def test_a_torn_frame_has_a_notice_until_it_is_complete(app):
    log = DshLog().exchange("one").exchange("two", answer="finished")
    app.write(log.path(app.home), b"".join(log.frames())[:-30])
    app.ingest()
    assert app.notices() == ["cut"]
    app.ingest(log)
    assert (app.notices(), app.session()["final_text"]) == ([], "finished")


def test_an_overlong_line_leaves_a_placeholder(app, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE", 3 << 20)
    monkeypatch.setattr(pool, "MIN_BYTES_FOR_PROCESSES", 1 << 30)
    DshLog().exchange("one", bash("cat big", "x" * (5 << 20)), answer="after").save(app.home, compressed=False)
    app.ingest()
    assert (app.notices(), app.session()["final_text"]) == (["long_line"], "after")


def test_odd_characters_become_replacement_marks(app):
    app.ingest(DshLog().exchange("half \ud83d emoji", bash("cat \ud83d", "alpha\0omega\u2028end")).title("t\ud83d"))
    [call] = app.of("s1", "tools")
    assert (app.prompts(), app.session()["title"]) == (["half \ufffd emoji"], "t\ufffd")
    assert (call["command"], call["output"]) == ("cat \ufffd", "alpha\ufffdomega\u2028end")
    assert app.indexed_search("alpha\0omega") == [("s1", "result")]
