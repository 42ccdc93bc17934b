import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessions_app.agents import SOURCES, lines
from sessions_app.demo.builder import DshLog, bash, edit, plan, read
from sessions_app.ingest import pool
from sessions_app.ingest.worker import importing
from sessions_app.models import Block, Session
from tests.agents.promises import assert_grows_like_a_whole_import, assert_reindexes_from_the_archive


def eventful(version=4):
    log = DshLog("root", version=version).exchange("inherited").fork("s1")
    log.turn("修复 the cart").retry("busy", 500, said="so").step(
        read("a.py", "one"), plan(("x", "pending")), think="hm"
    )
    log.step(bash("rm x", "denied", approval="rejected"), edit("a.py", "one", "two"), say="Editing.").end()
    return log.compact("summary").turn("again").step(bash("sleep 9", None))


@pytest.mark.parametrize("version", [0, 4])
def test_a_log_imported_line_by_line_equals_one_import(app, version):
    assert_grows_like_a_whole_import(app, eventful(version).save(app.home, compressed=False))


@pytest.mark.parametrize(("version", "compressed"), [(0, True), (4, True), (0, False), (4, False)])
@given(places=st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_a_log_cut_at_any_bytes_equals_one_import(app, version, compressed, places):
    log = eventful(version)
    path = log.save(app.home, compressed=compressed)
    assert_grows_like_a_whole_import(app, path, sorted(int(place * path.stat().st_size) for place in places))
    assert app.kept_text() == b"".join(log.lines())


def test_small_batches_equal_one_large_one(app, monkeypatch):
    app.ingest(eventful(0))
    expected = app.snapshot()
    app.new_store()
    monkeypatch.setattr(importing, "BATCH_SIZE", 1)
    monkeypatch.setattr(importing, "read_lines", lambda file, offset: lines.read_lines(file, offset, 400))
    app.ingest()
    assert app.snapshot() == expected


def test_spawned_workers_equal_working_alone(app, monkeypatch):
    app.ingest(eventful(), *(DshLog(f"other{n}").exchange(f"prompt {n}") for n in range(5)))
    expected = app.snapshot()
    app.new_store()
    monkeypatch.setattr(pool, "WORTH_A_POOL", 0)
    monkeypatch.setattr(pool, "can_fork", lambda: False)
    app.ingest()
    assert app.snapshot() == expected


def test_a_command_with_enough_work_for_processes_equals_working_alone(app, monkeypatch):
    for number in range(4):
        output = "a line of output\n" * (pool.WORTH_A_POOL // 50)
        DshLog(f"s{number}").turn("go").step(bash("ls", output)).end().save(app.home, compressed=False)
    assert app.spawn("ingest").communicate()[1] == ""
    found = app.snapshot(), sorted(app.search("output"))
    app.new_store()
    monkeypatch.setattr(pool, "WORTH_A_POOL", 1 << 30)
    app.ingest()
    assert (app.snapshot(), sorted(app.search("output"))) == found


def test_a_well_compressed_log_is_kept_in_its_own_frames_and_can_grow(app):
    log = DshLog().turn("go").step(bash("ls", "a line of output\n" * 3000)).end()
    path = log.save(app.home)
    app.ingest()
    assert [bytes(block.data) for block in Block.objects.all()] == [path.read_bytes()]
    app.ingest(log.exchange("and more"))
    assert app.kept_text() == b"".join(log.lines())


def test_reindex_needs_no_files(app):
    eventful().save(app.home)
    assert_reindexes_from_the_archive(app)


def test_counts_are_told_and_the_first_run_says_what_it_copies(app):
    first = app.ingest(DshLog("a").exchange("go"), log := DshLog("b").exchange("go"))
    assert str(app.home / ".dsh" / "sessions") in first.out
    assert "2 new, 0 updated, 0 unchanged, 0 failed" in first.out
    assert app.ingest(log.exchange("more")).out == "0 new, 1 updated, 1 unchanged, 0 failed\n"


def test_a_grown_file_is_parsed_only_from_its_checkpoint(app, monkeypatch):
    app.ingest(log := DshLog().exchange("one"))
    reader, before, fed = SOURCES["dsh"].reader, len(log.records), []
    feed = reader.feed
    monkeypatch.setattr(reader, "feed", lambda self, record: (fed.append(record), feed(self, record)))
    app.ingest()
    assert fed == []
    app.ingest(log.wait(1000).exchange("two"))
    assert fed == log.records[before:]
    assert Block.objects.count() == 1


def test_a_newer_reader_derives_stored_sessions_again(app, monkeypatch):
    DshLog().exchange("go").save(app.home)
    app.ingest()
    Session.objects.update(title="from a faulty reader", starred=True, name="mine")
    DshLog().path(app.home).unlink()
    monkeypatch.setattr(SOURCES["dsh"], "version", 999)
    app.ingest()
    assert list(Session.objects.values_list("title", "starred", "name")) == [("go", True, "mine")]


def test_a_session_outlives_its_file_and_finds_it_again(app):
    path = DshLog().exchange("remember the heron").save(app.home)
    app.ingest()
    away = path.rename(app.folder / "away")
    app.ingest()
    assert (app.notices(), app.search("heron")) == (["source_missing"], [("s1", "prompt")])
    moved = away.rename(path.with_name("moved.jsonl.zstd"))
    app.ingest()
    assert (app.notices(), app.session()["path"]) == ([], str(moved))


def test_a_rewrite_replaces_the_session_and_keeps_the_dropped_lines(app):
    app.ingest(old := DshLog().exchange("kestrel"))
    app.ingest(new := DshLog().exchange("plover!"))
    assert (app.prompts(), app.search("kestrel"), app.kept_text()) == (["plover!"], [], b"".join(new.lines()))
    assert app.kept_text(dropped=True) == b"".join(line for line in old.lines() if line not in new.lines())


def test_a_log_migrated_after_import_replaces_the_old_one(app):
    app.ingest(DshLog(version=0).exchange("old"))
    app.ingest(DshLog(version=4).exchange("old").exchange("new"))
    os.utime(DshLog(version=0).path(app.home), (1, 1))
    app.ingest()
    assert (app.ids(), app.prompts()) == (["s1"], ["old", "new"])


@pytest.mark.parametrize("keep", [0, 1, 5])
def test_an_emptied_or_shrunken_file_replaces_nothing(app, keep):
    app.ingest(log := DshLog().exchange("one").exchange("two"))
    log.path(app.home).write_bytes(b"".join(log.frames()[:keep]))
    app.ingest()
    assert app.prompts() == ["one", "two"]


def test_among_differing_copies_the_longest_wins(app):
    for name, log in {"b": DshLog().exchange("long").exchange("er"), "c": DshLog().exchange("short")}.items():
        log.save(app.home / name)
        app.run("ingest", app.home / name)
    assert app.prompts() == ["long", "er"]


def test_a_bad_line_costs_only_itself(app):
    log = DshLog().exchange("one").exchange("two")
    text = log.lines()
    app.write(log.path(app.home, compressed=False), b"".join([*text[:5], b"{broken\n", b"[1]\n", *text[6:]]))
    assert "Line 6" in app.ingest().err
    assert (app.prompts(), app.notices()) == (["one", "two"], ["bad_line", "bad_line"])


@pytest.mark.parametrize(
    "damage", [lambda frame: frame[:-2] + b"xx", lambda frame: frame[:20], lambda frame: bytes(99)]
)
def test_a_bad_frame_costs_only_itself(app, damage):
    log = DshLog().exchange("one").wait(999).exchange("two").wait(999).exchange("three")
    frames = log.frames()
    frames[2] = damage(frames[2])
    app.write(log.path(app.home), b"".join(frames))
    app.ingest()
    app.run("reindex")
    assert (app.prompts(), app.notices()) == (["one", "two", "three"], ["bad_frame"])


def test_a_damaged_header_costs_only_itself(app):
    log = DshLog().exchange("one")
    app.write(log.path(app.home), b"".join([log.frames()[0][:-1] + b"?", *log.frames()[1:]]))
    app.ingest()
    assert (app.prompts(), app.notices()) == (["one"], ["bad_frame"])


def test_a_torn_frame_is_told_until_it_is_complete(app):
    log = DshLog().exchange("one").exchange("two", answer="finished")
    app.write(log.path(app.home), b"".join(log.frames())[:-30])
    app.ingest()
    assert app.notices() == ["cut"]
    app.ingest(log)
    assert (app.notices(), app.session()["final_text"]) == ([], "finished")


def test_an_overlong_line_leaves_a_placeholder(app, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE", 3 << 20)
    monkeypatch.setattr(pool, "WORTH_A_POOL", 1 << 30)
    DshLog().exchange("one", bash("cat big", "x" * (5 << 20)), answer="after").save(app.home, compressed=False)
    app.ingest()
    assert (app.notices(), app.session()["final_text"]) == (["long_line"], "after")


def test_odd_characters_become_replacement_marks(app):
    app.ingest(DshLog().exchange("half \ud83d emoji", bash("cat \ud83d", "alpha\0omega\u2028end")).title("t\ud83d"))
    [call] = app.of("s1", "tools")
    assert (app.prompts(), app.session()["title"]) == (["half \ufffd emoji"], "t\ufffd")
    assert (call["command"], call["output"]) == ("cat \ufffd", "alpha\ufffdomega\u2028end")
    assert app.search("alpha\0omega") == [("s1", "result")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"\x00\x01 junk\n", "one JSON object on each line"), ('{"a":1}\n'.encode("utf-16"), "UTF-16")],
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


@pytest.mark.parametrize(
    ("minutes", "approval", "status"),
    [(29, None, "running"), (31, None, "interrupted"), (700, "pending", "waiting"), (725, "pending", "interrupted")],
)
def test_an_open_turn_is_judged_by_its_silence(app, minutes, approval, status):
    log = DshLog(at=int(time.time() - minutes * 60) * 1000)
    app.ingest(log.turn("go").step(bash("sleep 9", None, approval=approval)))
    assert (app.session()["status"], app.ids(status=status)) == (status, ["s1"])
