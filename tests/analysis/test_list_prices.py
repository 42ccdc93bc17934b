from datetime import UTC, datetime

import pytest
from genai_prices import types

from sessions_app.analysis.cost.lookup import PRICE_LISTS, find_in_list
from sessions_app.analysis.cost.rates import SIZE_TIERS, SummedCalls
from sessions_app.analysis.cost.totals import MissingPrice
from sessions_app.db.prices import PriceBook


@pytest.fixture
def rate(tmp_path):
    """A function that returns the price of a million tokens in short prompts, or the reason why there is none."""
    book = PriceBook([], tmp_path / "listed.json")

    def get_rate(model, provider="", speed="", at="2026-11-02T12:00", kind="input", calls=100):
        time = int(datetime.fromisoformat(at).replace(tzinfo=UTC).timestamp() * 1000)
        used = SummedCalls(model, provider, speed, time, calls, 0, 0, 0, 0, 0, None)._replace(**{kind: 1_000_000})
        price = book.price(used._replace(cache_write=used.cache_write or used.cache_write_1h))
        return price.reason if isinstance(price, MissingPrice) else round(price.usd, 6)

    return get_rate


@pytest.mark.parametrize(
    ("model", "provider", "expected"),
    [
        ("claude-opus-4-6", "", 5),
        ("claude-opus-4-6[1m]", "anthropic", 5),
        ("Claude-Haiku-4-5-20251001", "", 1),
        ("claude-opus-4-5-thinking", "google-antigravity", 5),
        ("eu.anthropic.claude-opus-4-6-v1", "", 5.5),
        ("eu.anthropic.claude-haiku-4-5-20251001-v1:0", "anthropic", 1.1),
        ("global.anthropic.claude-opus-4-6-v1", "amazon-bedrock", 5),
        ("arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-6-v1", "", 5.5),
        ("claude-opus-4-6", "amazon-bedrock", 5.5),
        ("claude-haiku-4-5@20251001", "", 1),
        ("publishers/anthropic/models/claude-opus-4-6", "google-vertex", 5),
        ("models/gemini-2.5-flash", "", 0.3),
        ("gemini-2.5-pro-preview-06-05", "google", 1.25),
        ("deepseek-v4-pro", "deepseek-official", 0.66),
        ("deepseek/deepseek-v4-pro", "openrouter", 0.95526),
        ("deepseek/deepseek-v4-pro:nitro", "", 0.95526),
        ("openrouter/deepseek/deepseek-v4-pro", "", 0.95526),
        ("claude-haiku-4-5-20251001", "openrouter", 1),
        ("claude-opus-4-7", "github-copilot", 5),
        ("anthropic/claude-opus-4-6", "gateway", 5),
        ("gpt-5", "azure-openai-responses", 1.25),
        ("gpt-5", "my-relay", 1.25),
        ("glm-5", "anthropic", 1),
        ("glm-5", "Z.AI", 1),
        ("glm-5", "zhipuai", 0.552),
        ("openai/gpt-oss-120b", "groq", 0.15),
    ],
)
def test_a_model_has_the_price_of_its_provider(rate, model, provider, expected):
    assert rate(model, provider) == expected


@pytest.mark.parametrize(
    "model",
    [
        "deepseek-r1-distill-qwen-7b",
        "deepseek-v4-pro-max",
        "claude-opus-4-10",
        "claude-opus-4-6-fast",
        "us.anthropic.claude-opus-4-60-v1:0",
        "kimi-k2.5-turbo",
        "gemini-2.5-pro-deep-think",
        "someone/qwen-claude-opus-4-6-distilled",
        "zai-org/glm-5",
        "arn:aws:bedrock:eu-west-1:1:application-inference-profile/abc123",
    ],
)
def test_a_similar_name_does_not_borrow_a_price(rate, model):
    assert rate(model) == "model"


@pytest.mark.parametrize(
    ("model", "provider"),
    [
        ("deepseek-v4-pro", "siliconflow"),
        ("deepseek-v4-pro", "groq"),
        ("deepseek-v4-pro", "local"),
        ("glm-5", "ollama-cloud"),
        ("gpt-oss:120b-cloud", "ollama"),
    ],
)
def test_a_host_with_its_own_prices_does_not_get_the_makers(rate, model, provider):
    assert rate(model, provider) == "provider"


