import re
import sys
from datetime import UTC, datetime
from html import unescape
from subprocess import run

import pytest
from genai_prices import Usage, calc_price

from sessions_app.demo.builder import DshLog, bash
from sessions_app.formatting.times import duration
from sessions_app.models import Price
from tests.support.app import MANAGE

MILLION = {"inputTokens": 1_000_000, "outputTokens": 0}


def ms(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() * 1000)


def turn(log, model, usage=MILLION, prompt="Go"):
    log.model = model
    return log.turn(prompt).step(say="Done.", usage=usage).end()


def log_of(key="s1", model="house-model", at="2026-03-09T12:00", usage=MILLION, prompt="Go", **more):
    return turn(DshLog(key, at=ms(at), **more), model, usage, prompt)


def save(app, status=302, query="", **fields):
    response = app.client.post(f"/settings/prices/{query}", {"model": "house-model", "input": 2, "output": 8} | fields)
    assert response.status_code == status
    return response.getvalue().decode()


def listed(page):
    return re.findall(r'href="/s/([^/]+)/', page)


def headline(page):
    return [re.sub("<[^>]*>", "", text) for text in re.findall(r"</span><b>(.*?)</b></a>", page, re.DOTALL)]


@pytest.mark.parametrize(
    "model", ["deepseek-v4-flash", "deepseek-chat", "claude-sonnet-4-5", "gemini-2.5-pro", "gpt-5", "gpt-5.4"]
)
def test_listed_prices_agree_with_the_library_across_dates_hours_and_sizes(app, model):
    logs, expected = [], {}
    for at in ("2026-03-09T12:00", "2026-08-16T23:50", "2026-08-17T00:00", "2026-10-14T03:50", "2026-10-14T04:00"):
        logs.append(log := DshLog(at[:13], at=ms(at)))
        for cached in (0, 150_000, 400_000):
            tokens = {"inputTokens": 900, "cacheReadTokens": cached, "cacheWriteTokens": 70, "outputTokens": 500}
            turn(log, model, tokens)
            used = Usage(input_tokens=970 + cached, cache_read_tokens=cached, cache_write_tokens=70, output_tokens=500)
            price = calc_price(used, model, genai_request_timestamp=datetime.fromisoformat(at + "Z")).total_price
            expected[log.key] = expected.get(log.key, 0) + float(price)
    app.ingest(*logs)
    assert {row["id"]: row["cost_usd"] for row in app.items("/api/sessions")} == pytest.approx(expected)


def test_an_unknown_model_is_unpriced_and_never_free(app):
    app.ingest(log_of())
    assert (app.session()["cost_usd"], app.session()["unpriced_models"]) == (None, ["house-model"])
    for path in ("/", "/usage/", "/s/s1/", "/s/s1/story/", "/s/s1/tokens/"):
        assert ">unpriced<" in app.page(path) and "$0" not in app.page(path)


def test_a_partly_unpriced_total_says_so_and_each_turn_has_its_own_cost(app):
    app.ingest(turn(log_of(), "mystery"))
    save(app)
    assert (app.session()["cost_usd"], app.session()["unpriced_models"]) == (2, ["mystery"])
    for path in ("/", "/usage/", "/s/s1/"):
        assert "~$2.00 + unpriced" in app.page(path)
    for path in ("/s/s1/story/", "/s/s1/tokens/"):
        assert ">~$2.00<" in app.page(path) and ">unpriced<" in app.page(path)


def test_adding_changing_and_removing_a_price_reaches_imported_sessions(app):
    app.ingest(log_of())
    assert headline(app.page("/usage/"))[0] == "unpriced"
    save(app)
    assert headline(app.page("/usage/"))[0] == "~$2.00"
    query = f"?id={Price.objects.get().pk}"
    save(app, query=query, input=3)
    app.run("reindex")
    assert app.session()["cost_usd"] == 3
    save(app, query=query, remove="")
    assert app.session()["cost_usd"] is None


def test_own_prices_are_dated_and_have_peak_hours(app):
    expected = {"2026-03-01T12": None, "2026-03-02T12": 2, "2026-03-09T12": 4, "2026-03-09T23": 9, "2026-03-14T23": 4}
    app.ingest(*(log_of(at, at=at) for at in expected))
    save(app, model="House-*", since="2026-03-02")
    save(app, since="2026-03-09", input=4, peak_hours="22:30-1:00", peak_input=9, weekdays_only="on")
    assert {row["id"]: row["cost_usd"] for row in app.items("/api/sessions")} == expected
    assert [app.session(key)["cost_usd"] for key in app.ids(sort="-cost", limit=2)] == [9, 4, 4, 2, None]


@pytest.mark.parametrize(
    ("fields", "wrong"),
    [
        ({"model": ""}, "model"),
        ({"model": "a*b"}, "model"),
        ({"input": "-1"}, "input"),
        ({"output": "nan"}, "output"),
        ({"since": "soon"}, "since"),
        ({"model": "TAKEN"}, "since"),
        ({"peak_hours": "01:10-02:00", "peak_input": 1}, "peak_hours"),
        ({"peak_hours": "25:00-02:00", "peak_input": 1}, "peak_hours"),
        ({"peak_input": 1}, "peak_hours"),
        ({"peak_hours": "01:00-02:00"}, "peak_input"),
    ],
)
def test_a_bad_price_is_refused_beside_its_field(app, fields, wrong):
    save(app, model="taken")
    assert re.findall(r'id="price-(\w+)_error"', save(app, 400, **fields)) == [wrong]
    assert Price.objects.count() == 1


