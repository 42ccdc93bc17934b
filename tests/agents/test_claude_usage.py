"""What Claude Code's replies cost."""

import pytest

from sessions_app.models import Session, Usage
from tests.agents.claude_logs import USAGE, ClaudeLog


def usages(*fields):
    return list(Usage.objects.order_by("pk").values_list(*fields))


def one_hour(count):
    return {"cache_creation": {"ephemeral_1h_input_tokens": count}}


def test_one_hour_cache_writes_are_kept_apart(app):
    app.ingest(ClaudeLog().prompt("go").say("a", usage=USAGE | one_hour(3)).say("b"))
    assert usages("cache_write", "cache_write_1h") == [(5, 3), (5, None)]


def test_one_hour_cache_writes_of_all_iterations_count(app):
    iterations = [{"type": "message", **one_hour(1)}, {"type": "message", **one_hour(4)}]
    app.ingest(ClaudeLog().prompt("go").say("a", usage=USAGE | one_hour(1) | {"iterations": iterations}))
    assert usages("cache_write_1h") == [(5,)]


@pytest.mark.parametrize(
    ("given", "speed"),
    [
        ({"speed": "fast", "service_tier": "standard"}, "fast"),
        ({"speed": "standard", "service_tier": "priority"}, "priority"),
        ({"speed": "standard", "service_tier": "standard"}, ""),
    ],
)
def test_only_a_tier_with_its_own_price_is_a_speed(app, given, speed):
    app.ingest(ClaudeLog().prompt("go").say("a", usage=USAGE | given))
    assert usages("speed") == [(speed,)]


@pytest.mark.parametrize(
    ("id", "request_id", "provider"),
    [
        ("msg_01abc", "req_011", "anthropic"),
        ("msg_01abc", None, ""),
        ("msg_bdrk_01abc", None, "bedrock"),
        ("msg_vrtx_01abc", "req_vrtx_011", "vertex"),
        ("gen-17-abc", None, "openrouter"),
    ],
)
def test_ids_show_the_provider(app, id, request_id, provider):
    app.ingest(ClaudeLog().prompt("go").say("a", id=id, requestId=request_id))
    assert (usages("provider"), Session.objects.get().provider) == ([(provider,)], provider)


def test_a_recorded_cost_is_kept(app):
    app.ingest(ClaudeLog().prompt("go").say("a", costUSD=0.25).say("b", usage=USAGE | {"cost": 0.5}).say("c"))
    assert usages("recorded_usd") == [(0.25,), (0.5,), (None,)]


def test_an_advisors_tokens_count_once_under_its_own_model(app):
    iterations = [
        {"type": "message", "input_tokens": 4},
        {"type": "advisor_message", "model": "sage", "input_tokens": 7000},
        {"type": "message", "input_tokens": 6},
    ]
    usage = USAGE | {"iterations": iterations}
    app.ingest(ClaudeLog().prompt("go").say("a", id="m", usage=usage).say("b", id="m", usage=usage))
    assert usages("purpose", "model", "input") == [("reply", "opus", 10), ("other", "sage", 7000)]
