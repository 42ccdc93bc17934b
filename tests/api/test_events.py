import pytest

from sessions_app.demo.builder import DshLog
from tests.api.library import DAY, START, iso


def kinds(app, **params):
    return [event["kind"] for event in app.of("s1", "events", limit=3, **params)]


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"type": "approval/asked,reasoning"}, ["reasoning", "approval"]),
        ({"kind": ["prompt", "todos"]}, ["prompt", "todos", "prompt"]),
        ({"group": "approval"}, ["approval", "decision"]),
        ({"q": "heron"}, ["reply"]),
        ({"q": "heron", "kind": "prompt"}, []),
        ({"from": iso(START + DAY)}, []),
    ],
)
def test_events_are_filtered(library, params, expected):
    assert kinds(library, **params) == expected


def test_important_divides_the_events_from_the_bookkeeping(library):
    bookkeeping = kinds(library, important="false")
    important = kinds(library, important="true")
    assert "step" in bookkeeping and "step" not in important
    assert len(bookkeeping + important) == len(kinds(library))


def test_an_event_comes_with_its_line(library):
    for event in library.of("s1", "events", raw="true", kind=["prompt", "call"]):
        assert event["record"] == library.json(f"/api/sessions/s1/events/{event['line']}")["record"]
        assert event["record"]["type"] == event["type"]


def test_events_are_followed_until_the_log_is_rewritten(app):
    log = DshLog().exchange("One").title("Old")
    app.ingest(log)
    first = app.json("/api/sessions/s1/events")
    place = {"after": first["items"][-1]["event"], "snapshot": first["snapshot"]}
    app.ingest(log.exchange("Two"))
    assert [event["text"] for event in app.of("s1", "events", kind="prompt", **place)] == ["Two"]
    app.ingest(DshLog().exchange("One").title("New").exchange("Two"))
    assert "rewritten" in app.json("/api/sessions/s1/events", 409, **place)["error"]
