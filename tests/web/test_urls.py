"""The named routes, and the links to them."""

import re
from pathlib import Path

import pytest
from django.urls import reverse

from sessions_app.demo.builder import DshLog
from sessions_app.formatting.links import session_url
from sessions_app.models import Session
from sessions_app.web.urls import urlpatterns

ROOT = Path(__file__).parents[2]
WRITTEN_URL = re.compile(r"""(?:href=|action=|hx-get=|hx-post=|with_query\(|fetch\(|assign\()["'`]/""")


def test_every_route_has_its_own_name():
    names = [route.name for route in urlpatterns]
    assert None not in names and len(set(names)) == len(names)


def test_session_urls_agree_with_the_named_routes():
    session = Session(key="会话 1")
    assert session_url(session) == reverse("session", args=[session.key])
    assert session_url(session, "story") == reverse("session-view", args=[session.key, "story"])


@pytest.mark.parametrize("view", ["", "story"])
def test_an_id_with_a_slash_opens_its_session(app, view):
    app.ingest(DshLog().exchange("Feed the heron"))
    Session.objects.update(key="team/night?1")
    assert "Feed the heron" in app.page(session_url(Session.objects.get(), view))


def test_templates_and_scripts_write_out_no_url():
    files = [*ROOT.glob("templates/**/*.html"), *ROOT.glob("static/js/*.js")]
    assert [file.name for file in files if WRITTEN_URL.search(file.read_text(encoding="utf-8"))] == []
