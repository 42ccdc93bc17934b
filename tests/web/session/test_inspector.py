import re

import pytest

from sessions_app.demo.builder import DshLog, bash
from tests.support.audits import FAILING

LONG_OUTPUT = "".join(f"row{n}\n" for n in range(1000))


@pytest.fixture
def long_result(app):
    """Import a call with a long output, and return the number of its result."""
    app.ingest(DshLog().exchange("go", bash("seq", LONG_OUTPUT)))
    return app.of("s1", "events", type="result")[0]["event"]


def first_call_inspected(app):
    return app.page("/s/s1/inspector", e=app.of("s1", "tools")[0]["event"])


def test_a_long_output_opens_page_by_page(app, long_result):
    page = app.page("/s/s1/body", e=long_result)
    rows = re.findall(r"row(\d+)", page)
    assert len(rows) <= 80
    while gap := re.search(r'class="gap" hx-get="([^"]+)"', page):
        page = app.client.get(gap[1].replace("&amp;", "&")).text
        rows += re.findall(r"row(\d+)", page)
    assert sorted(map(int, rows)) == list(range(1000))


def test_a_long_output_downloads_whole(app, long_result):
    assert app.page("/s/s1/text", e=long_result) == LONG_OUTPUT


def test_terminal_colours_become_classes(app):
    output = "\x1b]0;title\x07\x1b[1;31mred\x1b[0m\r\n\x1b[38;5;46mgreen\x1b[39m\x1b[2K!"
    app.ingest(DshLog().exchange("go", bash("x", output, 1)))
    assert '<span class="bold fg1">red</span>\n<span class="fg2">green</span>!' in first_call_inspected(app)


@pytest.mark.parametrize(
    ("call", "summary"),
    [
        (FAILING, ">1 failed</span>"),
        (bash("git status -s", "?? ```new.py"), "<dt>untracked</dt>"),
        (bash("rg -n total", "a.py:3:total\nb.py:9:total"), "2 hits · 2 files"),
    ],
)
def test_a_known_kind_of_output_gets_a_summary(app, call, summary):
    app.ingest(DshLog().exchange("go", call))
    assert summary in first_call_inspected(app)


def test_a_rejected_call_has_no_run_time(app):
    app.ingest(DshLog().exchange("go", bash("rm -r x", approval="rejected")))
    assert app.of("s1", "tools")[0]["duration_ms"] is None
    assert "did not run" in first_call_inspected(app)
