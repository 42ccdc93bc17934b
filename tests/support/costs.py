"""Logs whose cost is easy to work out. A thousand tokens cost $1 as input, $0.10 as a cache read and $5 as output."""

from sessions_app.demo.builder import MODEL
from tests.agents.pi_logs import PiLog, call
from tests.support.usage import save_price

MILLION = {"input": 1_000_000, "output": 0, "cacheRead": 0, "cacheWrite": 0}


def used(fresh, cached=0, output=0, written=0):
    return {"inputTokens": fresh, "cacheReadTokens": cached, "cacheWriteTokens": written, "outputTokens": output}


def import_priced(app, *logs):
    app.ingest(*logs)
    save_price(app, model=MODEL, input=1000, cache_read=100, cache_write=2000, output=5000)


def pi_call(model="gpt-5", provider="openai", recorded=0, **tokens):
    return {"model": model, "provider": provider, "usage": MILLION | tokens | {"cost": {"total": recorded}}}


def import_pi(app, *calls):
    """Import one turn with these model calls."""
    log = PiLog().user("Go")
    for number, fields in enumerate(calls):
        log.model(call("read", f"c{number}", path="cart.py"), **fields).result("x = 1", f"c{number}")
    app.write(".pi/agent/sessions/--shop--/2026-02-02T02-40-00-000Z_s1.jsonl", log.entries)
    app.ingest()
