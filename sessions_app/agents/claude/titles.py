"""The session's title: the person's own, or else the latest that Claude Code made."""

from sessions_app.agents.claude.order import SeenMessages
from sessions_app.lib.json_values import as_text
from sessions_app.recorder import Recorder, hold
from sessions_app.transcript import Json


class Titles:
    def __init__(self, out: Recorder, seen: SeenMessages) -> None:
        self.out, self.seen = out, seen
        self.renamed = False
        self.summaries: dict[str, str] = {}  # by the message that they are for, which has not come yet

    def custom(self, record: Json) -> None:
        self.renamed = bool(as_text(record.get("customTitle")).strip())
        self.out.title(record.get("customTitle"))

    def generated(self, title: object) -> None:
        if not self.renamed:
            self.out.title(title)

    def summary(self, record: Json) -> None:
        """Older releases also write the summaries of other sessions, so the message must be one of this log's."""
        leaf, title = as_text(record.get("leafUuid")), as_text(record.get("summary"))
        if self.seen.has(leaf):
            self.generated(title)
        elif leaf:
            hold(self.summaries, leaf, title)

    def reached(self, uuid: str) -> None:
        if uuid in self.summaries:
            self.generated(self.summaries.pop(uuid))
