import os
import re

import pytest
from django.core.management import CommandError

from sessions_app.demo.builder import DshLog
from sessions_app.models import Peer
from sessions_app.sync import registry
from sessions_app.sync.client import PeerClient
from sessions_app.web.sources.machine_form import PeerForm
from tests.support.peers import TOKEN, add_peer

# These addresses are only validated and saved. Nothing connects to them.
SECURE, PLAIN = "https://desk.example", "http://desk.example:8765"


def invalid_fields(peer=None, **fields):
    return list(PeerForm({"name": "desk", "address": SECURE, "token": TOKEN, **fields}, peer).errors)


@pytest.mark.parametrize("address", [SECURE, "HTTP://LocalHost:8766/", "http://127.0.0.1:1", "http://[::1]:8766"])
def test_https_and_loopback_need_no_consent(app, address):
    assert invalid_fields(address=address) == []


@pytest.mark.parametrize("address", [PLAIN, "http://192.0.2.7", "http://[2001:db8::1]", "http://localhost.example"])
def test_plain_http_beyond_loopback_needs_consent(app, address):
    assert (invalid_fields(address=address), invalid_fields(address=address, plain_http="on")) == (["plain_http"], [])


@pytest.mark.parametrize(
    "address",
    [
        *("desk", "file:///logs", "https://", "https://a..b", "https://[1.2]", "http://localhost@desk.example"),
        *(SECURE + rest for rest in ("/path", "?q", "#f", ":0", ":65536", " x", "\nx")),
    ],
)
def test_an_address_is_a_scheme_a_host_and_a_port(app, address):
    assert invalid_fields(address=address) == ["address"]


def test_a_name_must_be_plain_and_unused(app):
    add_peer(app, SECURE, "Taken")
    assert [invalid_fields(name=name) for name in ("", ".", "a/b", "a#", "<b>", "taken")] == [["name"]] * 6


def test_a_name_may_be_chinese(app):
    assert invalid_fields(name="书房-2") == []


@pytest.mark.parametrize("token", ["", "a\nb"])
def test_a_token_must_be_one_line_of_text(app, token):
    assert invalid_fields(token=token) == ["token"]


def test_neither_token_nor_consent_passes_to_a_changed_address(app):
    peer = add_peer(app, PLAIN, plain_http="on")
    assert invalid_fields(peer, address=PLAIN, token="") == []
    assert invalid_fields(peer, address="http://desk.example:9000", token="") == ["token", "plain_http"]
    assert "checked" not in app.page(f"/sources/machines/{peer.pk}/")


def test_the_client_refuses_a_changed_address_or_missing_consent(app):
    peer = add_peer(app, PLAIN, plain_http="on")
    with pytest.raises(registry.PeerError, match="No token is saved for this address"):
        PeerClient(Peer(pk=peer.pk, address=SECURE), 1)
    with pytest.raises(registry.PeerError, match="has not been allowed"):
        PeerClient(Peer(pk=peer.pk, address=PLAIN), 1)


def test_a_saved_token_is_shown_nowhere(app):
    peer = add_peer(app, SECURE)
    admin = "/admin/sessions_app/peer/"
    pages = [
        app.page(path) for path in ("/sources/", f"/sources/machines/{peer.pk}/", admin, f"{admin}{peer.pk}/change/")
    ]
    pages.append(app.client.post("/sources/machines/new/", {"name": "desk", "address": SECURE, "token": TOKEN}).text)
    assert [(SECURE in page, TOKEN in page) for page in pages] == [(True, False)] * 5
    assert not any(TOKEN.encode() in file.read_bytes() for file in app.data.glob("dshviz.sqlite3*"))
    assert os.name == "nt" or (registry.peer_folder_of(peer) / "token").stat().st_mode & 0o077 == 0


def test_pull_says_which_machines_there_are(app):
    with pytest.raises(CommandError, match="Sources page"):
        app.run("pull")
    add_peer(app, SECURE)
    with pytest.raises(CommandError, match="There are: desk"):
        app.run("pull", "laptop")


def test_the_list_filters_by_the_machine_given_to_a_folder(app, tmp_path):
    app.ingest(DshLog("here").exchange("one"))
    DshLog("there").exchange("two").save(tmp_path / "synced")
    app.run("ingest", tmp_path / "synced")
    assert "All machines" not in app.page("/")
    app.run("ingest", tmp_path / "synced", "--machine", "wsl")
    listed = [sorted(re.findall(r'href="/s/(\w+)/', app.page("/", machine=name))) for name in ("", ".", "wsl")]
    assert listed == [["here", "there"], ["here"], ["there"]]
    assert ("All machines" in app.page("/"), app.ids(machine="wsl")) == (True, ["there"])
