"""Infer approvals, which Codex does not log. A request shows in a call's arguments, and a refusal in its output."""

from dataclasses import dataclass, field

from sessions_app.agents.codex.outputs import CallResult
from sessions_app.recorder import Recorder
from sessions_app.transcript import Json, Outcome


@dataclass(slots=True)
class Approvals:
    """The requests for approval of one call. A script can ask for several commands."""

    key: str
    pending: list[str] = field(default_factory=list)  # the commands that have no answer yet
    refused: bool = False

    def ask(self, out: Recorder, command: str, arguments: Json) -> None:
        """Record a request to approve a command, unless it is already pending."""
        if command not in self.pending:
            self.pending.append(command)
            out.ask(f"{self.key}:{command}", self.key, reason=arguments.get("justification"), timed=False)

    def decide(self, out: Recorder, result: CallResult, only: str | None = None) -> None:
        """Answer the pending requests according to how the call ended. `only` limits that to one command.

        If the result shows a denial that nothing had asked for, a denied request is recorded too.
        """
        commands = [command for command in self.pending if only in (None, command)]
        if result.asked and not commands and not self.refused:  # Codex asked although the arguments did not
            out.ask(self.key, self.key, timed=False)
            out.decide(self.key, Outcome.DENIED)
        self.refused |= result.rejected
        for command in commands:
            self.pending.remove(command)
            out.decide(f"{self.key}:{command}", _outcome_of(result))


def _outcome_of(result: CallResult) -> Outcome:
    if result.rejected:
        return Outcome.DENIED
    return Outcome.CANCELLED if result.aborted else Outcome.ALLOWED
