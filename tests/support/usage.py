"""Logs with known token counts, and helpers to save prices and to read the Usage and Prompts pages."""

import re
from datetime import UTC, datetime

from sessions_app.demo.builder import DshLog

MILLION_INPUT_TOKENS = {"inputTokens": 1_000_000, "outputTokens": 0}


def utc_ms(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() * 1000)


def add_turn(log, model, usage=MILLION_INPUT_TOKENS, prompt="Go"):
    log.model = model
    return log.turn(prompt).step(say="Done.", usage=usage).end()


def usage_log(key="s1", model="house-model", at="2026-03-09T12:00", prompt="Go", **options):
    """Return a log of one turn that uses a million input tokens."""
    return add_turn(DshLog(key, at=utc_ms(at), **options), model, prompt=prompt)


def save_price(app, status=302, query="", **fields):
    """Post the price form. By default, house-model costs $2 for a million input tokens."""
    response = app.client.post(f"/settings/prices/{query}", {"model": "house-model", "input": 2, "output": 8} | fields)
    assert response.status_code == status
    return response.getvalue().decode()


def linked_sessions(page):
    return re.findall(r'href="/s/([^/]+)/', page)


def usage_totals(page):
    """Return the four figures at the top of the Usage page: cost, tokens, time and failure rate."""
    return [re.sub("<[^>]*>", "", text) for text in re.findall(r"</span><b>(.*?)</b></a>", page, re.DOTALL)]
