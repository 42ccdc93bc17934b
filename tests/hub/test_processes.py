import http.client
from copy import copy
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urlsplit

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import connection

from sessions_app.demo.builder import DshLog

HOST = "hub.example.org"


class BrowserBehindProxy:
    """Sends to a process on loopback what a proxy that ends TLS would pass on."""

    def __init__(self):
        self.cookies = SimpleCookie()

    def send(self, server, path, **form):
        headers = {"Host": HOST, "X-Forwarded-Proto": "https", "X-Forwarded-For": "192.0.2.7"}
        headers["Cookie"] = "; ".join(f"{name}={cookie.value}" for name, cookie in self.cookies.items())
        if form:
            headers["Origin"] = f"https://{HOST}"
            headers["X-CSRFToken"] = self.cookies["dshviz_csrf"].value
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        client = http.client.HTTPConnection(urlsplit(server).netloc)
        client.request("POST" if form else "GET", path, urlencode(form), headers)
        response = client.getresponse()
        client.close()
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        return response.status


def test_two_processes_share_a_login_that_outlasts_their_connections(hub, owner, stores):
    hub.receive(owner, DshLog().exchange("Hello"))
    DshLog("local").exchange("Private").save(hub.app.home)
    user = User.objects.get(username=owner.name)
    user.password = make_password(owner.password, hasher="pbkdf2_sha256")  # a real server lacks the tests' quick hash
    user.save()
    browser = BrowserBehindProxy()
    env = {"DSHVIZ_ALLOWED_HOSTS": HOST}
    with hub.app.server(env=env) as first, copy(hub.app).server(env=env) as second:
        assert browser.send(first, "/login/") == 200
        assert browser.send(second, "/login/", username=owner.name, password=owner.password) == 302
        assert all(cookie["secure"] for cookie in browser.cookies.values())
        assert browser.send(first, "/s/s1/mark", starred=1) == 200
        assert owner.ids(starred=True) == owner.ids() == ["s1"]

        connection.close()
        stores.cut_connections(hub.app.data, wait=True)
        assert {browser.send(server, "/") for server in (first, second)} == {200}
        assert browser.send(second, "/logout/", confirm=1) == 302
        assert browser.send(first, "/") == 401
