"""A peer that answers wrongly, slowly or with unsafe names does no harm."""

import time
from contextlib import suppress

import pytest
import pyzstd
import xxhash

from sessions_app.demo.builder import DshLog
from sessions_app.lib.json_values import dump
from sessions_app.models import Session
from sessions_app.sync import client
from sessions_app.sync.pull import pull
from tests.support.peers import TOKEN, add_peer, answering, reply


def offering(text, *changes):
    """Return a handler that answers like a peer. It offers one session for each dict of changed fields."""
    usual = {
        "source": "dsh", "changed_at": 1, "generation": 4, "size": len(text), "started_at": 1, "continues": False,
        "digest": xxhash.xxh3_128_hexdigest(text), "torn": False, "facts": {}, "files": [],
    }  # fmt: skip
    items = [{**usual, "id": number, **changed} for number, changed in enumerate(changes)]

    def answer(handler):
        match handler.path.partition("?")[0].split("/")[4:]:
            case []:
                body = dump({"items": items, "total": len(items)}).encode()
            case [number]:
                body = dump(items[int(number)]).encode()
            case _:
                body = text
        reply(handler, pyzstd.compress(body))

    return answer


def test_names_from_a_peer_choose_no_path_and_a_bad_session_stops_no_other(app, tmp_path):
    outside = str(tmp_path / "outside")
    sessions = [
        {"key": "huge", "size": 1 << 40},
        {"key": "garbled", "digest": "0"},
        {"key": "strange", "source": "../agent"},
        {"key": "../../../../outside", "files": [outside, "../../../../../outside"]},
    ]
    with answering(offering(b"".join(DshLog().exchange("hello").lines()), *sessions)) as url:
        pulled = pull(add_peer(app, url))
    assert [key for key, _ in pulled.report.failed] == ["huge", "garbled", "strange"]
    assert list(Session.objects.values_list("key", "path")) == [("../../../../outside", "peer:desk#3")]
    assert list(tmp_path.rglob("outside")) == []


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (f"<html>{TOKEN}".encode(), 200, "not one that this dshviz understands"),
        (pyzstd.compress(dump({"items": TOKEN}).encode()), 200, "not one that this dshviz understands"),
        (pyzstd.compress(b" " * (client.MAX_JSON_BYTES + 1)), 200, "size limit"),
        (b"", 400, "DSHVIZ_ALLOWED_HOSTS"),
        (TOKEN.encode(), 502, "status 502"),
    ],
    ids=["page", "shape", "size", "host", "gateway"],
)
def test_a_wrong_answer_is_explained_without_quoting_it(app, body, status, message):
    with answering(lambda handler: reply(handler, body, status)) as url:
        add_peer(app, url)
        ran = app.run("pull")
    assert (ran.code, message in ran.err, TOKEN in ran.out + ran.err + app.page("/sources/")) == (1, True, False)


def test_a_redirect_is_not_followed(app):
    asked = []
    with answering(asked.append) as other, answering(lambda handler: reply(handler, b"", 307, Location=other)) as url:
        assert "redirects" in pull(add_peer(app, url)).error
    assert asked == []


def test_an_answer_that_never_ends_meets_the_deadline(app, monkeypatch):
    def trickle(handler):
        with suppress(OSError):
            handler.wfile.write(b"HTTP/1.1 200 OK\r\nSlow: ")
            while True:
                handler.wfile.write(b".")
                time.sleep(0.02)

    monkeypatch.setattr(client, "ANSWER_TIMEOUT_SECONDS", 0.2)
    with answering(trickle) as url:
        assert pull(add_peer(app, url)).error == "It did not answer in time."


def test_a_pull_that_runs_out_of_time_says_to_pull_again(app):
    with answering(offering(b"")) as url:
        assert "Pull again" in pull(add_peer(app, url), seconds=0).error
