"""One Source for each agent. Nothing outside this package knows an agent's event names, tools or formats."""

import os

from sessions_app.agents.base import Source
from sessions_app.agents.claude.source import Claude
from sessions_app.agents.codex.source import Codex
from sessions_app.agents.copilot.source import Copilot
from sessions_app.agents.dsh.source import Dsh
from sessions_app.agents.gemini.source import Gemini
from sessions_app.agents.hermes.source import Hermes
from sessions_app.agents.kimi.source import Kimi
from sessions_app.agents.openclaw.source import OpenClaw
from sessions_app.agents.opencode.source import OpenCode
from sessions_app.agents.pi.source import Pi
from sessions_app.agents.qwen.source import Qwen

SOURCES: dict[str, type[Source]] = {
    source.name: source for source in (Dsh, Codex, Claude, Gemini, Pi, OpenClaw, Hermes, OpenCode, Copilot, Qwen, Kimi)
}


def usual_folders() -> dict[str, str]:
    """Return the agent's name for each folder in which an agent keeps logs, whether or not the folder exists."""
    return {os.path.realpath(path): name for name, source in SOURCES.items() for path in source().folders()}
