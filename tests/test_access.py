import re
import socket
import time
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest
from django.core.management import CommandError
from django.test import Client

from dshviz import credentials, login
from dshviz.access import CONTENT_SECURITY_POLICY
from dshviz.socket_owner import SOCKET
from sessions_app.demo.builder import DshLog
from sessions_app.management.commands import serve

TOKEN = "a-token-for-these-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
BROWSER = {"Accept": "text/html"}
OTHER_ADDRESS = "192.0.2.7"  # only ever a value of REMOTE_ADDR
PRIVATE_PATHS = [
    "/", "/s/s1/", "/s/s1/raw/", "/search/?q=plans", "/sources/", "/sources/machines/new/", "/pulse", "/admin/",
    "/admin/sessions_app/session/", "/api/sessions", "/api/sessions/s1", "/api/docs", "/api/openapi.json",
]  # fmt: skip
FORWARDING = ["Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP"]
SERVERS = {
    "serve": ("serve", "--no-browser", "--no-watch", "--port={port}"),
    "runserver": ("runserver", "--noreload", "127.0.0.1:{port}"),
}
both_servers = pytest.mark.parametrize("command", SERVERS.values(), ids=SERVERS)


@pytest.fixture
def browser(app):
    app.ingest(DshLog().exchange("secret plans"))
    return Client(enforce_csrf_checks=True, headers={"host": "localhost", **BROWSER})


@pytest.fixture(autouse=True)
def without_earlier_guesses(monkeypatch):
    monkeypatch.setattr(credentials, "_forgiven_at", {})


@pytest.fixture
def with_token(settings):
    settings.TOKEN = TOKEN


def submit(browser, path, headers=None, **fields):
    return browser.post(path, {"csrfmiddlewaretoken": browser.cookies["dshviz_csrf"].value, **fields}, headers=headers)


def log_in(browser, token=TOKEN, **fields):
    browser.get("/login/")
    return submit(browser, "/login/", token=token, **fields)


def send_request(url, path, headers=None, form=None):
    connection = HTTPConnection(urlsplit(url).netloc, timeout=30)
    posted = {"Content-Type": "application/x-www-form-urlencoded"} if form is not None else {}
    connection.request("POST" if posted else "GET", path, urlencode(form or {}) or None, posted | (headers or {}))
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    assert response.headers["Content-Security-Policy"] == CONTENT_SECURITY_POLICY
    return response


@pytest.mark.parametrize("address", ["127.0.0.1", "127.8.8.8", "::1", "::ffff:127.0.0.1"])
def test_without_a_token_loopback_is_served(browser, address):
    assert "secret plans" in browser.get("/", REMOTE_ADDR=address).text


@pytest.mark.parametrize("address", [OTHER_ADDRESS, "2001:db8::1", f"::ffff:{OTHER_ADDRESS}", ""])
def test_without_a_token_nothing_is_served_to_another_machine(browser, address):
    for path in [*PRIVATE_PATHS, "/health", "/stats", "/login/", "/static/icon.svg"]:
        response = browser.get(path, REMOTE_ADDR=address, headers={"Authorization": "Bearer "})
        assert (response.status_code, "DSHVIZ_TOKEN" in response.json()["error"]) == (403, True), path


def test_without_a_token_there_is_no_login_and_no_pulling(browser):
    assert browser.get("/login/").url == "/"
    assert browser.get("/peer/v1/sessions").status_code == 403
    assert "Log out" not in browser.get("/sources/").text


@pytest.mark.parametrize("token", ["", TOKEN])
def test_a_foreign_host_name_is_refused_on_every_route_with_the_way_to_allow_it(browser, settings, token):
    settings.TOKEN = token
    for path in [*PRIVATE_PATHS, "/health", "/login/", "/static/icon.svg"]:
        response = browser.get(path, headers={"host": "other.example", **BEARER})
        assert (response.status_code, "DSHVIZ_ALLOWED_HOSTS" in response.json()["error"]) == (400, True), path


@pytest.mark.parametrize("address", ["127.0.0.1", OTHER_ADDRESS])
def test_the_token_is_needed_everywhere_and_from_everywhere(browser, with_token, address):
    for path in [*PRIVATE_PATHS, "/peer/v1/sessions"]:
        refused = browser.get(path, REMOTE_ADDR=address)
        assert (refused.status_code, 'name="token"' in refused.text, "secret" in refused.text) == (401, True, False)
        allowed = browser.get(path, REMOTE_ADDR=address, headers=BEARER)
        assert (allowed.status_code, "private" in allowed["Cache-Control"]) == (200, True), path


