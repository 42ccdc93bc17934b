import pytest

from sessions_app.demo.builder import DshLog, bash


@pytest.fixture
def log(app):
    """Import a log in the oldest format, which packs several seqs into one line."""
    log = DshLog(version=0).exchange("go", *[bash("x", "y" * 9000)] * 60, answer="one two three four five six seven")
    app.ingest(log)
    return log


def test_a_seq_inside_a_packed_line_selects_that_line(app, log):
    packed = [(number, record) for number, record in enumerate(log.records, 1) if record["type"] == "text-chunks"]
    number, record = packed[-1]
    assert f'g-text chosen" id="line{number}"' in app.page("/s/s1/raw/", seq=record["seq0"] + 2)


def test_an_unknown_seq_is_reported(app, log):
    assert "has no seq 99999" in app.page("/s/s1/raw/", seq=99_999)


def test_the_log_downloads_unchanged(app, log):
    assert app.page("/s/s1/log").encode() == b"".join(log.lines())
