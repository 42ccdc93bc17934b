"""What holds for every format."""

import html
import json
import re
from contextlib import closing

import pytest
from django.core.management.base import CommandError
from django.db import connection

from sessions_app.db.store import snapshots
from sessions_app.demo.builder import DshLog
from sessions_app.exports import FORMATS
from sessions_app.models import Session
from tests.support.exports import exported


def download_from_menu(app, format):
    link = re.search(rf'href="([^"]*export\?format={format}[^"]*)" download', app.page("/s/s1/"))
    return app.client.get(html.unescape(link[1]))


@pytest.mark.parametrize("format", FORMATS)
def test_the_menu_and_the_command_give_the_same_file(app, cart_session, format):
    path = app.folder / f"out{FORMATS[format].suffix}"
    assert "Wrote" in app.run("export", "s", "-o", path).err
    texts = (download_from_menu(app, format).getvalue().decode(), path.read_bytes().decode(), exported(app, format))
    assert len({re.sub(r"Exported by dshviz on [^(]*", "", text) for text in texts}) == 1


@pytest.mark.parametrize("format", FORMATS)
def test_a_download_is_named_after_its_session(app, cart_session, format):
    response = download_from_menu(app, format)
    response.close()
    assert f"dsh-s1{FORMATS[format].suffix}" in response["Content-Disposition"]


def test_an_empty_session_exports_in_every_format(app):
    app.ingest(DshLog())
    assert "Untitled session" in exported(app)
    assert "Untitled session" in exported(app, "md")
    assert json.loads(exported(app, "json"))["tools"] == []
    assert json.loads(exported(app, "trace"))["otherData"]["id"] == "s1"


def test_the_api_refuses_an_unknown_format(app, cart_session):
    assert "format" in app.json("/api/sessions/s1/export", 400, format="pdf")["error"]


def test_the_api_names_an_unknown_session(app, cart_session):
    assert "nobody" in app.json("/api/sessions/nobody/export", 404)["error"]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["nobody"], "No session"), (["s"], "More than one"), (["s1", "-o", "no/dir/x"], "dir")]
)
def test_the_command_says_why_it_cannot_export(app, cart_session, arguments, cause):
    app.ingest(DshLog("s2"))
    with pytest.raises(CommandError, match=cause):
        app.run("export", *arguments)


def test_an_export_neither_blocks_an_import_nor_sees_it(app, cart_session):
    with snapshots.read_transaction(), closing(connection.copy()) as writer:
        assert Session.objects.get().name == ""
        writer.cursor().execute("UPDATE sessions_app_session SET name = 'later'")
        assert Session.objects.get().name == ""
    assert Session.objects.get().name == "later"
