"""An uncompressed sample log for each agent, and helpers to corrupt logs and to check a store."""

import json
from copy import deepcopy
from urllib.parse import quote

import pytest
from django.db import connection

from sessions_app.db.sqlite.database import raw_connection
from sessions_app.demo.builder import DshLog, bash
from sessions_app.lib.compression import unpack_text
from sessions_app.models import Event, Session
from sessions_app.web.session.pages import VIEWS
from tests.agents import (
    claude_logs,
    copilot_logs,
    dsh_logs,
    gemini_logs,
    kimi_logs,
    openclaw_logs,
    opencode_logs,
    pi_logs,
    qwen_logs,
    rollouts,
)
from tests.agents import hermes_home as hermes


def _save_hermes(app):
    messages = [{"role": "session_meta", "model": "big"}, hermes.user("fix it"), *hermes.shell("c1", "make", "no", 2)]
    messages += [hermes.answer("Fixed.", reasoning="So."), hermes.user("thanks"), hermes.answer("Welcome.")]
    lines = [{**message, "timestamp": "2023-11-15T06:01:00"} for message in messages]
    return app.write(".hermes/sessions/20231115_060000_ab.jsonl", lines)


def _save_openclaw(app):
    path = openclaw_logs.save_everything(app)
    path.with_name("sessions.json").unlink()  # it lists a second session
    return path


SAMPLES = {
    "dsh-0": lambda app: dsh_logs.eventful(0).save(app.home, compressed=False),
    "dsh-4": lambda app: dsh_logs.eventful(4).save(app.home, compressed=False),
    "claude": lambda app: claude_logs.everything(app).save(app.home),
    "codex-legacy": lambda app: rollouts.eventful("legacy").save(app),
    "codex-paginated": lambda app: rollouts.eventful("paginated").save(app),
    "gemini": lambda app: gemini_logs.busy_chat().save(app),
    "pi": lambda app: pi_logs.save(app, pi_logs.everything()),
    "openclaw": _save_openclaw,
    "hermes": _save_hermes,
    "copilot": lambda app: copilot_logs.everything().save(app),
    "opencode": lambda app: opencode_logs.everything().save_lines(app),
    "kimi": lambda app: kimi_logs.everything().save(app),
    "qwen": lambda app: qwen_logs.everything().save(app),
}
every_agent = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
ABSENT = object()
STRANGE_VALUES = [ABSENT, None, True, -1, 1.5, 10**30, float("nan"), "", "a\0\ud83d", [], [None], [[]], {}, {"a": {}}]


def records_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def field_paths(value, field_path=()):
    """Return the path, as a tuple of keys and indexes, of everything inside a JSON value."""
    if type(value) not in (dict, list):
        return []
    paths = []
    for key, child in value.items() if type(value) is dict else enumerate(value):
        paths += [(*field_path, key), *field_paths(child, (*field_path, key))]
    return paths


def with_field(record, field_path, value):
    """Return a copy of the record with one field replaced, or removed if the value is ABSENT."""
    record = deepcopy(record)
    container = record
    for key in field_path[:-1]:
        container = container[key]
    if value is ABSENT:
        del container[field_path[-1]]
    else:
        container[field_path[-1]] = value
    return record


def long_log(key, turns):
    log = DshLog(key)
    for turn in range(turns):
        output = "\n".join(f"{log.random.random()} {key} passed" for _ in range(200))
        log.exchange(f"task {turn}", bash(f"make {turn}", output))
    return log


def event_texts():
    """Return the text of every event in the store, whatever its kind."""
    return {unpack_text(body) for body in Event.objects.values_list("body", flat=True)}


def session_urls(key):
    """Return the URLs of a session's pages and of its main API routes."""
    key = quote(key, safe="")
    routes = ("", "/tools", "/approvals", "/events")
    return [*(f"/s/{key}/{view and view + '/'}" for view in VIEWS), *(f"/api/sessions/{key}{end}" for end in routes)]


def assert_consistent():
    """Check that the database is intact, and that each session's counts match its rows."""
    if connection.vendor == "sqlite":
        assert raw_connection().execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    for session in Session.objects.all():
        assert Event.objects.filter(pk__range=session.all_ids).count() == session.event_count
        blocks = session.blocks.filter(revision=session.log.revision)
        assert sum(blocks.values_list("lines", flat=True)) == session.log.lines
