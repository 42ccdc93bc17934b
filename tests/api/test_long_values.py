"""A list cuts a huge value, and links to the whole of it."""

import json

import pytest

from sessions_app.demo.builder import DshLog, bash
from sessions_app.serializers.long_values import MAX_VALUE_LENGTH

HUGE = "长 text " * 20_000 + "end"


@pytest.fixture(autouse=True)
def huge_session(app):
    log = DshLog().turn(HUGE).step(bash(HUGE, HUGE), bash("ls", "short"), think=HUGE)
    app.ingest(log.step(say=HUGE).end())


@pytest.mark.parametrize(
    ("route", "field"),
    [
        ("sessions/s1/tools", "output"),
        ("sessions/s1/conversation", "text"),
        ("sessions/s1/reasoning", "text"),
        ("prompts", "text"),
        ("sessions", "final_text"),
    ],
)
def test_a_huge_text_is_cut_and_its_link_gives_all_of_it(app, route, field):
    item = app.items(f"/api/{route}")[0]
    assert (item[field], app.page(item["cut"][field])) == (HUGE[:MAX_VALUE_LENGTH], HUGE)


def test_huge_arguments_become_the_start_of_their_json(app):
    call = app.of("s1", "tools")[0]
    whole = app.page(call["cut"]["arguments"])
    assert (call["arguments"], json.loads(whole)["command"]) == (whole[:MAX_VALUE_LENGTH], HUGE)


def test_an_event_links_to_its_whole_text_and_line(app):
    [event] = app.of("s1", "events", kind="prompt", raw=True)
    assert app.page(event["cut"]["text"]) == HUGE
    assert (len(event["record"]), app.json(event["cut"]["record"])["line"]) == (MAX_VALUE_LENGTH, event["line"])


def test_an_item_with_short_values_has_no_links(app):
    assert "cut" not in app.of("s1", "tools")[1]


def test_choosing_fields_keeps_the_links(app):
    assert list(app.of("s1", "conversation", fields="text")[0]) == ["event", "text", "cut"]


def test_the_text_of_an_unknown_event_is_not_found(app):
    assert app.json("/api/sessions/s1/text/999", 404) == {"error": "The session has no event 999"}
