"""A log gives the same session however it arrives, and imports say what they did."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessions_app.agents import SOURCES, lines
from sessions_app.demo.builder import DshLog, bash
from sessions_app.ingest.worker import batching, importing
from sessions_app.models import Block, KeptLog, Session
from tests.agents.dsh_logs import eventful
from tests.agents.promises import assert_grows_like_a_whole_import, assert_reindexes_from_the_archive


@pytest.mark.parametrize("version", [0, 4])
def test_a_log_imported_line_by_line_equals_one_import(app, version):
    assert_grows_like_a_whole_import(app, eventful(version).save(app.home, compressed=False))


@pytest.mark.parametrize(("version", "compressed"), [(0, True), (4, True), (0, False), (4, False)])
@given(fractions=st.lists(st.floats(0, 1), min_size=1, max_size=6))
def test_a_log_cut_at_any_bytes_equals_one_import(app, version, compressed, fractions):
    log = eventful(version)
    path = log.save(app.home, compressed=compressed)
    assert_grows_like_a_whole_import(app, path, sorted(int(fraction * path.stat().st_size) for fraction in fractions))
    assert app.kept_text() == b"".join(log.lines())


def test_small_batches_equal_one_large_one(app, monkeypatch):
    app.ingest(eventful(0))
    expected = app.snapshot()
    app.new_store()
    monkeypatch.setattr(batching, "BATCH_SIZE", 1)
    monkeypatch.setattr(importing, "read_lines", lambda file, offset: lines.read_lines(file, offset, 400))
    app.ingest()
    assert app.snapshot() == expected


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


def test_the_first_import_names_the_folders_that_it_copies(app):
    assert str(app.home / ".dsh" / "sessions") in app.ingest(DshLog().exchange("go")).out


def test_an_import_counts_new_updated_and_unchanged_sessions(app):
    log = DshLog("b").exchange("go")
    assert "2 new, 0 updated, 0 unchanged, 0 failed" in app.ingest(DshLog("a").exchange("go"), log).out
    assert app.ingest(log.exchange("more")).out == "0 new, 1 updated, 1 unchanged, 0 failed\n"


def test_the_text_that_a_log_gains_is_added_to_the_search_index(app):
    log = DshLog().exchange("kestrel")
    app.ingest(log)
    app.ingest(log.exchange("plover"))
    assert app.indexed_search("kestrel") == app.indexed_search("plover") == [("s1", "prompt")]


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


def test_a_newer_reader_derives_stored_sessions_again(app):
    DshLog().exchange("go").save(app.home)
    app.ingest()
    Session.objects.update(title="from a faulty reader", starred=True, name="mine")
    DshLog().path(app.home).unlink()
    KeptLog.objects.update(version="of other code")
    app.ingest()
    assert list(Session.objects.values_list("title", "starred", "name")) == [("go", True, "mine")]


@pytest.mark.parametrize(
    ("minutes", "approval", "status"),
    [(29, None, "running"), (31, None, "interrupted"), (700, "pending", "waiting"), (725, "pending", "interrupted")],
)
def test_an_open_turn_counts_as_interrupted_after_a_long_silence(app, minutes, approval, status):
    log = DshLog(at=int(time.time() - minutes * 60) * 1000)
    app.ingest(log.turn("go").step(bash("sleep 9", None, approval=approval)))
    assert (app.session()["status"], app.ids(status=status)) == (status, ["s1"])


def test_a_log_with_a_damaged_checkpoint_is_read_from_its_start(app):
    app.ingest(log := DshLog().exchange("one"))
    KeptLog.objects.update(state=b"junk")
    app.ingest(log.exchange("two"))
    assert app.prompts() == ["one", "two"]
