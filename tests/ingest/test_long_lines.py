"""A very long line is imported whole, and indexed in slices."""

import tracemalloc

from sessions_app.analysis import search_words
from sessions_app.demo.builder import DshLog, bash
from sessions_app.transcript import Event, Group, Kind


def test_a_long_line_is_kept_with_its_neighbours(app):
    log = DshLog().exchange("one", bash("cat big", "row\n" * 400_000)).exchange("two")
    log.save(app.home, compressed=False)
    app.ingest()
    assert (app.kept_text(), app.prompts()) == (b"".join(log.lines()), ["one", "two"])


def test_no_word_is_cut_between_slices(app, monkeypatch):
    monkeypatch.setattr(search_words, "SLICE_LENGTH", 3)
    app.ingest(DshLog().exchange("alphabet,Größe错误_omega"))
    for word in ("alphabet", "größe", "错误", "omega"):
        assert ("s1", "prompt") in app.indexed_search(word)


def test_indexing_a_long_text_takes_less_memory_than_the_text(monkeypatch):
    monkeypatch.setattr(search_words, "SLICE_LENGTH", 10_000)
    text = "ab cd " * 200_000
    event = Event(1, Kind.RESULT, Group.TOOL, "", 1, None, None, None, None, None, "", text, None)
    tracemalloc.start()
    try:
        search_words.Indexer().entries([event])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < len(text)
