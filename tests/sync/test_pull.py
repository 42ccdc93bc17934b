import hashlib
from contextlib import ExitStack, closing
from http.client import HTTPException
from types import SimpleNamespace
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from sessions_app.db.store import locks
from sessions_app.demo.builder import DshLog, bash
from sessions_app.models import Forgotten, Peer, Session
from sessions_app.queries.raw import side_file
from sessions_app.sync import registry
from sessions_app.sync.background import pull_progress
from sessions_app.sync.protocol import MAX_TEXT_PER_ANSWER
from sessions_app.sync.pull import pull
from sessions_app.sync.spool import Spool, spool_folder_of
from tests.agents.hermes_home import Home, answer, user
from tests.support.app import eventually
from tests.support.peers import TOKEN, CountingProxy, add_peer, padded, serving, using


def contents(app):
    """Return everything that the store derived, without the names of machines."""
    return {key: ({**shown, "machine": None}, *rest) for key, (shown, *rest) in app.snapshot().items()}


def machines():
    return dict(Session.objects.values_list("key", "machine"))


@pytest.fixture
def far(app):
    """Serve the current store, and switch to an empty store that has that server as the peer desk."""
    data = app.data
    with serving(app) as (url, _):
        app.new_store()

        def ingest(*logs):
            with using(app, data):
                app.ingest(*logs)
                return contents(app)

        yield SimpleNamespace(url=url, data=data, ingest=ingest, peer=add_peer(app, url))


PICTURE = b"not much of a picture"
PICTURE_DIGEST = hashlib.sha256(PICTURE).hexdigest()


@pytest.fixture
def offered(app, far):
    """Give the peer four sessions: a large one with a picture, its subagent, a cut one, and one from a database."""
    app.write(f".dsh/attachments/v1/objects/{PICTURE_DIGEST[:2]}/{PICTURE_DIGEST}", PICTURE)
    log = DshLog().exchange("first", bash("make", "built"))
    log.message([{"type": "image", "attachment": {"attachmentId": f"sha256:{PICTURE_DIGEST}"}}])
    torn = DshLog("torn").exchange("cut short").save(app.home)
    torn.write_bytes(torn.read_bytes()[:-8])
    hermes = Home(app.home / ".hermes").session("rows").say(user("from a database"), answer("Yes."))
    theirs = far.ingest(padded(log, 1 << 20), log.subagent("child", "look").exchange("look"))
    return SimpleNamespace(log=log, hermes=hermes, contents=theirs)


@pytest.fixture
def pulled(far, offered):
    """Pull the peer's four sessions once."""
    pull(far.peer)
    return offered


def test_pulled_sessions_equal_the_peers(app, offered):
    assert "desk: 4 new, 0 updated, 0 unchanged, 0 failed" in app.run("pull").out
    assert (contents(app), set(machines().values())) == (offered.contents, {"desk"})
    assert side_file(Session.objects.get(key="s1"), f"sha256:{PICTURE_DIGEST}") == PICTURE


def test_pulled_sessions_are_in_the_search_index(app, pulled):
    assert app.indexed_search("database") == [("rows", "prompt")]


def test_a_pull_without_changes_transfers_only_the_list(far, pulled):
    idle = pull(far.peer)
    assert (idle.report.counts["unchanged"], idle.report.written) == (4, set())
    assert idle.transferred < 500


def test_a_pull_transfers_only_what_sessions_have_gained(app, far, pulled):
    pulled.hermes.say(user("more"), answer("Done."))
    theirs = far.ingest(pulled.log.exchange("second"))
    grown = pull(far.peer)
    assert (grown.report.counts["updated"], contents(app)) == (2, theirs)
    assert grown.transferred < 5000


def test_a_session_rewritten_on_the_peer_loses_no_prompt(app, far, pulled):
    far.ingest(DshLog().exchange("rewritten"))
    pull(far.peer)
    assert (app.prompts()[0], len(app.search("rewritten", kind="prompt"))) == ("first", 1)


@pytest.mark.parametrize("prompt", ["over here", "far", "far and much longer"])
def test_a_copy_that_went_its_own_way_on_the_peer_becomes_a_branch(app, far, tmp_path, prompt):
    far.ingest(DshLog().exchange("shared").exchange(prompt))
    DshLog().exchange("shared").exchange("near here").save(tmp_path / "near")
    app.run("ingest", tmp_path / "near")
    for _ in range(2):
        pull(far.peer)
    assert list(Session.objects.order_by("pk").values_list("first_prompt", "turns")) == [("shared", 2), (prompt, 1)]


def test_a_session_forgotten_here_is_not_pulled(app, far):
    Forgotten.objects.create(source="dsh", key="private")
    far.ingest(DshLog("private").exchange("leave me out"), DshLog().exchange("hello"))
    pull(far.peer)
    assert sorted(machines()) == ["s1"]


def test_a_session_with_a_new_key_on_the_peer_stays_one_session(app, far, pulled):
    with using(app, far.data):
        Session.objects.filter(key="rows").update(key="renamed")
    pull(far.peer)
    assert sorted(machines()) == ["child", "renamed", "s1", "torn"]


def test_a_finished_pull_leaves_no_downloads(far, pulled):
    assert [path.name for path in registry.peer_folder_of(far.peer).iterdir()] == ["token"]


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


@pytest.fixture
def machine_url(far):
    """Give the peer one session, and give the URL of its form here."""
    far.ingest(DshLog().exchange("hello"))
    return f"/sources/machines/{far.peer.pk}/"


