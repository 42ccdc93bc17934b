"""The store does not repeat what a log repeats."""

import base64
import random

import pytest

from sessions_app.db.sqlite.database import raw_connection
from sessions_app.models import Session
from tests.agents.claude_logs import ClaudeLog, text
from tests.support.stores import sqlite_only

pytestmark = sqlite_only


def store_size():
    return (
        raw_connection().execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]
    )


@pytest.fixture
def empty_store_size(app):
    """Every table and index takes a page, even without rows."""
    app.ingest()
    return store_size()


@pytest.fixture
def repetitive_log_size(app):
    """Import a log with one large picture six times and a thousand similar calls. Give the log's size."""
    encoded = base64.b64encode(random.Random(1).randbytes(1 << 20)).decode()
    log = ClaudeLog()
    for _ in range(6):
        log.exchange([text("look"), {"type": "image", "source": {"type": "base64", "data": encoded}}])
    for number in range(1000):
        log.call("Bash", {"command": f"make part{number}"}, f"t{number}").result("ok " * 50, f"t{number}")
    size = log.save(app.home).stat().st_size
    app.ingest()
    return size


def test_a_repetitive_log_adds_less_than_its_size_to_the_store(empty_store_size, repetitive_log_size):
    assert 0 < store_size() - empty_store_size < repetitive_log_size


def test_a_repeated_picture_is_stored_once(app, repetitive_log_size):
    assert Session.objects.get().side_files.count() == 1


def test_the_index_has_the_words_of_calls_but_no_picture_data_or_argument_names(app, repetitive_log_size):
    assert 1000 < raw_connection().execute("SELECT count(*) FROM search_word").fetchone()[0] < 1100
    assert (app.indexed_search("part999"), app.search("command")) == ([("s1", "call")], [])
