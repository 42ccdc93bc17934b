"""One Source for each agent. Nothing outside this package knows an agent's event names, tools or formats."""

from sessions_app.sources.base import Source
from sessions_app.sources.dsh.source import Dsh

SOURCES: dict[str, type[Source]] = {
    source.name: source
    for source in (
        Dsh,
    )
}  # fmt: skip