@pytest.mark.parametrize(("zone", "day"), [("America/Los_Angeles", "2026-03-08"), ("Asia/Shanghai", "2026-03-09")])
def test_days_are_the_viewers_and_lead_to_their_sessions(app, zone, day):
    app.ingest(log_of(at="2026-03-09T02:00"), log_of("later", at="2026-03-20T12:00"))
    app.client.cookies["dshviz_zone"] = zone
    link = unescape(re.search(r'class="column" href="([^"#]+)', app.page("/usage/"))[1])
    assert link == f"/usage/?from={day}&to={day}"
    for path in ("/usage/", "/prompts/"):
        assert listed(app.page(path, **{"from": day, "to": day})) == ["s1"]


def test_usage_counts_subagents_and_growth_but_not_inherited_history(app):
    parent = log_of()
    app.ingest(parent, turn(parent.fork("fork"), "other"), turn(parent.subagent("child", "Look"), "house-model"))
    assert headline(app.page("/usage/"))[1] == "3M"
    assert listed(app.page("/usage/", model="other")) == ["fork"]
    app.ingest(turn(parent, "house-model"))
    assert headline(app.page("/usage/"))[1] == "4M"


def test_working_time_leaves_out_the_wait_for_an_approval(app):
    app.ingest(DshLog().exchange("Go", bash("make", approval="allowed", wait_ms=600_000)))
    times, total = app.session()["time_ms"], app.json("/api/usage")["total"]
    assert times["approval"] >= 600_000
    assert (total["active_ms"], total["working_ms"]) == (times["active"], times["active"] - times["approval"])
    assert headline(app.page("/usage/"))[2] == duration(total["working_ms"])
    assert headline(app.page("/usage/", measure="active"))[2] == duration(total["active_ms"])


def test_the_api_pages_through_usage_by_model(app):
    app.ingest(turn(turn(log_of(), "mystery"), "house-model"))
    save(app)
    groups = [(row["key"], row["tokens"], row["cost_usd"]) for row in app.items("/api/usage", by="model", limit=1)]
    assert groups == [("house-model", 2_000_000, 4), ("mystery", 1_000_000, None)]


def test_the_apis_days_are_those_of_the_zone(app):
    app.ingest(log_of(at="2026-03-09T20:00"), log_of("later", at="2026-03-20T12:00"))
    assert [row["key"] for row in app.items("/api/usage")] == ["2026-03-09", "2026-03-20"]
    assert [row["key"] for row in app.items("/api/usage", zone="Asia/Shanghai", to="2026-03-19")] == ["2026-03-10"]


@pytest.mark.parametrize(
    ("name", "value"), [("zone", "Mars/Base"), ("zone", "Asia"), ("zone", "x" * 300), ("by", "mood"), ("from", "soon")]
)
def test_the_api_names_a_bad_usage_parameter(app, name, value):
    assert app.json("/api/usage", 400, **{name: value})["error"].startswith(name)


def test_the_failure_rate_is_of_all_tool_calls(app):
    app.ingest(DshLog().exchange("Go", bash("a"), bash("b"), bash("c"), bash("d", exit_code=1)))
    assert headline(app.page("/usage/", measure="failures"))[3] == "25.0%"


def test_a_time_range_prices_only_its_own_calls(app):
    app.ingest(turn(log_of().wait(3_600_000), "house-model"))
    save(app)
    page = app.page("/s/s1/tokens/", **{"from": ms("2026-03-09T12:30")})
    assert re.search(r"Estimated cost</dt><dd><[^>]+>([^<]+)", page)[1] == "~$2.00"


def test_prompts_are_the_first_of_each_root_session_by_project(app):
    shop = turn(log_of(prompt="<b>Fix</b> " + "the cart " * 100 + "缓存"), "m", prompt="Second thoughts")
    blog = log_of("blog", cwd="/home/dev/blog", at="2026-03-10T12:00", prompt="Write a post")
    app.ingest(shop, blog, turn(shop.subagent("child", "Look"), "m", prompt="A task"))
    page = app.page("/prompts/")
    assert listed(page) == ["blog", "s1"]
    assert "&lt;b&gt;Fix" in page and "Second thoughts" not in page
    assert "<mark>缓存</mark>" in app.page("/prompts/", q="缓存")
    assert listed(app.page("/prompts/", q="thoughts")) == []
    assert listed(app.page("/prompts/", project="shop")) == ["s1"]


def test_prompts_without_a_project_can_all_be_reached(app):
    app.ingest(log_of(), *(log_of(f"loose{number}", cwd="") for number in range(7)))
    link = re.search(r'class="hit more" href="([^"]+)', app.page("/prompts/"))[1]
    assert len(listed(app.client.get(link).text)) == 7


def test_empty_stores_and_bad_filters_are_explained(app):
    for path in ("/usage/", "/prompts/"):
        assert "No sessions yet" in app.page(path)
        assert "from must be a date" in app.page(path, 400, **{"from": "soon"})
    app.ingest(log_of())
    assert "measure must be one of" in app.page("/usage/", 400, measure="joy")
    assert listed(app.page("/usage/", **{"from": "0001-01-02", "to": "9999-01-01", "page": 99})) == ["s1"]


def test_the_price_library_is_loaded_once_for_a_model_and_never_by_an_import(app):
    def loads_library(*command):
        arguments = [sys.executable, "-X", "importtime", MANAGE[1], *command]
        return "genai_prices" in run(arguments, env=app.environment, capture_output=True, text=True, check=True).stderr

    log_of(model="gpt-5").save(app.home)
    visit = "from django.test import Client; assert b'~$' in Client(headers={'host': 'localhost'}).get('/').content"
    assert not loads_library("ingest")
    (app.data / "listed-prices.json").write_text('{"torn', encoding="utf-8")
    assert [loads_library("shell", "-c", visit) for _ in range(2)] == [True, False]
