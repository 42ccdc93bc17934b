import hashlib
import random
import time
from contextlib import ExitStack, closing, suppress
from types import SimpleNamespace
from urllib.request import ProxyHandler, Request, build_opener

import pytest
import pyzstd
import xxhash

from sessions_app.demo.builder import DshLog, bash
from sessions_app.lib.json_values import dump
from sessions_app.models import Forgotten, Peer, Session
from sessions_app.queries.raw import side_file
from sessions_app.sync import client, registry
from sessions_app.sync.protocol import CHUNK
from sessions_app.sync.pull import pull
from sessions_app.sync.spool import Spool, spool_of
from tests.agents.hermes_home import Home, answer, user
from tests.support.peers import TOKEN, Wire, add_peer, answering, serving, using


def padded(log, size):
    """With lines that compress only to half."""
    noise = random.Random(size)
    for _ in range(size >> 16):
        log.event("demo/noise", padding=noise.randbytes(1 << 15).hex())
    return log


def contents(app):
    """All that the store derived, less where it came from."""
    return {key: ({**shown, "machine": None}, *rest) for key, (shown, *rest) in app.snapshot().items()}


def machines():
    return dict(Session.objects.values_list("key", "machine"))


@pytest.fixture
def far(app):
    """A real server with the home folder, and a second, empty store that knows it as desk."""
    data = app.data
    with serving(app) as (url, _):
        app.new_store()

        def ingest(*logs):
            with using(app, data):
                app.ingest(*logs)
                return contents(app)

        yield SimpleNamespace(url=url, data=data, ingest=ingest, peer=add_peer(app, url))


def test_pulled_sessions_equal_the_peers_and_follow_their_changes(app, far):
    picture = b"not much of a picture"
    digest = hashlib.sha256(picture).hexdigest()
    app.write(f".dsh/attachments/v1/objects/{digest[:2]}/{digest}", picture)
    log = DshLog().exchange("first", bash("make", "built"))
    log.message([{"type": "image", "attachment": {"attachmentId": f"sha256:{digest}"}}])
    torn = DshLog("torn").exchange("cut short").save(app.home)
    torn.write_bytes(torn.read_bytes()[:-8])
    hermes = Home(app.home / ".hermes").session("rows").say(user("from a database"), answer("Yes."))
    theirs = far.ingest(padded(log, 1 << 20), log.subagent("child", "look").exchange("look"))

    assert "desk: 4 new, 0 updated, 0 unchanged, 0 failed" in app.run("pull").out
    assert (contents(app), set(machines().values())) == (theirs, {"desk"})
    assert side_file(Session.objects.get(key="s1"), f"sha256:{digest}") == picture
    idle = pull(far.peer)
    assert (idle.report.counts["unchanged"], idle.report.written, idle.transferred < 500) == (4, set(), True)

    hermes.say(user("more"), answer("Done."))
    theirs = far.ingest(log.exchange("second"))
    grown = pull(far.peer)
    assert (grown.report.counts["updated"], grown.transferred < 5000, contents(app)) == (2, True, theirs)

    far.ingest(DshLog().exchange("rewritten"))
    pull(far.peer)
    assert (app.prompts(), b"second" in app.kept_text(dropped=True)) == (["rewritten"], True)

    Forgotten.objects.create(source="dsh", key="private")
    far.ingest(DshLog("private").exchange("leave me out"))
    with using(app, far.data):
        Session.objects.filter(key="rows").update(key="renamed")
    pull(far.peer)
    assert sorted(machines()) == ["child", "renamed", "s1", "torn"]
    assert [path.name for path in registry.folder_of(far.peer).iterdir()] == ["token"]


def test_two_machines_that_pull_each_other_keep_one_of_each_session(app, far, tmp_path):
    shared = DshLog("shared").exchange("on both")
    far.ingest(DshLog("theirs").exchange("there"), shared)
    for log in (DshLog("ours").exchange("here"), shared):
        log.save(tmp_path / "near")
    app.run("ingest", tmp_path / "near")
    with serving(app) as (url, _):
        with using(app, far.data):
            back = add_peer(app, url, "laptop")
        written = []
        for _ in range(2):
            written.append(len(pull(far.peer).report.written))
            with using(app, far.data):
                written.append(len(pull(back).report.written))
                assert machines() == {"ours": "laptop", "shared": "", "theirs": ""}
    assert (written, machines()) == ([1, 1, 0, 0], {"ours": "", "shared": "", "theirs": "desk"})


