"""A log that was compressed, saved by PowerShell or pretty-printed gives the same session as the clean file."""

import gzip
import json
import re

import pytest
import pyzstd

from sessions_app.demo.builder import DshLog
from tests.agents.gemini_logs import Chat
from tests.support.samples import every_agent, records_of

LOG = DshLog().exchange("第一").exchange("two").exchange("three")


def pretty(records, indent=2):
    return "".join(json.dumps(record, indent=indent, ensure_ascii=False) + "\n" for record in records).encode()


def as_powershell(text):
    return text.decode().replace("\n", "\r\n").encode("utf-16")


# Each form has the suffix that it adds to the name, and a function of the log's path.
FORMS = {
    "gzip": (".gz", lambda path: gzip.compress(path.read_bytes())),
    "zstd": (".zst", lambda path: pyzstd.compress(path.read_bytes())),
    "utf-16": ("", lambda path: as_powershell(path.read_bytes())),
    "pretty": ("", lambda path: pretty(records_of(path))),
    "array": ("", lambda path: json.dumps(records_of(path)).encode()),
    "all at once": (".gz", lambda path: gzip.compress(as_powershell(pretty([records_of(path)], 4)))),
}


def derived(app):
    """Return all that was derived, without the sizes of the lines, which depend on the layout."""
    return {key: (shown, links, undone, tables) for key, (shown, links, undone, _, tables) in app.snapshot().items()}


@every_agent
@pytest.mark.parametrize(("suffix", "save"), FORMS.values(), ids=FORMS)
def test_another_form_gives_the_same_session(app, sample, suffix, save):
    path = sample(app)
    app.ingest()
    expected = derived(app)
    content = save(path)
    path.unlink()
    path.with_name(path.name + suffix).write_bytes(content)
    app.new_store()
    app.ingest()
    assert derived(app) == expected


@pytest.mark.parametrize("save", [gzip.compress, pyzstd.compress, as_powershell])
def test_a_session_in_one_document_is_read_in_any_form(app, save):
    path = Chat("old").user("你好").save_document(app)
    path.write_bytes(save(path.read_bytes()))
    app.ingest()
    assert app.prompts("old") == ["你好"]


def test_an_array_named_json_is_found_in_a_given_folder(app):
    app.write("sent/chat.json", pretty([LOG.records]))
    app.run("ingest", app.home / "sent")
    assert app.prompts() == ["第一", "two", "three"]


@pytest.mark.parametrize("text", [pretty(LOG.records), pretty([LOG.records])], ids=["series", "array"])
def test_a_damaged_pretty_record_costs_only_itself(app, text):
    app.run("ingest", app.write("chat.json", text.replace(b'"two"', b'"two')))
    assert (app.prompts(), app.notices()[0]) == (["第一", "three"], "bad_line")


def test_a_cut_array_keeps_its_whole_records(app):
    app.run("ingest", app.write("chat.json", pretty([LOG.records]).partition(b"three")[0]))
    assert (app.prompts(), app.notices()) == (["第一", "two"], ["cut"])


def test_a_cut_gzip_file_keeps_its_lines_and_says_so(app):
    app.run("ingest", app.write("chat.jsonl.gz", gzip.compress(b"".join(LOG.lines()))[:-8]))
    assert (app.prompts(), app.notices()) == (["第一", "two", "three"], ["cut"])


def test_counts_that_were_saved_as_text_are_read(app):
    text = b"".join(DshLog().turn("go").step(say="Done.", usage={"inputTokens": 12, "outputTokens": 3}).end().lines())
    app.run("ingest", app.write("chat.jsonl", re.sub(rb'(Tokens": ?)(\d+)', rb'\1"\2"', text)))
    assert (app.session()["usage"]["input"], app.session()["usage"]["output"]) == (12, 3)


def test_times_that_were_saved_as_seconds_are_read(app):
    text = b"".join(DshLog(at=1_700_000_000_000).exchange("go").lines())
    app.run("ingest", app.write("chat.jsonl", re.sub(rb"\b(17\d{8})\d{3}\b", rb"\1", text)))
    assert app.session()["started_at"] == "2023-11-14T22:13:20.000Z"