def test_programs_are_refused_in_json_before_any_404(app, with_token):
    for path in ("/api/sessions/none", "/sessions", "/nothing", "/static/nothing.css", "/health/../api/sessions"):
        assert app.json(path, 401) == {"error": "Unauthorized"}
    assert app.client.get("/")["WWW-Authenticate"] == "Bearer"


def test_what_holds_no_session_data_stays_open(app, with_token):
    assert [app.client.get(path).status_code for path in ("/login/", "/static/icon.svg")] == [200, 200]
    for path in ("/health", "/stats"):
        assert app.client.get(path).status_code == app.client.get(path, headers=BEARER).status_code != 401


@pytest.mark.parametrize("given", ["Bearer", "Bearer ", f"Bearer {TOKEN}x", f"Bearer {TOKEN[:-1]}", TOKEN, "Bearer é"])
def test_a_wrong_bearer_is_refused(app, with_token, given):
    assert app.client.get("/api/sessions", {"token": TOKEN}, headers={"Authorization": given}).status_code == 401


def test_a_token_may_have_any_unicode_characters(app, browser, settings):
    settings.TOKEN = "口令 pässword"
    header = {"Authorization": f"bearer {settings.TOKEN}".encode().decode("latin-1")}
    assert (app.client.get("/", headers=header).status_code, log_in(browser, settings.TOKEN).status_code) == (200, 302)


def test_logging_in_leads_to_the_page_asked_for(browser, with_token):
    [target] = re.findall(r'name="next" value="(.*?)"', browser.get("/s/s1/?e=3").text)
    response = log_in(browser, next=target)
    cookie = response.cookies["dshviz_login"]
    assert (response.url, cookie["httponly"], cookie["samesite"]) == ("/s/s1/?e=3", True, "Lax")
    assert TOKEN not in cookie.value
    assert {browser.get(path).status_code for path in PRIVATE_PATHS} == {200}


def test_logging_out_ends_the_login(browser, with_token):
    log_in(browser)
    assert "Log out" in browser.get("/sources/").text
    submit(browser, "/logout/")
    assert browser.get("/").status_code == 401


def test_a_copy_of_the_cookie_ends_with_the_login(browser, with_token):
    cookie = log_in(browser).cookies["dshviz_login"].value
    submit(browser, "/logout/")
    browser.cookies["dshviz_login"] = cookie
    response = browser.get("/")
    assert (response.status_code, "Your login has ended" in response.text) == (401, True)


def test_a_browser_may_not_keep_pages_that_needed_a_login(browser, with_token):
    log_in(browser)
    assert "no-store" in browser.get("/s/s1/")["Cache-Control"]


@pytest.fixture
def guess(app, with_token, monkeypatch):
    """Send a token and return the status. Wrong guesses count until the test ends."""
    monkeypatch.setattr(credentials, "SECONDS_BETWEEN_GUESSES", 600)

    def send(token, **environ):
        return app.client.get("/api/sessions", headers={"Authorization": f"Bearer {token}"}, **environ).status_code

    return send


def use_up_guesses(guess):
    for _ in range(credentials.FREE_GUESSES):
        assert guess("no") == 401


def test_after_a_few_wrong_guesses_a_right_one_looks_like_a_wrong_one(guess):
    use_up_guesses(guess)
    assert (guess("no"), guess(TOKEN)) == (429, 429)


def test_wrong_guesses_do_not_hold_up_another_address(guess):
    use_up_guesses(guess)
    assert guess(TOKEN, REMOTE_ADDR=OTHER_ADDRESS) == 200


def test_wrong_guesses_do_not_lock_out_a_long_token(guess, settings):
    settings.TOKEN = TOKEN * 2
    use_up_guesses(guess)
    assert (guess("no"), guess(settings.TOKEN)) == (429, 200)


def test_wrong_guesses_do_not_lock_out_the_owner_on_this_machine(guess):
    use_up_guesses(guess)
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
        accepted, _ = server.accept()
        with accepted:
            assert guess(TOKEN, **{SOCKET: accepted}) == 200


def test_a_client_may_guess_again_later(guess, monkeypatch):
    use_up_guesses(guess)
    later = time.monotonic() + credentials.SECONDS_BETWEEN_GUESSES
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert guess(TOKEN) == 200


def test_a_wrong_token_is_reported_and_not_shown_again(browser, with_token):
    response = log_in(browser, "my-other-password")
    assert (response.status_code, "not the token" in response.text, "my-other" in response.text) == (401, True, False)
    assert browser.get("/").status_code == 401


