"""Approvals have no lines of their own. A request shows in a call's arguments, and a refusal in its output."""

from dataclasses import dataclass, field

from sessions_app.agents.codex.outputs import Ending
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json, Outcome


@dataclass(slots=True)
class Approvals:
    """Those of one call. A script can ask for several commands."""

    key: str
    pending: list[str] = field(default_factory=list)
    refused: bool = False

    def ask(self, out: Recorder, command: str, arguments: Json) -> None:
        if command not in self.pending:
            self.pending.append(command)
            out.ask(f"{self.key}:{command}", self.key, reason=arguments.get("justification"), timed=False)

    def decide(self, out: Recorder, ending: Ending, only: str | None = None) -> None:
        """Every pending request, or `only` that for one command."""
        commands = [command for command in self.pending if only in (None, command)]
        if ending.asked and not commands and not self.refused:  # Codex asked of its own accord
            out.ask(self.key, self.key, timed=False)
            out.decide(self.key, Outcome.DENIED)
        self.refused |= ending.rejected
        outcome = Outcome.DENIED if ending.rejected else Outcome.CANCELLED if ending.aborted else Outcome.ALLOWED
        for command in commands:
            self.pending.remove(command)
            out.decide(f"{self.key}:{command}", outcome)
