"""The billing facts in a log give the same cost on every page."""

import re
from html import unescape

import pytest

from tests.agents.claude_logs import PROJECT, ClaudeLog
from tests.agents.pi_logs import START
from tests.support.costs import import_pi, pi_call

CACHE_WRITES = {
    "input_tokens": 0,
    "output_tokens": 0,
    "cache_creation_input_tokens": 100_000,
    "cache_creation": {"ephemeral_5m_input_tokens": 40_000, "ephemeral_1h_input_tokens": 60_000},
}
STANDARD = {"input_tokens": 100_000, "output_tokens": 0, "speed": "standard"}
FAST = STANDARD | {"speed": "fast"}


def import_claude(app, *usages):
    log = ClaudeLog().prompt("Go")
    for usage in usages:
        log.say("Done.", model="claude-opus-4-6", usage=usage)
    app.write(f"{PROJECT}/s1.jsonl", log.end().records)
    app.ingest()


def set_price(app, **fields):
    assert app.client.post("/settings/prices/", {"input": 2, "output": 8} | fields).status_code == 302


def test_a_recorded_cost_comes_before_the_list_price(app):
    import_pi(app, pi_call(recorded=0.4))
    assert app.session()["cost_usd"] == 0.4


def test_a_recorded_cost_prices_a_model_that_no_list_has(app):
    import_pi(app, pi_call("house-model", recorded=0.4))
    assert (app.session()["cost_usd"], app.session()["unpriced_models"]) == (0.4, [])
    assert "house-model" not in app.page("/settings/prices/")


def test_a_recorded_zero_does_not_make_a_model_free(app):
    import_pi(app, pi_call(), pi_call("house-model"))
    assert (app.session()["cost_usd"], app.session()["unpriced_models"]) == (1.25, ["house-model"])


def test_an_own_price_comes_before_a_recorded_cost(app):
    import_pi(app, pi_call(recorded=0.4))
    set_price(app, model="gpt-5")
    assert app.session()["cost_usd"] == 2


def test_an_own_price_can_be_for_one_provider(app):
    import_pi(app, pi_call(), pi_call(provider="relay"))
    set_price(app, model="gpt-5", provider="Relay")
    assert app.session()["cost_usd"] == 1.25 + 2


def test_a_call_without_tokens_needs_no_price(app):
    import_pi(app, pi_call(), pi_call("house-model", input=0))
    assert app.session()["unpriced_models"] == []


def test_one_hour_cache_writes_are_charged_apart_from_the_others(app):
    import_claude(app, CACHE_WRITES)
    assert app.session()["cost_usd"] == pytest.approx(0.04 * 6.25 + 0.06 * 10)


@pytest.mark.parametrize(("given", "rate"), [("7", 7), ("", 4)])
def test_an_own_one_hour_rate_is_twice_the_input_unless_given(app, given, rate):
    import_claude(app, CACHE_WRITES)
    set_price(app, model="claude-*", cache_write=3, cache_write_1h=given)
    assert app.session()["cost_usd"] == pytest.approx(0.04 * 3 + 0.06 * rate)


def test_the_api_says_why_calls_are_unpriced(app):
    import_pi(app, pi_call("glm-5", "siliconflow"))
    expected = {"model": "glm-5", "reason": "provider", "provider": "siliconflow", "speed": None}
    assert app.json("/api/usage")["missing_prices"] == [expected]


@pytest.mark.parametrize("path", ["/", "/s/s1/", "/usage/", "/settings/"])
def test_pages_say_why_calls_are_unpriced(app, path):
    import_claude(app, STANDARD, FAST)
    assert "The speed “fast” has its own rate" in app.page(path)


def test_the_link_beside_a_reason_prices_only_the_calls_that_had_no_price(app):
    import_claude(app, STANDARD, FAST)
    link = unescape(re.search(r'href="([^"]+)">Add a price', app.page("/usage/"))[1])
    form = dict(re.findall(r'name="(model|provider|speed)" value="([^"]*)"', app.client.get(link).text))
    set_price(app, **form, input=30)
    assert (app.session()["cost_usd"], app.session()["unpriced_models"]) == (0.5 + 3, [])


def test_every_place_shows_the_same_cost(app):
    """The calls fall in one quarter of an hour, where they must not be priced as one."""
    import_pi(app, pi_call(recorded=0.4), pi_call(), pi_call("glm-5", "zai"), pi_call("glm-5", "ollama"))
    expected = 0.4 + 1.25 + 1
    assert app.session()["cost_usd"] == app.json("/api/usage")["total"]["cost_usd"] == pytest.approx(expected)
    assert '"cost_usd":2.65' in app.page("/api/sessions/s1/export", format="json").replace(" ", "")
    assert "~$2.65" in app.page("/usage/")
    pages = [app.page(path) for path in ("/", "/s/s1/", "/s/s1/story/", "/s/s1/tokens/")]
    pages += [app.page("/s/s1/tokens/", **{"from": START}), app.page("/api/sessions/s1/export", format="html")]
    assert [max(map(float, re.findall(r"~\$([\d.]+\d)", page))) for page in pages] == [2.65] * len(pages)
