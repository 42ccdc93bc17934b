"""The hash of the deriving code, and the checkpoints that depend on it."""

import shutil

import pytest

from sessions_app.db.derivation import PACKAGE_DIR, derivation_version, hash_deriving_code
from sessions_app.demo.builder import DshLog
from sessions_app.ingest.worker import saved_state
from sessions_app.models import KeptLog


@pytest.mark.parametrize(
    ("module", "changes"),
    [
        ("agents/dsh/reader.py", True),
        ("recorder/tools.py", True),
        ("analysis/audit/runs.py", True),
        ("ingest/audit/judge.py", True),
        ("transcript.py", True),
        ("web/urls.py", False),
    ],
)
def test_the_version_changes_only_with_code_that_derives(tmp_path, module, changes):
    package = shutil.copytree(PACKAGE_DIR, tmp_path / "package", ignore=shutil.ignore_patterns("__pycache__"))
    (package / module).write_bytes((package / module).read_bytes() + b"CHANGED = True\n")
    assert (hash_deriving_code(package) != derivation_version()) == changes


@pytest.fixture
def state(app):
    app.ingest(DshLog().exchange("go"))
    return bytes(KeptLog.objects.get().state)


def test_a_checkpoint_of_this_installation_is_used(state):
    assert saved_state.load_state(state, derivation_version()).position > 0


@pytest.mark.parametrize(("name", "value"), [("PACKAGE_DIR", "elsewhere"), ("derivation_version", lambda: "other")])
def test_a_checkpoint_of_another_installation_or_other_code_is_ignored(state, monkeypatch, name, value):
    monkeypatch.setattr(saved_state, name, value)
    assert saved_state.load_state(state, derivation_version()) is None