@pytest.mark.parametrize(
    ("model", "provider"),
    [
        ("qwen/qwen3-coder:free", "openrouter"),
        ("kimi-k2.5-free", "opencode"),
        ("deepseek-r1", "ollama"),
        ("openai/gpt-oss-20b", "LM Studio"),
        ("glm-5", "llama.cpp"),
        ("ollama_chat/deepseek-r1", ""),
        ("deepseek-r1:32b", ""),
        ("qwen3:8b", "local"),
        ("deepseek-r1:latest", "custom"),
        ("DeepSeek-V4-Flash-Q4_K_M.gguf", ""),
    ],
)
def test_free_and_local_models_cost_nothing(rate, model, provider):
    assert rate(model, provider) == 0


@pytest.mark.parametrize("provider", ["local", "vllm"])
def test_a_closed_model_behind_a_local_server_is_not_free(rate, provider):
    assert rate("claude-opus-4-6", provider) == 5


@pytest.mark.parametrize(
    ("model", "speed", "at", "expected"),
    [
        ("claude-opus-4-8", "fast", "2026-07-01", 10),
        ("claude-opus-4-8", "standard", "2026-07-01", 5),
        ("claude-opus-4-6", "fast", "2026-07-01", "speed"),
        ("gpt-5", "priority", "2026-11-02", 2.5),
        ("gpt-5", "flex", "2026-11-02", 0.625),
        ("gpt-5", "batch", "2026-11-02", 0.625),
        ("gpt-5", "default", "2026-11-02", 1.25),
        ("gpt-5", "priority", "2026-07-01", "speed"),
        ("gpt-5", "warp", "2026-11-02", "speed"),
    ],
)
def test_a_speed_has_its_own_rate_or_none(rate, model, speed, at, expected):
    assert rate(model, speed=speed, at=at) == expected


def test_a_reseller_does_not_borrow_the_makers_fast_rate(rate):
    assert rate("gpt-5", "azure", "priority") == "speed"


@pytest.mark.parametrize(
    ("model", "speed", "expected"),
    [("claude-opus-4-8", "", 10), ("claude-opus-4-8", "fast", 20), ("anthropic/claude-opus-4.6", "", 10)],
)
def test_a_one_hour_cache_write_costs_twice_the_input(rate, model, speed, expected):
    assert rate(model, speed=speed, kind="cache_write_1h") == expected


@pytest.mark.parametrize(
    ("model", "at", "expected"),
    [
        ("deepseek-v4-pro", "2026-08-14T02:00", 0.435),  # a Friday before peak rates began
        ("deepseek-v4-pro", "2026-08-17T00:45", 0.66),
        ("deepseek-v4-pro", "2026-08-17T01:00", 1.32),
        ("deepseek-v4-pro", "2026-08-22T07:00", 1.32),  # the only Saturday with peak rates
        ("deepseek-v4-pro", "2026-08-23T07:00", 0.66),
        ("deepseek-v4-pro", "2026-08-24T07:00", 1.32),
        ("deepseek-v4-pro", "2026-08-24T10:00", 0.66),
        ("deepseek-v4-flash", "2026-09-09T02:00", 0.44),
        ("deepseek-v4-flash", "2026-09-10T02:00", 0.3),
        ("deepseek-flash", "2026-10-07T02:00", 0.15),  # the last day of a public holiday
        ("deepseek-flash", "2026-10-08T02:00", 0.3),
        ("deepseek-flash", "2027-02-12T02:00", 0.15),
    ],
)
def test_deepseek_has_peak_rates_only_on_the_days_that_it_charged_them(rate, model, at, expected):
    assert rate(model, at=at) == expected


def test_a_rate_for_short_prompts_is_not_used_for_long_ones(rate):
    assert rate("glm-5", "bigmodel", calls=10) == "prompt_size"


def test_every_listed_prompt_size_is_in_our_size_tiers():
    models = [model for provider in PRICE_LISTS.values() for model in provider.models]
    dated = [price.prices for model in models if isinstance(model.prices, list) for price in model.prices]
    fixed = [model.prices for model in models if not isinstance(model.prices, list)]
    rates = [rate for prices in dated + fixed for rate in vars(prices).values()]
    sizes = {tier.start for rate in rates if isinstance(rate, types.TieredPrices) for tier in rate.tiers}
    assert sizes <= set(SIZE_TIERS)


def test_the_stricter_matching_still_finds_every_model_by_its_own_id():
    models = [(list_id, model.id.lower()) for list_id, provider in PRICE_LISTS.items() for model in provider.models]
    known = [(list_id, name) for list_id, name in models if PRICE_LISTS[list_id].find_model(name)]
    assert [(list_id, name) for list_id, name in known if not find_in_list(list_id, name)] == []
