import re

import pytest

from sessions_app.demo.builder import Call, DshLog, bash, edit, plan
from sessions_app.exports import FORMATS
from sessions_app.models import Session
from tests.support.exports import exported
from tests.support.fake_secrets import KEY, RANDOM


@pytest.fixture
def secret_in_every_field(app):
    log = DshLog(cwd=f"/tmp/{KEY}").title(f"About {KEY}").turn(f"use {KEY}").retry(f"bad key {KEY}", 100)
    log.step(Call(KEY, {KEY: [KEY], "password": "swordfish"}, f"line\n{KEY}"), think=f"Wait, {KEY}")
    log.step(bash(f"echo {KEY}", f"error: {KEY}", 1, approval="allowed-once", reason=KEY), plan((KEY, "pending")))
    log.step(edit(f"{KEY}.txt", "a", KEY), say=KEY).end("error", error={"message": KEY}).compact(KEY)
    app.ingest(log, log.subagent("child", f"With {KEY}").exchange(KEY))
    Session.objects.filter(key="s1").update(name=f"Named {KEY}")


@pytest.mark.parametrize("format", FORMATS)
def test_no_field_gives_a_secret_away(app, secret_in_every_field, format):
    response = app.client.get("/api/sessions/s1/export", {"format": format})
    assert not re.search(f"{RANDOM[:6]}|swordfish", response.getvalue().decode())
    assert response["X-Masked-Secrets"] == "2"


@pytest.mark.parametrize("format", FORMATS)
def test_masking_can_be_switched_off(app, secret_in_every_field, format):
    assert KEY in exported(app, format, "--no-redact")
    assert KEY in app.page("/api/sessions/s1/export", format=format, redact="false")


@pytest.mark.parametrize("format", FORMATS)
def test_masking_does_not_change_the_store(app, secret_in_every_field, format):
    app.page("/api/sessions/s1/export", format=format)
    assert KEY in app.session()["title"]


def test_a_secret_is_masked_even_where_a_text_is_cut_through_it(app):
    log = DshLog()
    for cut in (160, 80, 200, 500, 1000, 1500, 3000, 4000, 16_000):
        secret = f"{RANDOM}{cut}"
        text = f"{('so ' * cut)[: cut - 20]} db://a:{secret}@host {'on ' * 3000}"
        log.turn(text).step(bash(text, text, 1, approval="allowed-once", reason=text), think=text, say=text).end()
    app.ingest(log)
    assert app.session()["title"].endswith(RANDOM[:12])
    for format in FORMATS:
        assert RANDOM[:4] not in exported(app, format), format
    assert "9 secrets were masked." in exported(app)


def test_the_report_says_when_it_is_not_masked(app, cart_session):
    assert "Secrets are not masked" in exported(app, "html", "--no-redact")
