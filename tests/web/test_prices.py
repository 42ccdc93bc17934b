"""Estimated costs, and the prices on the Settings page."""

import re
import sys
from datetime import datetime
from subprocess import run

import pytest
from genai_prices import Usage, calc_price

from sessions_app.demo.builder import DshLog
from sessions_app.models import Price
from tests.support.app import MANAGE
from tests.support.usage import add_turn, save_price, usage_log, usage_totals, utc_ms


@pytest.mark.parametrize(
    "model", ["deepseek-v4-flash", "deepseek-chat", "claude-sonnet-4-5", "gemini-2.5-pro", "gpt-5", "gpt-5.4"]
)
def test_listed_prices_agree_with_the_library_across_dates_hours_and_sizes(app, model):
    logs, expected = [], {}
    for at in ("2026-03-09T12:00", "2026-08-16T23:50", "2026-08-17T00:00", "2026-10-14T03:50", "2026-10-14T04:00"):
        logs.append(log := DshLog(at[:13], at=utc_ms(at)))
        for cached in (0, 150_000, 400_000):
            tokens = {"inputTokens": 900, "cacheReadTokens": cached, "cacheWriteTokens": 70, "outputTokens": 500}
            add_turn(log, model, tokens)
            used = Usage(input_tokens=970 + cached, cache_read_tokens=cached, cache_write_tokens=70, output_tokens=500)
            price = calc_price(used, model, genai_request_timestamp=datetime.fromisoformat(at + "Z")).total_price
            expected[log.key] = expected.get(log.key, 0) + float(price)
    app.ingest(*logs)
    assert {row["id"]: row["cost_usd"] for row in app.items("/api/sessions")} == pytest.approx(expected)


def test_an_unknown_model_is_unpriced_and_never_free(app):
    app.ingest(usage_log())
    assert (app.session()["cost_usd"], app.session()["unpriced_models"]) == (None, ["house-model"])
    for path in ("/", "/usage/", "/s/s1/", "/s/s1/story/", "/s/s1/tokens/"):
        assert ">unpriced<" in app.page(path) and "$0" not in app.page(path)


def test_own_prices_are_dated_and_have_peak_hours(app):
    expected = {"2026-03-01T12": None, "2026-03-02T12": 2, "2026-03-09T12": 4, "2026-03-09T23": 9, "2026-03-14T23": 4}
    app.ingest(*(usage_log(at, at=at) for at in expected))
    save_price(app, model="House-*", since="2026-03-02")
    save_price(app, since="2026-03-09", input=4, peak_hours="22:30-1:00", peak_input=9, weekdays_only="on")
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
    save_price(app, model="taken")
    assert re.findall(r'id="price-(\w+)_error"', save_price(app, 400, **fields)) == [wrong]
    assert Price.objects.count() == 1


def test_a_time_range_prices_only_its_own_calls(app):
    app.ingest(add_turn(usage_log().wait(3_600_000), "house-model"))
    save_price(app)
    page = app.page("/s/s1/tokens/", **{"from": utc_ms("2026-03-09T12:30")})
    assert re.search(r"Estimated cost</dt><dd><[^>]+>([^<]+)", page)[1] == "~$2.00"


def test_the_price_library_is_loaded_once_for_a_model_and_never_by_an_import(app):
    def loads_library(*command):
        arguments = [sys.executable, "-X", "importtime", MANAGE[1], *command]
        return "genai_prices" in run(arguments, env=app.environment, capture_output=True, text=True, check=True).stderr

    usage_log(model="gpt-5").save(app.home)
    visit = "from django.test import Client; assert b'~$' in Client(headers={'host': 'localhost'}).get('/').content"
    assert not loads_library("ingest")
    (app.data / "listed-prices.json").write_text('{"torn', encoding="utf-8")
    assert [loads_library("shell", "-c", visit) for _ in range(2)] == [True, False]


@pytest.fixture
def partly_priced(app):
    app.ingest(add_turn(usage_log(), "mystery"))
    save_price(app)
    return app


def test_a_partly_unpriced_total_says_so(partly_priced):
    session = partly_priced.session()
    assert (session["cost_usd"], session["unpriced_models"]) == (2, ["mystery"])
    for path in ("/", "/usage/", "/s/s1/"):
        assert "~$2.00 + unpriced" in partly_priced.page(path)


def test_each_turn_has_its_own_cost(partly_priced):
    for path in ("/s/s1/story/", "/s/s1/tokens/"):
        assert ">~$2.00<" in partly_priced.page(path) and ">unpriced<" in partly_priced.page(path)


def test_a_new_price_applies_to_imported_sessions(app):
    app.ingest(usage_log())
    assert usage_totals(app.page("/usage/"))[0] == "unpriced"
    save_price(app)
    assert usage_totals(app.page("/usage/"))[0] == "~$2.00"


@pytest.fixture
def price_query(app):
    """The query string that names the saved price of an imported session."""
    app.ingest(usage_log())
    save_price(app)
    assert app.session()["cost_usd"] == 2
    return f"?id={Price.objects.get().pk}"


def test_a_changed_price_applies_and_survives_a_reindex(app, price_query):
    save_price(app, query=price_query, input=3)
    app.run("reindex")
    assert app.session()["cost_usd"] == 3


def test_a_removed_price_no_longer_applies(app, price_query):
    save_price(app, query=price_query, remove="")
    assert app.session()["cost_usd"] is None
