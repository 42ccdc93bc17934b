"""The audit's stored rows hold pieces of commands and replies, so exports must mask them too."""

import pytest

from sessions_app.demo.builder import DshLog, bash, edit
from tests.support.fake_secrets import RANDOM

PASSWORD = f"x7&{RANDOM[:14]}"


@pytest.fixture
def audited(app):
    """A failed run, a risk, a claim and a subagent's run, each with the password in it."""
    parent = DshLog().turn("Fix it").step(bash(f"pytest --password '{PASSWORD}'", f"FAILED t.py::a - {PASSWORD}", 1))
    parent.step(bash(f"mysql -p'{PASSWORD}' -e 'DROP DATABASE shop'")).step(edit("cart.py", "a", "b"))
    child = parent.subagent("kid", "Lint").exchange("Lint", bash(f"ruff check . --token=k{RANDOM[14:30]}"))
    parent.now = child.now
    app.ingest(parent.step(say=f"All tests pass with DB_PASSWORD={PASSWORD} set.").end(), child)
    summary = app.page("/s/s1/")
    assert RANDOM[:14] in summary and RANDOM[14:30] in summary


@pytest.mark.parametrize("form", ["html", "md", "json", "trace"])
def test_runs_claims_and_findings_are_masked(app, audited, form):
    export = app.page("/api/sessions/s1/export", format=form)
    assert RANDOM[:10] not in export and RANDOM[14:24] not in export
