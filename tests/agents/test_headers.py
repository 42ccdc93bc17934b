"""A file that starts with the header of Gemini CLI, Pi, OpenClaw or Hermes belongs to that agent."""

import pytest

from sessions_app.agents import SOURCES
from sessions_app.agents.base import Probe
from sessions_app.agents.choice import choose_source
from tests.agents.claude_logs import ClaudeLog
from tests.agents.gemini_logs import Chat
from tests.agents.pi_logs import PiLog


@pytest.mark.parametrize(
    ("agent", "first_lines"),
    [
        ("gemini", Chat().lines),
        ("pi", PiLog().entries),
        ("openclaw", PiLog().add("leaf").entries),
        ("hermes", [{"role": "session_meta"}]),
    ],
)
def test_a_header_wins_over_later_lines_that_fit_claude_code(app, agent, first_lines):
    path = app.write("mixed.jsonl", [*first_lines, *ClaudeLog().exchange("go").records])
    choice = choose_source([source() for source in SOURCES.values()], Probe(path), named=True)
    assert choice.source.name == agent
