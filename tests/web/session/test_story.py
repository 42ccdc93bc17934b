import re

import pytest

from sessions_app.demo.builder import DshLog, bash, read
from sessions_app.models import now_ms
from tests.support.session_pages import fragment


@pytest.fixture
def five_reads(app):
    app.ingest(DshLog().exchange("go", read("a"), read("b"), read("c"), read("d", error=True), read("e")))


def test_the_story_can_be_walked_window_by_window(app):
    app.ingest(DshLog().exchange("go", *(bash(f"echo n{number}n") for number in range(250))))
    numbers = []
    url = "/s/s1/story/?rows=1"
    while url:
        page = fragment(app, url)
        assert "<html" not in page
        numbers += map(int, re.findall(r"echo n(\d+)n", page))
        next_link = re.search(r'class="load later"[^>]*data-rows="([^"]+)"', page)
        url = next_link[1].replace("&amp;", "&") if next_link else None
    assert numbers == list(range(250))


def test_reads_fold_and_failures_do_not(app, five_reads):
    assert re.findall(r"Read \d+ files", fragment(app, "/s/s1/story/")) == ["Read 3 files"]


def test_conversation_only_hides_the_calls(app, five_reads):
    assert "Tried to read" not in fragment(app, "/s/s1/story/", talk=1)


def test_only_a_call_of_the_last_turn_counts_as_running(app):
    log = DshLog(at=now_ms() - 60_000).turn("First").step(bash("sleep 1", None)).end("aborted")
    app.ingest(log.turn("Second").step(bash("sleep 2", None)))
    statuses = re.findall(r'class="badge (\w+)" data-open', fragment(app, "/s/s1/story/"))
    assert statuses == ["no_result", "running"]


@pytest.mark.parametrize(("approval", "verb"), [(None, "Reading"), ("pending", "Asks to read")])
def test_a_call_in_progress_is_not_described_as_an_attempt(app, approval, verb):
    app.ingest(DshLog(at=now_ms() - 60_000).turn("Look").step(read("notes.md", None, approval=approval)))
    assert re.findall(r'class="what">([\w ]+) <code class="path"', fragment(app, "/s/s1/story/")) == [verb]
