import pytest

TOKEN = {"Authorization": "Bearer a-long-enough-token"}


@pytest.fixture(autouse=True)
def with_token(settings):
    settings.TOKEN = "a-long-enough-token"
    settings.ALLOWED_HOSTS = ["localhost", "logs.example.org"]


@pytest.mark.parametrize(
    "origin",
    [{"REMOTE_ADDR": "192.0.2.7"}, {"HTTP_X_FORWARDED_FOR": "192.0.2.7"}, {"HTTP_HOST": "logs.example.org"}],
)
def test_the_token_opens_the_logs_to_others_but_not_the_workspace(app, origin):
    assert app.client.get("/api/sessions", headers=TOKEN, **origin).status_code == 200
    assert app.client.get("/workspace/", headers=TOKEN, **origin).status_code == 403
    assert app.client.post("/workspace/open/", {"path": app.home}, headers=TOKEN, **origin).status_code == 403


def test_the_owner_keeps_the_workspace_when_a_token_is_set(app):
    assert app.client.get("/workspace/", headers=TOKEN).status_code == 200
