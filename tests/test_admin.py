import re

import pytest
from django.apps import apps

from sessions_app.demo.sessions import demo_logs
from sessions_app.models import Session, now_ms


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
    for path, model in models_by_path.items():
        assert app.client.post(f"{path}add/").status_code == 403
        if row := model.objects.first():
            assert app.client.post(f"{path}{row.pk}/change/").status_code == 403
            assert app.client.post(f"{path}{row.pk}/delete/").status_code == 403
    assert Session.objects.count() == 6


def test_a_session_links_to_its_calls(app, models_by_path):
    link = re.search(r'href="([^"]+toolcall/\?[^"]+)"', app.page("/admin/sessions_app/session/", q="Release"))[1]
    assert "git push" in app.client.get(link.replace("&amp;", "&")).text
