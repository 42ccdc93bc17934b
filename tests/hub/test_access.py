import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError

from dshviz.hub import guesses
from dshviz.hub.models import Token
from sessions_app.demo.builder import DshLog
from sessions_app.models import Price, Session, UserRule, now_ms
from tests.hub.routes import all_paths

PRICE = {"model": "m", "input": 1, "output": 2}


def log_in(client, name, password, **headers):
    return client.post("/login/", {"username": name, "password": password}, headers=headers)


def test_no_route_but_the_login_form_answers_a_stranger(hub, owner):
    hub.receive(owner, DshLog().exchange("Private words"))
    paths = {*all_paths("s1"), "/no-such-page", "/login/../api/sessions"} - {"/login/"}
    assert {"/health", "/stats", "/api/docs", "/admin/auth/user/", "/s/s1/log", "/workspace/"} <= paths
    for stranger in (hub.client(), hub.client(accept="text/html"), hub.client(authorization="Bearer wrong")):
        for path in paths:
            for method in ("GET", "POST", "DELETE"):
                response = stranger.generic(method, path)
                assert (response.status_code, "Private" in response.text) == (401, False), (method, path)


def test_a_hub_without_members_serves_nothing(hub):
    hub.app.page("/api/sessions", 401)


def test_a_login_leads_to_the_page_that_was_asked_for_but_never_to_another_site(hub, owner):
    browser = hub.client(accept="text/html")
    assert 'name="next" value="/usage/?measure=cost"' in browser.get("/usage/?measure=cost").text
    for asked, reached in [("/usage/", "/usage/"), ("//elsewhere.test/", "/")]:
        response = browser.post("/login/", {"username": owner.name, "password": owner.password, "next": asked})
        assert response["Location"] == reached


def test_logging_out_ends_every_copy_of_the_cookie(hub, owner):
    browsing = hub.in_browser(owner)
    copy = hub.client(cookie=f"dshviz_member={browsing.client.cookies['dshviz_member'].value}")
    assert copy.get("/api/sessions").status_code == 200
    browsing.client.post("/logout/")
    assert copy.get("/api/sessions").status_code == 401


def test_a_deactivated_member_loses_logins_and_tokens(hub, owner):
    browsing = hub.in_browser(owner)
    User.objects.filter(username=owner.name).update(is_active=False)
    owner.page("/api/sessions", 401)
    browsing.page("/api/sessions", 401)
    assert log_in(hub.client(), owner.name, owner.password).status_code == 401


def test_wrong_passwords_are_slowed_without_locking_the_member_out_elsewhere(hub, owner, monkeypatch):
    now = now_ms()
    monkeypatch.setattr(guesses, "now_ms", lambda: now)
    statuses = [log_in(hub.client(), owner.name, "wrong").status_code for _ in range(20)]
    assert statuses == [401] * 5 + [429] * 15
    assert log_in(hub.client(), owner.name, owner.password)["Retry-After"] == "10"
    assert log_in(hub.client(), owner.name, owner.password, x_forwarded_for="192.0.2.7").status_code == 302
    now += 10_000
    assert log_in(hub.client(), owner.name, owner.password).status_code == 302


def test_guesses_from_many_addresses_count_for_the_name(hub, owner, monkeypatch):
    monkeypatch.setattr(guesses, "now_ms", lambda: 1000)
    responses = [log_in(hub.client(), owner.name, "wrong", x_forwarded_for=f"192.0.2.{n}") for n in range(11)]
    assert [response.status_code for response in responses] == [401] * 10 + [429]


def test_right_passwords_are_never_slowed(hub, owner):
    assert {log_in(hub.client(), owner.name, owner.password).status_code for _ in range(12)} == {302}


@pytest.mark.parametrize("name", ["", "a\0b", "x" * 100_000, "<b>"], ids=["empty", "nul", "long", "markup"])
def test_an_odd_name_is_just_wrong(hub, name):
    response = log_in(hub.client(), name, "x")
    assert (response.status_code, "<b>" in response.text) == (401, False)


def test_a_browser_needs_the_csrf_token_and_a_program_does_not(hub, owner):
    hub.receive(owner, DshLog().exchange("Hello"))
    browser = hub.client(csrf=True)
    assert log_in(browser, owner.name, owner.password).status_code == 403
    browser.cookies = hub.in_browser(owner).client.cookies
    for path in ("/s/s1/mark", "/s/s1/withdraw", "/account/tokens", "/logout/"):
        assert browser.post(path, {"name": "x"}).status_code == 403, path
    assert browser.delete("/api/sessions/s1").status_code == 403
    program = hub.client(csrf=True, authorization=f"Bearer {owner.token}")
    assert program.delete("/api/sessions/s1").status_code == 200


def test_a_login_over_tls_gets_a_secure_cookie(hub, owner):
    assert not log_in(hub.client(), owner.name, owner.password).cookies["dshviz_member"]["secure"]
    response = log_in(hub.client(), owner.name, owner.password, origin="https://localhost")
    assert response.cookies["dshviz_member"]["secure"]


def test_a_token_cannot_make_tokens_or_manage_members(hub, admin):
    assert admin.client.post("/account/tokens", {"name": "more"}).status_code == 403
    admin.page("/admin/hub/token/add/", 403)
    assert Token.objects.count() == 1


def test_only_an_admin_changes_rules_and_prices_or_opens_the_admin(hub, admin, owner):
    member = hub.in_browser(owner)
    rule = {"rule": "repeated", "action": "disable"}
    assert member.client.post("/settings/rules", rule).status_code == 403
    assert member.client.post("/settings/prices/", PRICE).status_code == 403
    member.page("/admin/", 403)
    assert "<form" not in member.page("/settings/", rule="repeated").partition("Prices</h2>")[2]
    assert (UserRule.objects.count(), Price.objects.count()) == (0, 0)

    assert admin.client.post("/settings/rules", rule).status_code == 302
    assert admin.client.post("/settings/prices/", PRICE).status_code == 302
    assert "Disabled" in member.page("/settings/")
    assert Price.objects.count() == 1


def test_the_workspace_folders_and_pulling_are_off_even_for_an_admin(hub, admin):
    browsing = hub.in_browser(admin)
    off = [path for path in all_paths("s1") if path.startswith(("/workspace/", "/sources/", "/api/so", "/api/sync"))]
    assert len(off) > 30
    assert {browsing.client.generic(method, path).status_code for path in off for method in ("GET", "POST")} <= {
        403,
        404,
    }
    home = browsing.page("/")
    assert "dshviz push http://localhost/" in home
    assert "/workspace/" not in home
    assert "/sources/" not in home
    for command in ("pull", "discuss", "push NOWHERE --all"):
        with pytest.raises(CommandError, match="A team hub"):
            hub.app.run(*command.split())


def test_verify_does_not_import_this_machines_logs(hub, owner):
    hub.receive(owner, DshLog().exchange("Hello"))
    DshLog("local").exchange("Private").save(hub.app.home)
    assert hub.app.run("verify", "s1").code == 0
    assert [session.key for session in Session.objects.all()] == ["s1"]
