"""The Usage page and its API."""

import re
from html import unescape

import pytest

from sessions_app.demo.builder import DshLog, bash
from sessions_app.formatting.times import duration
from tests.support.usage import add_turn, linked_sessions, save_price, usage_log, usage_totals


@pytest.mark.parametrize(("zone", "day"), [("America/Los_Angeles", "2026-03-08"), ("Asia/Shanghai", "2026-03-09")])
def test_days_are_the_viewers_and_lead_to_their_sessions(app, zone, day):
    app.ingest(usage_log(at="2026-03-09T02:00"), usage_log("later", at="2026-03-20T12:00"))
    app.client.cookies["dshviz_zone"] = zone
    link = unescape(re.search(r'class="column" href="([^"#]+)', app.page("/usage/"))[1])
    assert link == f"/usage/?from={day}&to={day}"
    for path in ("/usage/", "/prompts/"):
        assert linked_sessions(app.page(path, **{"from": day, "to": day})) == ["s1"]


def test_working_time_leaves_out_the_wait_for_an_approval(app):
    app.ingest(DshLog().exchange("Go", bash("make", approval="allowed", wait_ms=600_000)))
    times, total = app.session()["time_ms"], app.json("/api/usage")["total"]
    assert times["approval"] >= 600_000
    assert (total["active_ms"], total["working_ms"]) == (times["active"], times["active"] - times["approval"])
    assert usage_totals(app.page("/usage/"))[2] == duration(total["working_ms"])
    assert usage_totals(app.page("/usage/", measure="active"))[2] == duration(total["active_ms"])


def test_the_api_pages_through_usage_by_model(app):
    app.ingest(add_turn(add_turn(usage_log(), "mystery"), "house-model"))
    save_price(app)
    groups = [(row["key"], row["tokens"], row["cost_usd"]) for row in app.items("/api/usage", by="model", limit=1)]
    assert groups == [("house-model", 2_000_000, 4), ("mystery", 1_000_000, None)]


def test_the_apis_days_are_those_of_the_zone(app):
    app.ingest(usage_log(at="2026-03-09T20:00"), usage_log("later", at="2026-03-20T12:00"))
    assert [row["key"] for row in app.items("/api/usage")] == ["2026-03-09", "2026-03-20"]
    assert [row["key"] for row in app.items("/api/usage", zone="Asia/Shanghai", to="2026-03-19")] == ["2026-03-10"]


@pytest.mark.parametrize(
    ("name", "value"), [("zone", "Mars/Base"), ("zone", "Asia"), ("zone", "x" * 300), ("by", "mood"), ("from", "soon")]
)
def test_the_api_names_a_bad_usage_parameter(app, name, value):
    assert app.json("/api/usage", 400, **{name: value})["error"].startswith(name)


def test_the_failure_rate_is_of_all_tool_calls(app):
    app.ingest(DshLog().exchange("Go", bash("a"), bash("b"), bash("c"), bash("d", exit_code=1)))
    assert usage_totals(app.page("/usage/", measure="failures"))[3] == "25.0%"


@pytest.fixture
def parent(app):
    """An imported log that has a fork and a subagent. Each of the three uses a million tokens of its own."""
    log = usage_log()
    app.ingest(log, add_turn(log.fork("fork"), "other"), add_turn(log.subagent("child", "Look"), "house-model"))
    return log


def test_usage_counts_subagents_but_not_inherited_history(app, parent):
    assert usage_totals(app.page("/usage/"))[1] == "3M"


def test_usage_can_be_filtered_by_model(app, parent):
    assert linked_sessions(app.page("/usage/", model="other")) == ["fork"]


def test_usage_follows_a_growing_session(app, parent):
    app.page("/usage/")
    app.ingest(add_turn(parent, "house-model"))
    assert usage_totals(app.page("/usage/"))[1] == "4M"


@pytest.mark.parametrize("path", ["/usage/", "/prompts/"])
def test_an_empty_store_is_explained(app, path):
    assert "No sessions yet" in app.page(path)


@pytest.mark.parametrize("path", ["/usage/", "/prompts/"])
def test_a_bad_date_is_explained(app, path):
    assert "from must be a date" in app.page(path, 400, **{"from": "soon"})


def test_a_bad_measure_is_explained(app):
    app.ingest(usage_log())
    assert "measure must be one of" in app.page("/usage/", 400, measure="joy")


def test_extreme_dates_and_page_numbers_still_show_the_sessions(app):
    app.ingest(usage_log())
    assert linked_sessions(app.page("/usage/", **{"from": "0001-01-02", "to": "9999-01-01", "page": 99})) == ["s1"]


@pytest.fixture
def two_models(app):
    """Import $2 and $6 of two models on one day, and $2 of the first two days later."""
    app.ingest(usage_log("a"), usage_log("b", "guest-model"), usage_log("c", at="2026-03-11T12:00"))
    save_price(app)
    save_price(app, model="guest-model", input=6)


def columns(page):
    """Return the style and the height of the parts of each column."""
    part = r'<rect class="([^"]+)"[^>]* y="[^>]* height="([\d.]+)"'
    return [re.findall(part, column) for column in re.findall(r'<a class="column".*?</a>', page, re.DOTALL)]


def axis_labels(page):
    return re.findall(r'<text x="[\d.]+%" y="11">(.*?)</text>', page)


def test_days_are_stacked_by_model(app, two_models):
    page = app.page("/usage/")
    assert columns(page) == [[("series-0", "75.0"), ("series-1", "25.0")], [("series-1", "25.0")]]
    assert re.findall(r'<li class="series-\d">(.*?)</li>', page) == ["guest-model", "house-model"]


@pytest.mark.parametrize(("stack", "style"), [("source", "series-0"), ("kind", "k-input")])
def test_days_can_be_stacked_by_agent_or_kind(app, two_models, stack, style):
    assert columns(app.page("/usage/", stack=stack)) == [[(style, "100.0")], [(style, "25.0")]]


def test_the_smaller_models_share_one_colour(app):
    app.ingest(*(usage_log(f"s{number}", f"model-{number}") for number in range(8)))
    assert columns(app.page("/usage/"))[0][-2:] == [("series-5", "12.5"), ("series-other", "25.0")]


def test_a_failure_rate_is_not_stacked(app):
    app.ingest(DshLog().exchange("go", bash("ls"), bash("make", exit_code=2)))
    assert columns(app.page("/usage/", measure="failures", stack="model")) == [[("series-0", "100.0")]]


@pytest.mark.parametrize(
    ("last_day", "title", "first_labels"),
    [
        ("2026-03-12", "By day", ["03-04", "03-05", "03-06"]),
        ("2026-06-07", "By week", ["03-04", "03-09", "03-16"]),
        ("2027-04-01", "By month", ["2026-03", "2026-04", "2026-05"]),
        ("2036-01-01", "By year", ["2026", "2027", "2028"]),
    ],
)
def test_columns_follow_the_calendar_and_are_labelled(app, two_models, last_day, title, first_labels):
    page = app.page("/usage/", **{"from": "2026-03-04", "to": last_day})
    assert title in page
    assert axis_labels(page)[:3] == first_labels


def test_the_cost_is_given_by_kind(app):
    app.ingest(add_turn(DshLog(), "house-model", {"inputTokens": 1_000_000, "outputTokens": 1_000_000}))
    save_price(app)
    assert "80% went on what the model wrote." in app.page("/usage/")
    by_kind = app.json("/api/usage")["total"]["cost_by_kind"]
    assert by_kind == {"input": 2, "cache_write": 0, "cache_read": 0, "output": 8, "unsplit": 0}
