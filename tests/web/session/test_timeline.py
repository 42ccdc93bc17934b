import re

import pytest

from sessions_app.demo.builder import DshLog, bash, plan
from sessions_app.web.session.timeline_layout import BAR_HEIGHTS
from tests.support.session_pages import fragment
from tests.support.usage import utc_ms


@pytest.fixture
def long_timeline(app):
    """Return the timeline of 1,500 calls, of which one fails."""
    log = DshLog()
    for turn in range(100):
        log.exchange("go", *(bash("x", exit_code=int(turn == 50 and step == 3)) for step in range(15))).wait(60_000)
    app.ingest(log)
    return fragment(app, "/s/s1/timeline/")


def test_a_long_session_has_few_shapes(long_timeline):
    assert len(re.findall("<(?:rect|path)", long_timeline)) < 2000


def test_one_failure_among_many_calls_is_marked(app, long_timeline):
    [failed] = [call["event"] for call in app.of("s1", "tools") if call["failed"]]
    assert re.findall(r'class="marker b-failed"[^>]*data-e="(\d+)"', long_timeline) == [str(failed)]


def test_a_short_failure_among_short_calls_does_not_fill_the_tools_lane(app):
    quick_calls = (bash("ls", ms=10), bash("make", exit_code=2, ms=10))
    app.ingest(DshLog().exchange("go", bash("sleep", ms=3_600_000), *quick_calls))
    heights = dict(
        re.findall(r'<rect class="bar b-(failed|step)"[^>]* height="([\d.]+)"', fragment(app, "/s/s1/timeline/"))
    )
    assert heights["step"] == "22.0"
    assert float(heights["failed"]) < BAR_HEIGHTS["tools"] / 2


def test_the_legend_names_breaks_only_where_they_are_drawn(app, long_timeline):
    assert "cut out" not in long_timeline
    assert "cut out" in fragment(app, "/s/s1/timeline/", z0=0, z1=200_000)


def marker_styles(page):
    return re.findall(r'class="marker b-(\w+)"', page)


def tick_labels(page):
    return re.findall(r'class="tick">.*?<text[^>]*>(.*?)</text>', page, re.DOTALL)


@pytest.fixture
def slow_failure(app):
    """Import a turn with a todo list, then a call that fails after 40 seconds, then a compaction."""
    log = DshLog().turn("go").step(plan(("Test", "pending"))).step(bash("pytest", "1 failed", 1, ms=40_000))
    app.ingest(log.step(say="It fails.").end().compact("A test fails."))


@pytest.mark.parametrize("axis", [{}, {"real": 1}])
def test_a_zoom_into_a_call_shows_no_marker_from_before_or_after(app, slow_failure, axis):
    assert marker_styles(fragment(app, "/s/s1/timeline/", z0=10_000, z1=30_000, **axis)) == []


def test_a_zoom_shows_the_markers_inside_it(app, slow_failure):
    assert marker_styles(fragment(app, "/s/s1/timeline/", z0=0, z1=20_000)) == ["todo"]


def test_a_compaction_after_the_last_turn_is_marked_at_the_end(app, slow_failure):
    assert marker_styles(fragment(app, "/s/s1/timeline/", z0=30_000, z1=999_000)) == ["failed", "session"]


def test_a_range_outside_the_zoom_has_no_outline(app, slow_failure):
    start = DshLog().now
    page = fragment(app, "/s/s1/timeline/", z0=10_000, z1=30_000, **{"from": start, "to": start + 2000})
    assert 'class="picked"' not in page


def test_the_wait_before_a_refusal_is_a_wait_and_the_refusal_is_marked(app):
    app.ingest(DshLog().exchange("go", bash("rm -r build", approval="rejected")))
    page = fragment(app, "/s/s1/timeline/")
    assert "bar b-approval" in page
    assert marker_styles(page) == ["failed"]


@pytest.mark.parametrize(
    ("zone", "ms", "expected"),
    [
        ("UTC", 50_000, ["12:03:20", "12:03:30", "12:03:40", "12:03:50", "12:04:00"]),
        ("UTC", 25 * 60_000, ["12:05", "12:10", "12:15", "12:20", "12:25"]),
        ("Asia/Kolkata", 5 * 3_600_000, ["18:00", "19:00", "20:00", "21:00", "22:00"]),
        ("UTC", 26 * 3_600_000, ["03-09 18:00", "03-10 00:00", "06:00", "12:00"]),
    ],
)
def test_ticks_fall_on_round_times_in_the_viewers_zone(app, zone, ms, expected):
    app.ingest(DshLog(at=utc_ms("2026-03-09T12:03:17")).exchange("go", bash("make", ms=ms)))
    app.client.cookies["dshviz_zone"] = zone
    assert tick_labels(fragment(app, "/s/s1/timeline/", w=600, real=1)) == expected


def test_no_tick_falls_in_a_break(app):
    log = DshLog(at=utc_ms("2026-03-09T12:03:17")).exchange("go", bash("make", ms=180_000))
    app.ingest(log.wait(3_600_000).exchange("again", bash("make", ms=180_000)))
    assert tick_labels(fragment(app, "/s/s1/timeline/", w=700)) == [
        *("12:04", "12:05", "12:06"),
        *("13:07", "13:08", "13:09"),
    ]


def test_several_long_waits_are_all_shortened(app):
    waits = [bash("make", ms=600_000, approval="allowed-once", wait_ms=600_000) for _ in range(3)]
    app.ingest(DshLog().exchange("go", *waits))
    assert fragment(app, "/s/s1/timeline/").count("10m wait, shortened") == 3