def test_the_buttons_test_and_pull_and_say_what_happened(app, far):
    far.ingest(DshLog().exchange("hello"))
    place = f"/sources/machines/{far.peer.pk}/"
    assert "It answers, and has 1 session." in app.client.post(f"{place}test", follow=True).text
    assert "1 new, 0 updated" in app.client.post(f"{place}pull", follow=True).text
    with registry.exclusively(far.peer):
        assert "under way" in app.run("pull", "DESK").err

    app.client.post(place, {"name": "study", "address": far.url})
    assert (pull(Peer.objects.get()).report.counts["unchanged"], machines()) == (1, {"s1": "study"})
    app.client.post(place, {"name": "study", "address": far.url, "token": "wrong"})
    assert (app.run("pull").code, "It refused the token." in app.page("/sources/")) == (1, True)
    app.client.post(f"{place}remove")
    assert (Peer.objects.count(), registry.folder_of(far.peer).exists(), app.ids()) == (0, False, ["s1"])


@pytest.mark.parametrize("killed", ["peer", "puller"])
def test_a_pull_between_two_servers_resumes_after_one_is_killed(app, killed):
    def press_pull(url):
        request = Request(f"{url}/sources/machines/1/pull", b"", {"Authorization": f"Bearer {TOKEN}"})
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return response.read().decode()

    app.ingest(DshLog("small").exchange("first"))
    app.ingest(padded(DshLog("large").exchange("second"), CHUNK + CHUNK // 2))
    theirs, far_data = contents(app), app.data
    with ExitStack() as stack:
        far_url, far_process = stack.enter_context(serving(app))
        wire = stack.enter_context(closing(Wire(far_url)))
        app.new_store()
        add_peer(app, wire.url)
        near_url, near_process = stack.enter_context(serving(app))

        # In the large session's second piece.
        wire.victim, wire.limit = far_process if killed == "peer" else near_process, CHUNK * 0.65
        if killed == "peer":
            assert "The connection was lost." in press_pull(near_url)
            assert contents(app) == {("dsh", "small"): theirs["dsh", "small"]}
            with using(app, far_data):
                wire.target, _ = stack.enter_context(serving(app))
        else:
            with pytest.raises(ConnectionError):
                press_pull(near_url)
            assert contents(app) == {}
            near_url, _ = stack.enter_context(serving(app))

        wire.carried = 0
        assert "Last pulled" in press_pull(near_url)
        assert (contents(app), wire.carried < CHUNK * 0.4) == (theirs, True)


def reply(handler, body, status=200, **headers):
    handler.send_response(status)
    for name, value in headers.items():
        handler.send_header(name, value)
    handler.end_headers()
    with suppress(OSError):
        handler.wfile.write(body)


def offering(text, *changes):
    """Answers as a peer would, with one session for each set of changes to the facts."""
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
    ("body", "status", "told"),
    [
        (f"<html>{TOKEN}".encode(), 200, "not one that this dshviz understands"),
        (pyzstd.compress(dump({"items": TOKEN}).encode()), 200, "not one that this dshviz understands"),
        (pyzstd.compress(b" " * (client.MOST_JSON + 1)), 200, "size limit"),
        (b"", 400, "DSHVIZ_ALLOWED_HOSTS"),
        (TOKEN.encode(), 502, "status 502"),
    ],
    ids=["page", "shape", "size", "host", "gateway"],
)
def test_a_wrong_answer_is_explained_without_quoting_it(app, body, status, told):
    with answering(lambda handler: reply(handler, body, status)) as url:
        add_peer(app, url)
        ran = app.run("pull")
    assert (ran.code, told in ran.err, TOKEN in ran.out + ran.err + app.page("/sources/")) == (1, True, False)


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

    monkeypatch.setattr(client, "ANSWER_SECONDS", 0.2)
    with answering(trickle) as url:
        peer = add_peer(app, url)
        assert pull(peer).error == "It did not answer in time."
        assert "Pull again" in pull(peer, seconds=0).error


def test_forget_removes_what_an_interrupted_pull_left(app):
    app.ingest(DshLog().exchange("go"))
    folder = spool_of(registry.folder_of(add_peer(app, "http://localhost:1")), "dsh", "s1")
    Spool(folder).append(b"half of the session")
    assert (app.run("forget", "s1", "--yes").code, folder.exists()) == (0, False)
