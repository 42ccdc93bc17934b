import re

from django.contrib.auth.models import User

from dshviz.hub.models import Token

NEW_PASSWORD = "tram-violet-ledger"


def shown_token(response):
    return re.search(r'id="new-token">(\w+)<', response.text)[1]


def status_with(hub, token):
    return hub.client(authorization=f"Bearer {token}").get("/api/sessions").status_code


def test_a_member_makes_and_revokes_their_own_tokens(hub, owner, teammate):
    browsing = hub.in_browser(owner)
    token = shown_token(browsing.client.post("/account/tokens", {"name": "<laptop>"}))
    assert status_with(hub, token) == 200
    page = browsing.page("/account/")
    assert ("&lt;laptop&gt;" in page, token in page) == (True, False)

    revoke = f"/account/tokens/{Token.objects.get(name='<laptop>').pk}/revoke"
    hub.in_browser(teammate).client.post(revoke)
    assert status_with(hub, token) == 200
    browsing.client.post(revoke)
    assert (status_with(hub, token), status_with(hub, owner.token)) == (401, 200)


def test_a_token_needs_a_short_name(hub, owner):
    browser = hub.in_browser(owner).client
    assert {browser.post("/account/tokens", {"name": name}).status_code for name in ("", "x" * 101, "\0")} == {400}


def test_a_new_password_needs_the_old_one_and_ends_other_logins(hub, owner):
    here, elsewhere = hub.in_browser(owner), hub.in_browser(owner)

    def change(old, new):
        return here.client.post("/account/password", {"old_password": old, "new_password1": new, "new_password2": new})

    assert change("wrong", NEW_PASSWORD).status_code == 400
    assert "too common" in change(owner.password, "password").text
    assert change(owner.password, NEW_PASSWORD).status_code == 302
    here.page("/account/")
    elsewhere.page("/account/", 401)


def test_an_admin_adds_a_member_and_makes_and_revokes_their_token(hub, admin):
    browser = hub.in_browser(admin).client
    browser.post("/admin/auth/user/add/", {"username": "member9", "password1": NEW_PASSWORD, "password2": NEW_PASSWORD})
    member = User.objects.get(username="member9", is_staff=False)
    assert hub.client().post("/login/", {"username": "member9", "password": NEW_PASSWORD}).status_code == 302

    token = shown_token(browser.post("/admin/hub/token/add/", {"member": member.pk, "name": "ci"}))
    assert status_with(hub, token) == 200
    browser.post(f"/admin/hub/token/{member.tokens.get().pk}/delete/", {"post": "yes"})
    assert status_with(hub, token) == 401


def test_a_name_is_never_changed_or_freed_and_an_admin_always_remains(hub, admin, owner):
    browser = hub.in_browser(admin).client
    for user in User.objects.all():
        assert browser.post(f"/admin/auth/user/{user.pk}/change/", {"username": "other"}).status_code == 302
        assert browser.post(f"/admin/auth/user/{user.pk}/delete/", {"post": "yes"}).status_code == 403
    assert hub.app.run("team", "list").out == "admin1: an admin\nmember1: a member, deactivated\n"