def test_the_test_button_says_how_many_sessions_the_peer_has(app, machine_url):
    assert "It answers, and has 1 session." in app.client.post(f"{machine_url}test", follow=True).text


def test_the_pull_button_says_what_was_imported(app, machine_url):
    app.client.post(f"{machine_url}pull")
    eventually(lambda: "1 new, 0 updated" in app.page("/sources/"))


def test_the_page_answers_and_shows_progress_while_a_pull_waits(app, machine_url):
    with locks.writer_lock():  # the pull cannot import until this is released
        app.client.post(f"{machine_url}pull")
        eventually(lambda: "Importing logs…" in app.page("/sources/"))
        pulse_during_pull = app.page("/pulse")
    eventually(lambda: not pull_progress())
    assert ("<progress" in app.page("/sources/"), app.page("/pulse") == pulse_during_pull) == (False, False)


def test_a_pull_gives_its_result_in_the_language_of_the_page(app, machine_url):
    app.client.post(f"{machine_url}pull", headers={"accept-language": "zh-CN"})
    eventually(lambda: not pull_progress())
    assert "会话" in Peer.objects.get().outcome


def test_a_machine_added_again_under_a_new_name_gets_all_its_sessions(app, far):
    far.ingest(
        DshLog("same").exchange("one"), grows := DshLog("grows").exchange("two"), DshLog("gone").exchange("three")
    )
    pull(far.peer)
    registry.remove(far.peer)
    far.ingest(grows.exchange("more"))
    with using(app, far.data):
        app.run("forget", "gone", "--yes")
    counts = pull(add_peer(app, far.url, "study")).report.counts
    assert (machines(), counts["unchanged"]) == ({"same": "study", "grows": "study", "gone": "study"}, 1)


def test_another_machine_gets_only_the_sessions_that_it_shares_with_a_removed_one(app, far):
    far.ingest(DshLog("shared").exchange("one"))
    pull(far.peer)
    app.ingest(DshLog("only there").exchange("two"))
    for number, key in enumerate(("shared", "only there"), start=50):
        Session.objects.filter(key=key).update(machine="old", path=f"peer:old#{number}")
    pull(far.peer)
    assert machines() == {"shared": "desk", "only there": "old"}


def test_a_second_pull_from_the_same_peer_is_refused(app, far):
    with registry.lock_peer(far.peer):
        assert "under way" in app.run("pull", "DESK").err


def test_renaming_a_peer_renames_its_sessions_without_fetching_them_again(app, far, machine_url):
    pull(far.peer)
    app.client.post(machine_url, {"name": "study", "address": far.url})
    assert (pull(Peer.objects.get()).report.counts["unchanged"], machines()) == (1, {"s1": "study"})


def test_a_wrong_token_fails_the_pull_and_is_explained(app, far, machine_url):
    app.client.post(machine_url, {"name": "desk", "address": far.url, "token": "wrong"})
    assert app.run("pull").code == 1
    assert "It refused the token." in app.page("/sources/")


def test_removing_a_peer_deletes_its_token_and_keeps_its_sessions(app, far, machine_url):
    pull(far.peer)
    app.client.post(f"{machine_url}remove")
    assert (Peer.objects.count(), registry.peer_folder_of(far.peer).exists(), app.ids()) == (0, False, ["s1"])


@pytest.mark.parametrize("killed", ["peer", "puller"])
def test_a_pull_between_two_servers_resumes_after_one_is_killed(app, killed):
    def send(url, data=None):
        request = Request(url, data, {"Authorization": f"Bearer {TOKEN}"})
        with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
            return response.read().decode()

    def press_pull(url):
        """Start a pull, and return the Sources page once it has ended."""
        send(f"{url}/sources/machines/1/pull", b"")
        eventually(lambda: "<progress" not in send(f"{url}/sources/"))
        return send(f"{url}/sources/")

    app.ingest(DshLog("small").exchange("first"))
    app.ingest(padded(DshLog("large").exchange("second"), MAX_TEXT_PER_ANSWER + MAX_TEXT_PER_ANSWER // 2))
    theirs, far_data = contents(app), app.data
    with ExitStack() as stack:
        far_url, far_process = stack.enter_context(serving(app))
        proxy = stack.enter_context(closing(CountingProxy(far_url)))
        app.new_store()
        add_peer(app, proxy.url)
        near_url, near_process = stack.enter_context(serving(app))

        # The kill comes during the second chunk of the large session.
        proxy.process_to_kill = far_process if killed == "peer" else near_process
        proxy.kill_after_bytes = MAX_TEXT_PER_ANSWER * 0.65
        if killed == "peer":
            assert "The connection was lost." in press_pull(near_url)
            assert contents(app) == {("dsh", "small"): theirs["dsh", "small"]}
            with using(app, far_data):
                proxy.target, _ = stack.enter_context(serving(app))
        else:
            with pytest.raises((OSError, HTTPException)):
                press_pull(near_url)
            assert contents(app) == {}
            near_url, _ = stack.enter_context(serving(app))

        proxy.answer_bytes = 0
        assert "Last pulled" in press_pull(near_url)
        assert (contents(app), proxy.answer_bytes < MAX_TEXT_PER_ANSWER * 0.4) == (theirs, True)


def test_forget_removes_what_an_interrupted_pull_left(app):
    app.ingest(DshLog().exchange("go"))
    folder = spool_folder_of(registry.peer_folder_of(add_peer(app, "http://localhost:1")), "dsh", "s1")
    Spool(folder).append(b"half of the session")
    assert (app.run("forget", "s1", "--yes").code, folder.exists()) == (0, False)
