"""One Source for each agent. Nothing outside this package knows an agent's event names, tools or formats."""

from sessions_app.sources.base import Source
from sessions_app.sources.claude.source import Claude
from sessions_app.sources.codex.source import Codex
from sessions_app.sources.dsh.source import Dsh
from sessions_app.sources.gemini.source import Gemini
from sessions_app.sources.hermes.source import Hermes
from sessions_app.sources.openclaw.source import OpenClaw
from sessions_app.sources.pi.source import Pi

SOURCES: dict[str, type[Source]] = {
    source.name: source for source in (Dsh, Codex, Claude, Gemini, Pi, OpenClaw, Hermes)
}
