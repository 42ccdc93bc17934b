"""What leaves the machine in a push. tests/hub/ has the tests with a real hub."""

import json
from types import SimpleNamespace

import pytest
import pyzstd
from django.core.management import CommandError

from sessions_app.demo.builder import DshLog, bash
from sessions_app.lib.json_values import dump
from sessions_app.sync.push import sending
from tests.support.peers import TOKEN, answering, reply

SHOP, BANK = "/home/dev/shop", "/home/dev/bank"


@pytest.fixture(autouse=True)
def token(without_agent_variables, monkeypatch):
    monkeypatch.setenv("DSHVIZ_HUB_TOKEN", TOKEN)


@pytest.fixture
def empty_hub():
    """A server that wants everything. It records all bytes that it gets, and the keys in each upload."""
    seen = SimpleNamespace(data=b"", uploads=[])

    def answer(handler):
        message = pyzstd.decompress(handler.rfile.read(int(handler.headers["Content-Length"])))
        seen.data += message
        request = json.loads(message.partition(b"\n")[0])
        if handler.path.endswith("offers"):
            copies = {str(offer["id"]): {} for offer in request["items"]}
            body = {"member": "member1", "copies": copies, "withdrawn": [], "pieces": []}
        else:
            seen.uploads.append(sorted(session["key"] for session in request["sessions"]))
            body = {"counts": {"new": len(request["sessions"])}}
        reply(handler, pyzstd.compress(dump(body).encode()))

    with answering(answer) as seen.url:
        yield seen


def session(key, cwd, *calls):
    return DshLog(key, cwd=cwd).exchange(f"Work on {cwd}.", *calls)


def moved(log, cwd):
    log.cwd = log.records[0]["cwd"] = cwd
    return log


def test_only_the_named_project_travels_with_its_subagents_and_worktrees(app, empty_hub):
    shop = session("shop", SHOP, bash("git worktree add ../fix"))
    other = session("bank-1", BANK)
    logs = [
        shop,
        moved(shop.subagent("helper", "look"), "/tmp/scratch").exchange("look"),
        session("in-worktree", "/home/dev/fix"),
        other,
        moved(other.subagent("bank-2", "look"), SHOP).exchange("Look for the bank."),
        session("bank-3", f"{SHOP}/bank"),
        session("bank-4", f"{SHOP}-bank"),
    ]
    for log in logs:
        log.save(app.home)
    ran = app.run("push", empty_hub.url, "--project", SHOP)
    assert empty_hub.uploads == [["helper", "in-worktree", "shop"]]
    assert b"bank" not in empty_hub.data
    assert f"as member1:\n  {SHOP}: 2 sessions, 1 subagent, " in ran.out


def test_a_fork_of_another_projects_session_waits_until_that_is_named(app, empty_hub):
    other = session("bank-1", BANK)
    app.ingest(other, moved(other.fork("fork"), SHOP).exchange("Go on."), session("shop", SHOP))
    assert f"fork holds messages from {BANK}" in app.run("push", empty_hub.url, "--project", "shop").out
    assert b"bank" not in empty_hub.data
    app.run("push", empty_hub.url, "--project", "shop", "--project", "bank")
    assert empty_hub.uploads == [["shop"], ["bank-1", "fork", "shop"]]


def test_a_project_can_be_the_current_folder(app, empty_hub, monkeypatch):
    app.ingest(session("here", str(app.home)), session("other", BANK))
    monkeypatch.chdir(app.home)
    app.run("push", empty_hub.url, "--project", ".")
    assert empty_hub.uploads == [["here"]]


def test_a_dry_run_lists_the_sessions_and_sends_no_text(app, empty_hub):
    app.ingest(session("s1", SHOP))
    ran = app.run("push", empty_hub.url, "--all", "--dry-run")
    assert ("    s1  dsh  " in ran.out, f"Work on {SHOP}." in ran.out, empty_hub.uploads) == (True, True, [])
    assert b"shop" not in empty_hub.data


def test_a_session_over_the_limit_is_not_sent_and_stops_no_other(app, empty_hub, monkeypatch):
    app.ingest(session("small", SHOP), session("large", SHOP, bash("cat", "x" * 50_000)))
    monkeypatch.setattr(sending, "MAX_BYTES_PER_UPLOAD", 40_000)
    ran = app.run("push", empty_hub.url, "--all")
    assert (ran.code, "large: It is over the limit" in ran.err, empty_hub.uploads) == (1, True, [["small"]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--project --all is required"),
        (["--project", "nothing"], "neither a folder nor the project"),
        (["--project", ""], "neither a folder nor the project"),
        (["--project", "~"], "has no session to push"),
        (["--project", "shop"], "Several projects are named shop"),
    ],
)
def test_nothing_is_sent_unless_the_projects_are_clear(app, empty_hub, options, message):
    app.ingest(session("s1", SHOP), session("s2", "/home/dev/other/shop"), session("s3", str(app.home / "below")))
    with pytest.raises(CommandError, match=message):
        app.run("push", empty_hub.url, *options)
    assert empty_hub.data == b""


def test_plain_http_beyond_loopback_must_be_allowed(app, empty_hub, monkeypatch):
    monkeypatch.setattr("sessions_app.sync.registry.is_loopback", lambda host: False)
    with pytest.raises(CommandError, match="--allow-http"):
        app.run("push", empty_hub.url, "--all")
    assert empty_hub.data == b""
    assert app.run("push", empty_hub.url, "--all", "--allow-http").code == 0


def test_a_missing_token_is_named(app, empty_hub, monkeypatch):
    monkeypatch.delenv("DSHVIZ_HUB_TOKEN")
    with pytest.raises(CommandError, match="DSHVIZ_HUB_TOKEN"):
        app.run("push", empty_hub.url, "--all")


def test_a_redirect_is_not_followed_and_ends_a_watch(app, empty_hub):
    def redirect(handler):
        handler.rfile.read(int(handler.headers["Content-Length"]))
        reply(handler, b"", 307, Location=empty_hub.url + handler.path)

    with answering(redirect) as url, pytest.raises(CommandError, match="redirects"):
        app.run("push", url, "--all", "--watch")
    assert empty_hub.data == b""


def test_a_watch_tries_again_while_the_hub_is_down(app, monkeypatch):
    monkeypatch.setattr("sessions_app.management.commands.push.FIRST_RETRY_SECONDS", 0)
    statuses = [503, 502, 401]

    def fail(handler):
        handler.rfile.read(int(handler.headers["Content-Length"]))
        reply(handler, b"", statuses.pop(0))

    with answering(fail) as url, pytest.raises(CommandError, match="revoked"):
        app.run("push", url, "--all", "--watch")
    assert statuses == []
