"""Without a token, only the store's owner is served freely. Other users of the machine need the key."""

import os
import socket
import subprocess
import sys
from ipaddress import ip_address
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from django.core.management import CommandError
from django.test import Client

from dshviz import credentials, socket_owner
from dshviz.socket_owner import FROM_NETWORK, connection_of, is_from_owner, is_from_this_user, user_id_on_linux
from sessions_app.demo.builder import DshLog

NOBODY = 65534
SERVERS = {"serve": ("serve", "--no-browser", "--port={port}"), "runserver": ("runserver", "--noreload", "{port}")}
# It changes its user after Python has loaded, because that user may not be able to read this Python.
FETCH_AS_NOBODY = f"""
import encodings.idna, http.client, os, sys
os.setuid({NOBODY})
connection = http.client.HTTPConnection(sys.argv[1])
connection.request("GET", sys.argv[2])
print(connection.getresponse().status)
"""


@pytest.fixture
def stranger(app):
    """A browser whose connection cannot be traced to a user."""
    app.ingest(DshLog().exchange("secret plans"))
    return Client(headers={"host": "localhost", "Accept": "text/html"}, **{FROM_NETWORK: True})


@pytest.fixture(params=["127.0.0.1", "::1"])
def accepted(request):
    """The server's end of a connection that this user has made."""
    family = socket.AF_INET6 if ":" in request.param else socket.AF_INET
    try:
        server = socket.create_server((request.param, 0), family=family)
    except OSError:
        pytest.skip("this system has no IPv6")
    with server, socket.create_connection(server.getsockname()[:2]), server.accept()[0] as accepted:
        if sys.platform == "win32" and not any(found.pid for found in psutil.net_connections("tcp")):
            pytest.skip("Wine does not say which process holds a socket")
        yield accepted


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="only root can act as another user")
@pytest.mark.parametrize("command", SERVERS.values(), ids=SERVERS)
def test_another_account_needs_the_key_and_the_owner_does_not(app, stranger, command):
    def status_for_nobody(path):
        arguments = [sys.executable, "-c", FETCH_AS_NOBODY, url.removeprefix("http://"), path]
        return int(subprocess.check_output(arguments))

    with app.server(*command) as url:
        assert b"secret plans" in build_opener(ProxyHandler({})).open(url).read()
        paths = ["/api/sessions", "/stats", f"/api/sessions?key={credentials.secret()}", "/api/sessions?key=wrong"]
        assert list(map(status_for_nobody, paths)) == [401, 401, 200, 401]


def test_a_connection_of_this_user_is_recognised(app, accepted):
    assert is_from_owner(accepted, app.data) and is_from_this_user(connection_of(accepted))


on_linux_both_ways = pytest.mark.parametrize(
    "look_up", [socket_owner.user_id_from_kernel, socket_owner.user_id_from_table] if sys.platform == "linux" else []
)


@on_linux_both_ways
def test_linux_names_the_user_of_a_connection(accepted, look_up):
    assert look_up(connection_of(accepted)) == os.geteuid()


@on_linux_both_ways
def test_a_connection_that_its_client_has_closed_has_no_user(look_up):
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname()).close()
        with server.accept()[0] as accepted:
            assert look_up(connection_of(accepted)) is None


@on_linux_both_ways
def test_a_socket_that_listens_on_the_clients_port_is_not_the_client(accepted, look_up):
    client, server = connection_of(accepted)
    assert look_up(socket_owner.Connection(client=server, server=client._replace(port=1))) is None


def test_a_connection_of_the_owner_is_looked_up_once(app, accepted, monkeypatch):
    is_from_owner(accepted, app.data)
    monkeypatch.delattr(socket_owner, "connection_of")
    assert is_from_owner(accepted, app.data)


@pytest.mark.parametrize("end", ["client", "server"])
def test_the_same_ports_at_another_address_are_another_connection(accepted, end):
    connection = connection_of(accepted)
    moved = getattr(connection, end)._replace(address=ip_address("127.0.0.2"))
    unknown = connection._replace(**{end: moved})
    assert (user_id_on_linux(unknown), is_from_this_user(unknown)) == (None, False)


def test_a_link_with_a_wrong_key_says_so(stranger):
    assert "not the key" in stranger.get("/", {"key": "wrong"}).text


def test_a_stranger_is_asked_for_the_key(stranger):
    response = stranger.get("/")
    assert (response.status_code, "another user" in response.text, "secret" in response.text) == (401, True, False)


def test_the_browser_keeps_the_key_and_drops_it_from_the_address(stranger):
    assert stranger.get("/s/s1/", {"e": "n3", "key": credentials.secret()}).url == "/s/s1/?e=n3"
    assert "secret plans" in stranger.get("/").text


def test_the_key_can_be_typed_into_the_form(stranger):
    stranger.post("/login/", {"token": credentials.secret()})
    assert "secret plans" in stranger.get("/").text


def test_the_key_does_not_allow_pulling(stranger):
    bearer = {"Authorization": f"Bearer {credentials.secret()}"}
    assert [stranger.get(path, headers=bearer).status_code for path in ("/", "/peer/v1/sessions")] == [200, 403]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_only_the_owner_can_read_the_key(app):
    key = credentials.secret()
    file = app.data / "access-key"
    assert (file.read_text(), file.stat().st_mode & 0o777) == (key, 0o600)


def test_a_second_server_cannot_take_a_port_that_is_in_use(app):
    with app.server() as url, pytest.raises(CommandError, match="Cannot listen"):
        app.run("serve", "--no-browser", "--no-watch", "--port", url.rpartition(":")[2])
