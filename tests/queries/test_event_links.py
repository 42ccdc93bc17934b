"""Links that name an event by its place in the log."""

import re

import pytest

from sessions_app.agents import SOURCES
from sessions_app.demo.builder import DshLog, bash
from sessions_app.models import Session
from sessions_app.queries.event_links import find_named_event, permanent_name
from sessions_app.transcript import Kind
from tests.support.samples import every_agent


@every_agent
def test_each_event_has_a_name_that_leads_back_to_it(app, sample):
    sample(app)
    app.ingest()
    session = Session.objects.get()
    numbers = list(range(1, session.event_count + 1))
    events = [find_named_event(session, permanent_name(session, number), old_numbers=True) for number in numbers]
    assert [event.event_number for event in events] == numbers


def call_number(app):
    return app.of("s1", "tools")[0]["event"]


def copied_link(app):
    return re.search(r'data-copy-link="(.*?)"', app.page("/s/s1/inspector", e=call_number(app)))[1]


def link_in_pack(app):
    return re.search(r"Link: http://localhost(.*)", app.page("/s/s1/pack", e=call_number(app)))[1]


def link_of_search_hit(app):
    return app.items("/api/search", q="pytest", kind="tool")[0]["url"]


def link_of_audit_node(app):
    nodes = [node for turn in app.of("s1", "audit") for node in turn["nodes"]]
    return next(node["url"] for node in nodes if node["event"] == call_number(app))


@pytest.mark.parametrize("make_link", [copied_link, link_in_pack, link_of_search_hit, link_of_audit_node])
def test_a_link_stays_on_its_event_when_a_reader_adds_events(app, monkeypatch, make_link):
    app.ingest(DshLog().exchange("go", bash("pytest", "2 passed in 0.1s")))
    link = make_link(app)
    old_number = call_number(app)
    reader = SOURCES["dsh"].reader
    feed = reader.feed

    def feed_after_a_note(self, record):
        self.out.event(Kind.NOTE)
        feed(self, record)

    monkeypatch.setattr(reader, "feed", feed_after_a_note)
    app.run("reindex")
    assert call_number(app) > old_number
    assert f'data-selected-row="{call_number(app)}"' in app.client.get(link).text


@pytest.mark.parametrize("name", ["n", "n0", "-call", "999-call", "9" * 30, "9999999999", "1-call-", "１"])
def test_a_name_of_no_event_selects_nothing(app, name):
    app.ingest(DshLog().exchange("go"))
    assert 'data-selected-row=""' in app.page("/s/s1/story/", e=name)
