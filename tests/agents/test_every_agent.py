"""What is true for every agent's log, however it was cut, saved or damaged."""

import json
import shutil
from codecs import BOM_UTF8

from hypothesis import given, settings
from hypothesis import strategies as st

from sessions_app.agents import SOURCES
from sessions_app.models import Session
from tests.support.samples import (
    STRANGE_VALUES,
    event_texts,
    every_agent,
    field_paths,
    records_of,
    session_urls,
    with_field,
)

SAVED = {
    "bom": lambda text: BOM_UTF8 + text,
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "blank lines": lambda text: b"\n" * 60 + text.replace(b"\n", b"\n \n"),
    "no final newline": lambda text: text.rstrip(),
}


def imported(app, *paths):
    app.new_store()
    ran = app.run("ingest", *paths)
    assert ran.code == 0, ran.err
    return Session.objects.get()


def outline(session):
    return session.source, session.turns, session.tool_calls, session.tokens, session.notices, event_texts()


@every_agent
@settings(max_examples=3)
@given(places=st.lists(st.floats(0, 1), min_size=2, max_size=5))
def test_an_import_in_pieces_and_its_reindex_equal_a_whole_import(app, sample, places):
    path = sample(app)
    whole, key = path.read_bytes(), imported(app).key
    expected = app.snapshot()
    app.new_store()
    for place in [*sorted(places), 1]:
        path.write_bytes(whole[: int(place * len(whole))])
        app.run("ingest")
    assert (app.snapshot(), app.kept_text(key)) == (expected, whole)
    app.run("reindex")
    assert (app.snapshot(), app.kept_text(key)) == (expected, whole)
    path.unlink()


@every_agent
@settings(max_examples=5)
@given(random=st.randoms(use_true_random=True))
def test_a_strange_field_costs_no_more_than_losing_its_record(app, sample, random):
    path = sample(app)
    records = records_of(path)
    number = random.randrange(len(records))
    spoiled = with_field(records[number], random.choice(field_paths(records[number])), random.choice(STRANGE_VALUES))
    survivors = []
    for line in (records[number], "lost", spoiled):
        app.write(path, [*records[:number], line, *records[number + 1 :]])
        key = imported(app).key
        survivors.append(event_texts())
    path.unlink()
    assert survivors[0] & survivors[1] <= survivors[2], spoiled
    app.page(random.choice(session_urls(key)))


@every_agent
def test_a_bom_crlf_or_blank_lines_change_nothing(app, sample):
    path = sample(app)
    text, expected = path.read_bytes(), outline(imported(app))
    for name, save in SAVED.items():
        path.write_bytes(save(text))
        session = imported(app)
        assert outline(session) == expected, name
        assert app.kept_text(session.key) == save(text)


@every_agent
def test_a_log_renamed_in_a_folder_with_spaces_and_chinese_is_read(app, sample):
    path = sample(app)
    expected = outline(imported(app))
    folder = shutil.copytree(app.home, app.folder / "我的 日志 [1] 100%")
    copy = folder / path.relative_to(app.home)
    assert outline(imported(app, copy.rename(copy.with_name("会话 (2).txt"))))[:4] == expected[:4]


@every_agent
def test_utf16_without_a_bom_is_named_as_the_cause(app, sample):
    path = sample(app)
    path.write_bytes(path.read_bytes().decode().encode("utf-16-le"))
    ran = app.run("ingest")
    assert ran.code == 1
    assert f"{path}: it is saved as UTF-16" in ran.err


@every_agent
def test_only_appended_lines_are_parsed(app, sample, monkeypatch):
    path = sample(app)
    records, fed = records_of(path), []
    app.write(path, records[:-1])
    reader = SOURCES[imported(app).source].reader
    feed = reader.feed
    monkeypatch.setattr(reader, "feed", lambda self, record: (fed.append(record), feed(self, record)))
    app.ingest()
    app.write(path, records)
    app.ingest()
    assert len(fed) == 1


@every_agent
def test_nul_and_half_an_emoji_in_every_text_reach_no_page(app, sample):
    def spoil(value):
        if type(value) is dict:
            return {name: child if name in ("type", "role", "kind") else spoil(child) for name, child in value.items()}
        if type(value) is list:
            return list(map(spoil, value))
        return f"{value}\0\ud83d" if type(value) is str else value

    path = sample(app)
    app.write(path, list(map(spoil, records_of(path))))
    for address in session_urls(imported(app).key):
        assert "\0" not in app.page(address)


@every_agent
def test_deep_nesting_costs_at_most_its_record(app, sample):
    path = sample(app)
    imported(app)
    lines, expected = [], event_texts()
    for number, record in enumerate(records_of(path)):
        depth = (300, 700, 1015, 50_000)[number % 4]
        marked = json.dumps(with_field(record, field_paths(record)[-1], "HERE"))
        lines += [marked.replace('"HERE"', "[" * depth + "]" * depth)]
    app.write(path, path.read_bytes() + "\n".join(lines[1:]).encode() + b"\n")
    session = imported(app)
    assert expected <= event_texts()
    assert "bad_line" in app.notices(session.key)
    for address in session_urls(session.key):
        app.page(address)
