import time

from sessions_app.demo.builder import DshLog, bash
from sessions_app.models import IDLE_TIMEOUT_MS, Session, now_ms
from tests.api.library import DAY, START


def test_polling_gives_what_grew_and_an_old_session_imported_late(app):
    log = DshLog().exchange("One")
    start = app.json("/api/sessions")["watermark"]
    app.ingest(log, DshLog("still").exchange("Two"))
    first = app.json("/api/sessions", changed_after=start)
    assert first["total"] == 2 and app.ids(changed_after=first["watermark"]) == []
    app.ingest(log.exchange("More"), DshLog("ancient", at=START - 900 * DAY).exchange("Old"))
    assert app.ids(changed_after=first["watermark"]) == ["s1", "ancient"]


def test_polling_hears_once_that_silence_ended_a_session(app, monkeypatch):
    app.ingest(DshLog(at=now_ms() - 60_000).turn("Go").step(bash("sleep 9999", None)))
    first = app.json("/api/sessions")
    assert first["items"][0]["status"] == "running"
    later = time.time_ns() + 3600 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    second = app.json("/api/sessions", changed_after=first["watermark"])
    assert [item["status"] for item in second["items"]] == ["interrupted"]
    assert app.ids(changed_after=second["watermark"]) == []


def test_polling_hears_that_a_log_is_gone(app):
    log = DshLog().exchange("One")
    app.ingest(log)
    mark = app.json("/api/sessions")["watermark"]
    log.path(app.home).unlink()
    app.ingest()
    assert app.ids(changed_after=mark) == ["s1"]


def set_clock(monkeypatch, ms):
    monkeypatch.setattr(time, "time_ns", lambda: ms * 1_000_000)


def test_polling_does_not_hear_of_a_session_that_is_silent_within_its_limit(app, monkeypatch):
    app.ingest(DshLog(at=now_ms() - 60_000).turn("Go").step(bash("rm -r build", approval="pending")))
    mark = app.json("/api/sessions")["watermark"]
    set_clock(monkeypatch, now_ms() + 3_600_000)
    assert app.ids(changed_after=mark) == []


def test_polling_hears_that_silence_ended_a_wait_for_approval(app, monkeypatch):
    app.ingest(DshLog(at=now_ms() - 60_000).turn("Go").step(bash("rm -r build", approval="pending")))
    mark = app.json("/api/sessions")["watermark"]
    set_clock(monkeypatch, now_ms() + DAY)
    assert [item["status"] for item in app.items("/api/sessions", changed_after=mark)] == ["interrupted"]


def test_a_fresh_timeout_does_not_hide_a_write_that_commits_late(app, monkeypatch):
    app.ingest(DshLog(at=now_ms() - 60_000).turn("Go").step(bash("sleep 9999", None)), DshLog("late").exchange("Hi"))
    mark = app.json("/api/sessions")["watermark"]
    timeout = Session.objects.get(key="s1").updated_at + IDLE_TIMEOUT_MS["running"]
    set_clock(monkeypatch, timeout + 1000)
    poll = app.json("/api/sessions", changed_after=mark)
    assert [item["id"] for item in poll["items"]] == ["s1"]
    Session.objects.filter(key="late").update(changed_at=timeout - 1000)
    assert "late" in app.ids(changed_after=poll["watermark"])


def test_polling_hears_once_that_a_session_was_forgotten(app):
    app.ingest(DshLog("kept").exchange("go"), DshLog("gone").exchange("stop"))
    mark = app.json("/api/sessions")["watermark"]
    app.run("forget", "gone", "--yes")
    poll = app.json("/api/sessions", changed_after=mark, fields="id")
    assert (poll["items"], poll["forgotten"]) == ([], [{"id": "gone", "source": "dsh"}])
    assert app.json("/api/sessions", changed_after=poll["watermark"])["forgotten"] == []


def test_polling_gives_a_session_that_was_brought_back_as_changed(app):
    app.ingest(log := DshLog().exchange("go"))
    mark = app.json("/api/sessions")["watermark"]
    app.run("forget", "s1", "--yes")
    app.run("ingest", log.path(app.home))
    poll = app.json("/api/sessions", changed_after=mark)
    assert ([item["id"] for item in poll["items"]], poll["forgotten"]) == (["s1"], [])
