"""A plain log of each agent that uses most of its format, and ways to spoil logs and to check a store."""

import json
from copy import deepcopy
from urllib.parse import quote

import pytest

from sessions_app.db.sqlite.database import raw_connection
from sessions_app.demo.builder import DshLog, bash
from sessions_app.lib.compression import unpack
from sessions_app.models import Event, Session
from sessions_app.web.session.pages import VIEWS
from tests.agents import hermes_home as hermes
from tests.agents import test_claude, test_codex, test_gemini, test_openclaw, test_pi
from tests.ingest.test_ingest import eventful


def _hermes(app):
    messages = [{"role": "session_meta", "model": "big"}, hermes.user("fix it"), *hermes.shell("c1", "make", "no", 2)]
    messages += [hermes.answer("Fixed.", reasoning="So."), hermes.user("thanks"), hermes.answer("Welcome.")]
    lines = [{**message, "timestamp": "2023-11-15T06:01:00"} for message in messages]
    return app.write(".hermes/sessions/20231115_060000_ab.jsonl", lines)


def _openclaw(app):
    path = test_openclaw.everything(app)
    path.with_name("sessions.json").unlink()  # it lists a second session
    return path


SAMPLES = {
    "dsh-0": lambda app: eventful(0).save(app.home, compressed=False),
    "dsh-4": lambda app: eventful(4).save(app.home, compressed=False),
    "claude": lambda app: test_claude.everything(app).save(app.home),
    "codex-legacy": lambda app: test_codex.eventful("legacy").save(app),
    "codex-paginated": lambda app: test_codex.eventful("paginated").save(app),
    "gemini": lambda app: test_gemini.busy_chat().save(app),
    "pi": lambda app: test_pi.save(app, test_pi.everything()),
    "openclaw": _openclaw,
    "hermes": _hermes,
}
every_agent = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
ABSENT = object()
STRANGE = [ABSENT, None, True, -1, 1.5, 10**30, float("nan"), "", "a\0\ud83d", [], [None], [[]], {}, {"a": {}}]


def records_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def fields_of(value, place=()):
    """The way to everything inside a value."""
    children = value.items() if type(value) is dict else enumerate(value) if type(value) is list else ()
    return [found for key, child in children for found in [(*place, key), *fields_of(child, (*place, key))]]


def with_field(record, place, value):
    holder = record = deepcopy(record)
    for key in place[:-1]:
        holder = holder[key]
    if value is ABSENT:
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    return record


def long_log(key, turns):
    log = DshLog(key)
    for turn in range(turns):
        output = "\n".join(f"{log.random.random()} {key} passed" for _ in range(200))
        log.exchange(f"task {turn}", bash(f"make {turn}", output))
    return log


def said():
    """What the person, the model and the tools said, under whichever kind it is now filed."""
    return {unpack(body) for body in Event.objects.values_list("body", flat=True)}


def addresses(key):
    key = quote(key, safe="")
    routes = ("", "/tools", "/approvals", "/events")
    return [*(f"/s/{key}/{view and view + '/'}" for view in VIEWS), *(f"/api/sessions/{key}{end}" for end in routes)]


def assert_consistent():
    db = raw_connection()
    assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    for session in Session.objects.all():
        assert Event.objects.filter(pk__range=session.all_ids).count() == session.event_count
        blocks = session.blocks.filter(revision=session.log.revision)
        assert sum(blocks.values_list("lines", flat=True)) == session.log.lines
