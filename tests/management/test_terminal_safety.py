"""Text from logs cannot change how a terminal shows other text."""

import json

import pytest

from sessions_app.demo.builder import DshLog

PROMPT = "heron \u202eevil\u2066 \x9b31m"


@pytest.mark.parametrize("command", ["list", "show s1", "search heron", "list --json", "search heron --json"])
def test_direction_overrides_and_c1_controls_are_not_printed(app, command):
    app.ingest(DshLog().exchange(PROMPT))
    output = app.run(*command.split()).out
    assert "heron" in output and not set(output) & set("\u202e\u2066\x9b")


def test_json_keeps_its_value(app):
    app.ingest(DshLog().exchange("go", answer=PROMPT))
    assert json.loads(app.run("list", "--json").out)["items"][0]["final_text"] == PROMPT
