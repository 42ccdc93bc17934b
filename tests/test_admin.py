import re

import pytest
from django.apps import apps
from django.utils.html import strip_tags

from sessions_app.demo.builder import DshLog, bash, plan
from sessions_app.demo.sessions import demo_logs
from sessions_app.models import Session, SourceFile, now_ms


@pytest.fixture
def models_by_path(app):
    app.ingest(*demo_logs(now_ms()))
    models = apps.get_app_config("sessions_app").get_models()
    return {f"/admin/sessions_app/{model._meta.model_name}/": model for model in models}


def test_every_model_can_be_listed_searched_and_opened(app, models_by_path):
    assert "Tool calls" in app.page("/admin/")
    for path, model in models_by_path.items():
        app.page(path, q="a")
        if row := model.objects.first():
            app.page(path)
            app.page(f"{path}{row.pk}/change/")


def test_nothing_can_be_added_changed_or_deleted(app, models_by_path):
    session_count = Session.objects.count()
    for path, model in models_by_path.items():
        assert app.client.post(f"{path}add/").status_code == 403
        if row := model.objects.first():
            assert app.client.post(f"{path}{row.pk}/change/").status_code == 403
            assert app.client.post(f"{path}{row.pk}/delete/").status_code == 403
    assert Session.objects.count() == session_count


ADMIN = "/admin/sessions_app/"


def column(page, name):
    """Return the text of each cell in one column of an admin list."""
    return [strip_tags(cell) for cell in re.findall(rf'class="field-{name}[ "][^>]*>(.*?)</t[dh]>', page)]


@pytest.fixture
def family(app):
    """A session with two turns, a fork of it with a third, and a session whose log stops during a call."""
    parent = DshLog("parent-id").exchange("Plan", plan(("Ship", "pending")))
    parent.exchange("Ship", bash("ls"), bash("deploy", approval="allowed-once"))
    killed = DshLog("killed-id").turn("Wait").step(bash("sleep 9", None))
    app.ingest(parent, parent.fork("fork-id").exchange("Again", bash("date")), killed)


@pytest.mark.parametrize(("label", "count"), [("steps", 5), ("calls", 3), ("approvals", 1), ("todos", 1), ("usage", 5)])
def test_a_session_links_to_its_own_rows(app, family, label, count):
    page = app.page(f"{ADMIN}session/{Session.objects.get(key='parent-id').pk}/change/")
    rows = app.client.get(re.search(rf'href="([^"]+)">{label}<', page)[1]).text
    assert column(rows, "_session_link") == ["Plan"] * count


def test_every_link_of_a_session_opens(app, family):
    page = app.page(f"{ADMIN}session/{Session.objects.get(key='parent-id').pk}/change/")
    links = re.findall(r'href="([^"]+\?session=[^"]+)"', page)
    assert {app.client.get(link).status_code for link in links} == {200}


@pytest.mark.parametrize("parameter", ["q", "session"])
@pytest.mark.parametrize("key", ["killed-id", "killed", "illed-id"])
def test_rows_are_found_by_their_sessions_id(app, family, parameter, key):
    assert column(app.page(f"{ADMIN}toolcall/", **{parameter: key}), "subject") == ["sleep 9"]


def test_an_unknown_session_has_no_rows(app, family):
    assert column(app.page(f"{ADMIN}step/", session="nobody"), "event_number") == []


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("step", ["1.1", "1.2", "2.1", "2.2", "2.3"]),
        ("usage", ["1.1", "1.2", "2.1", "2.2", "2.3"]),
        ("approval", ["2.2"]),
        ("todosnapshot", ["1.1"]),
    ],
)
def test_rows_show_their_turn_and_step(app, family, table, expected):
    page = app.page(f"{ADMIN}{table}/", session="parent-id")
    places = zip(column(page, "turn_number"), column(page, "step_number"), strict=True)
    assert [".".join(place) for place in places] == expected


def test_a_forks_copied_rows_are_marked(app, family):
    assert column(app.page(f"{ADMIN}turn/", session="fork-id"), "inherited") == ["inherited", "inherited", "-"]


def test_a_forks_copied_rows_can_be_left_out(app, family):
    assert column(app.page(f"{ADMIN}turn/", session="fork-id", inherited="no"), "turn_number") == ["3"]


def test_a_silent_session_has_the_status_that_the_site_shows(app, family):
    assert column(app.page(f"{ADMIN}session/", status="interrupted"), "status_shown") == ["interrupted"]
    assert column(app.page(f"{ADMIN}turn/", session="killed-id"), "status_shown") == ["interrupted"]


def test_no_page_shows_a_time_in_milliseconds(app, models_by_path):
    for path, model in models_by_path.items():
        if model is not SourceFile and (row := model.objects.first()):  # a file's stamp is not a time
            pages = app.page(path) + app.page(f"{path}{row.pk}/change/")
            assert re.findall(r">1[6-9]\d{11}<", pages) == [], path


def test_a_row_offers_no_history_and_its_address_leads_to_the_row(app, family):
    address = f"{ADMIN}session/{Session.objects.first().pk}/"
    response = app.client.get(f"{address}history/", follow=True)
    assert (response.status_code, "/history/" in response.text) == (200, False)


def test_a_page_past_the_end_shows_the_last_one(app):
    app.ingest(DshLog().exchange("Count", *(bash(f"echo {number}") for number in range(51))))
    assert column(app.page(f"{ADMIN}toolcall/", session="s1", p=99), "subject") == ["echo 50"]
