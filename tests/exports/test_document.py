import json

from tests.support.exports import exported


def test_the_document_agrees_with_the_api(app, cart_session):
    document = json.loads(exported(app, "json"))
    assert document["session"] == app.session()
    assert document["tools"] == app.of("s1", "tools")
    assert document["approvals"] == app.of("s1", "approvals")


def test_the_lists_add_up_to_the_sessions_totals(app, cart_session):
    document = json.loads(exported(app, "json"))
    assert len(document["events"]) == app.session()["counts"]["events"]
    assert sum(usage["output"] for usage in document["usage"]) == app.session()["usage"]["output"]


def test_no_output_is_cut(app, long_output):
    document = json.loads(exported(app, "json"))
    assert document["tools"][0]["output"] == long_output
    assert long_output in [event["text"] for event in document["events"]]
