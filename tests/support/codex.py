"""Real Codex, set up to talk only to the mock model."""

import os
import shutil

import pytest

from tests.support.mock_model import write_config


def find_codex():
    """Return the path of the `codex` program, or skip the test if there is none."""
    program = shutil.which("codex")
    if not program:
        assert not os.environ.get("CI"), "Codex is not installed"
        pytest.skip("Codex is not on the PATH. Install it with `npm install -g @openai/codex`.")
    return program


def codex_environment(home, model):
    """Point the Codex home inside this scratch home at the mock, and return the variables that Codex needs."""
    find_codex()
    write_config(home / ".codex", model.url)
    return {"CODEX_HOME": str(home / ".codex")}