@pytest.mark.parametrize("target", ["https://other.example/", "//other.example", "/\\other.example", "javascript:1"])
def test_the_login_never_redirects_to_another_site(browser, with_token, target):
    assert log_in(browser, next=target).url == "/"


def test_a_login_survives_a_restart(browser, with_token, settings):
    log_in(browser)
    settings.SECRET_KEY = "as after a restart"
    assert browser.get("/").status_code == 200


def test_a_login_ends_when_the_token_changes(browser, with_token, settings):
    log_in(browser)
    settings.TOKEN = "another"
    assert browser.get("/").status_code == 401


def test_a_login_ends_after_a_month(browser, with_token, monkeypatch):
    log_in(browser)
    later = time.time() + login.MAX_LOGIN_SECONDS + 5
    monkeypatch.setattr(time, "time", lambda: later)
    assert browser.get("/").status_code == 401


@pytest.mark.parametrize("token", ["", TOKEN])
def test_forms_from_other_sites_are_refused(browser, settings, token):
    settings.TOKEN = token
    browser.get("/login/" if token else "/sources/")
    log_in(browser)
    for path in ("/sources/rescan", "/sources/machines/new/", "/sources/machines/1/pull", "/s/s1/mark", "/login/"):
        assert browser.post(path).status_code == 403
        refused = submit(browser, path, {"Origin": "http://localhost:3000"})
        assert (refused.status_code, "<style" in refused.text) == (403, False)
    assert submit(browser, "/sources/rescan", {"Origin": "http://localhost"}).status_code == 302


def test_only_the_right_bearer_skips_the_csrf_check(browser, with_token):
    log_in(browser)
    assert browser.post("/sources/rescan", headers=BEARER).status_code == 302
    assert browser.post("/sources/rescan", headers={"Authorization": "Bearer wrong"}).status_code == 403


@both_servers
def test_a_real_server_without_a_token(app, browser, command):
    with app.server(*command) as url:
        assert "secret plans" in send_request(url, "/").text
        assert [send_request(url, path).status for path in ("/static/icon.svg", "/nothing")] == [200, 404]
        for path in ("/", "/static/icon.svg"):
            assert {send_request(url, path, {name: "https"}).status for name in FORWARDING} == {403}
            assert send_request(url, path, {"Host": "logs.example"}).status == 400
        assert send_request(url, "/sources/rescan", form={}).status == 403


@both_servers
def test_a_real_server_with_a_token_behind_a_proxy(app, browser, command):
    env = {"DSHVIZ_TOKEN": TOKEN, "DSHVIZ_ALLOWED_HOSTS": "https://Logs.example/, second.example:8443"}
    proxy = {"Host": "logs.example", "X-Forwarded-For": OTHER_ADDRESS, "X-Forwarded-Proto": "https"}
    with app.server(*command, env=env) as url:
        assert [send_request(url, "/", headers).status for headers in ({}, proxy, BEARER, proxy | BEARER)] == [
            401,
            401,
            200,
            200,
        ]
        hosts = ("second.example:8443", "third.example")
        assert [send_request(url, "/", BEARER | {"Host": host}).status for host in hosts] == [200, 400]
        assert send_request(url, "/static/icon.svg", proxy).status == 200

        csrf = send_request(url, "/", proxy | BROWSER).headers["Set-Cookie"].split(";")[0]
        form = {"token": TOKEN, "csrfmiddlewaretoken": csrf.split("=")[1]}
        assert (
            send_request(url, "/login/", proxy | {"Cookie": csrf, "Origin": "https://third.example"}, form).status
            == 403
        )
        for headers in (proxy, {}):  # some proxies pass on neither the host nor the scheme
            answer = send_request(url, "/login/", headers | {"Cookie": csrf, "Origin": "https://logs.example"}, form)
            cookie = answer.headers["Set-Cookie"]
            assert "Secure" in cookie
            assert "secret plans" in send_request(url, "/", headers | {"Cookie": cookie.split(";")[0]}).text


@pytest.mark.parametrize("command", ["serve", "runserver"])
def test_no_server_starts_with_host_names_and_no_token(app, settings, command):
    settings.NAMED_HOSTS = ["logs.example"]
    with pytest.raises(CommandError, match="DSHVIZ_TOKEN must be set"):
        app.run(command)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", OTHER_ADDRESS, "logs.example"])
def test_serve_does_not_listen_beyond_loopback_without_a_token(host):
    with pytest.raises(CommandError, match="DSHVIZ_TOKEN"):
        serve.Command().check_access(host)
