"""DSHVIZ_DATABASE_URL is checked before anything connects, and no message shows its password."""

import socket

import pytest

from dshviz import database_url
from dshviz.database_url import DatabaseUrlError, postgres_settings


def test_the_parts_of_an_address_are_decoded():
    found = postgres_settings("postgres://ann:p%2Fa@ss@[::1]:6543/%E5%9B%A2%E9%98%9F?sslmode=require")
    parts = [found[name] for name in ("USER", "PASSWORD", "HOST", "PORT", "NAME")]
    assert (parts, found["OPTIONS"]["sslmode"]) == (["ann", "p/a@ss", "::1", "6543", "团队"], "require")


def test_an_address_can_name_a_socket():
    assert postgres_settings("postgresql:///team?host=/run/postgresql")["HOST"] == "/run/postgresql"


@pytest.mark.parametrize(
    "url",
    [
        "mysql://ann:hunter2@localhost/team",
        "host=localhost password=hunter2",
        "postgresql://ann:hunter2@localhost",
        "postgresql://ann:hunter2@localhost:port/team",
        "postgresql://ann:hunter2/x@localhost/team",
        "postgresql://ann:12/hunter2@localhost/team",
        "postgresql://ann:12?hunter2@localhost/team",
        "postgresql://ann:12#hunter2@localhost/team",
        "postgresql://ann:[hunter2@localhost/team",
    ],
)
def test_a_bad_address_is_refused_without_its_password(url):
    with pytest.raises(DatabaseUrlError, match="must look like") as refused:
        postgres_settings(url)
    assert "hunter2" not in str(refused.value)


def test_a_missing_driver_is_named(monkeypatch):
    monkeypatch.setattr(database_url, "find_spec", lambda name: None)
    with pytest.raises(DatabaseUrlError, match=r"Install dshviz\[postgres\]"):
        postgres_settings("postgresql://localhost/team")


def test_a_command_explains_a_database_that_is_down(app):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"postgresql://ann:hunter2@127.0.0.1:{unused.getsockname()[1]}/team"
        _, errors = app.spawn("list", env={"DSHVIZ_DATABASE_URL": url}).communicate()
    (line,) = errors.splitlines()
    assert "Check that PostgreSQL is running" in line
    assert "hunter2" not in line
