import pytest
from django.core.management import CommandError

from dshviz.hub.models import Token


def test_the_first_member_is_an_admin_and_can_use_both_token_and_password(hub):
    first = hub.add("member1")
    hub.add("成员2")
    hub.add("member3", "--admin")
    assert hub.app.run("team", "list").out == "member1: an admin\nmember3: an admin\n成员2: a member\n"
    assert first.ids() == hub.in_browser(first).ids() == []
    assert first.token[-20:] not in str(list(Token.objects.values()))


@pytest.mark.parametrize(
    ("name", "error"), [("MEMBER1", "already"), ("two words", "1 to 150"), ("", "1 to 150"), ("x" * 151, "1 to 150")]
)
def test_a_bad_name_is_refused(hub, name, error):
    hub.add("member1")
    with pytest.raises(CommandError, match=error):
        hub.add(name)


def test_a_new_password_ends_logins_and_keeps_tokens(hub):
    member = hub.add("member1")
    browsing = hub.in_browser(member)
    member.password = hub.app.run("team", "password", "member1").out.split()[-1]
    browsing.page("/api/sessions", 401)
    assert member.ids() == hub.in_browser(member).ids() == []


def test_only_a_hub_has_members(app):
    with pytest.raises(CommandError, match="Only a team hub"):
        app.run("team", "add", "member1")
