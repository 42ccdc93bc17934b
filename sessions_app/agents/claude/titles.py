"""Choose the session's title: the user's own, or else the latest that Claude Code generated."""

from sessions_app.agents.claude.order import SeenMessages
from sessions_app.lib.json_values import as_text
from sessions_app.recorder import Recorder, put_bounded
from sessions_app.transcript import Json


class Titles:
    """Handles the records that name the session."""

    def __init__(self, out: Recorder, seen: SeenMessages) -> None:
        self.out = out
        self.seen = seen
        self.has_custom_title = False
        self.summaries: dict[str, str] = {}  # by the uuid of their message, which has not come yet

    def on_custom_title(self, record: Json) -> None:
        """Use the user's own title. Unless it is blank, generated titles no longer replace it."""
        self.has_custom_title = bool(as_text(record.get("customTitle")).strip())
        self.out.title(record.get("customTitle"))

    def set_generated(self, title: object) -> None:
        """Use a title that Claude Code generated, unless the user has chosen one."""
        if not self.has_custom_title:
            self.out.title(title)

    def on_summary(self, record: Json) -> None:
        """Use a summary as the title once its message is found in this log.

        Older releases also write others' summaries.
        """
        leaf = as_text(record.get("leafUuid"))
        title = as_text(record.get("summary"))
        if self.seen.has(leaf):
            self.set_generated(title)
        elif leaf:
            put_bounded(self.summaries, leaf, title)

    def on_message(self, uuid: str) -> None:
        """Use the summary that was waiting for this message, if there is one."""
        if uuid in self.summaries:
            self.set_generated(self.summaries.pop(uuid))
