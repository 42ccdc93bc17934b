"""The demo, and its long session, from which the README's pictures are taken."""

import pytest

from sessions_app.demo.sessions import demo_logs
from sessions_app.demo.stories import time_zones
from sessions_app.models import now_ms


@pytest.fixture
def long_session(app):
    app.ingest(*time_zones.logs(now_ms()))
    return app.session("demo-time-zones")


def test_it_is_as_long_as_a_real_session(long_session):
    counts = long_session["counts"]
    assert (counts["turns"], counts["compactions"]) == (16, 1)
    assert counts["tool_calls"] > 200


def test_only_its_last_prompt_leaves_problems(long_session):
    counts = long_session["counts"]
    assert (counts["problems"], counts["unsupported_claims"], long_session["checks"]["tests"]["failed"]) == (2, 1, 2)


def test_all_its_models_have_a_price(long_session):
    assert long_session["unpriced_models"] == []


def test_its_subagent_is_linked(app, long_session):
    assert "1 subagent" in app.page("/s/demo-time-zones/")


def test_it_shows_why_it_cost_that(app, long_session):
    cost = app.json("/api/sessions/demo-time-zones/cost")
    assert "export_visits" in cost["context_parts"][0]["subject"]
    assert cost["cache_miss_usd"] > 0


def test_each_session_has_an_id_of_its_own():
    keys = [log.key for log in demo_logs(now_ms())]
    assert len(keys) == len(set(keys))
