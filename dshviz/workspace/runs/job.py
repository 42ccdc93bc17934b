"""What a run is to do."""

from collections.abc import Callable
from dataclasses import dataclass

from dshviz.workspace.codex.errors import CodexError, Problem
from dshviz.workspace.codex.threads import Checkpoint
from dshviz.workspace.models import CodexRun
from sessions_app.lib.json_values import parse_or_none
from sessions_app.transcript import Json

# Codex refuses a little more than this.
MAX_PROMPT_LENGTH = 1_000_000


@dataclass
class Job:
    title: str
    prompt: str
    checkpoint: Checkpoint | None = None  # without one, a new thread starts
    rebuilt_prompt: str = ""  # holds the history as text, for the case that Codex has lost the checkpoint
    is_rebuilt: bool = False  # `prompt` itself holds the history as text
    answer_fields: tuple[str, ...] = ()  # if there are any, the answer must be a JSON object with these texts
    # It stores those fields, and raises CodexError if they cannot be used.
    accept_fields: Callable[[CodexRun, dict[str, str]], None] | None = None

    @property
    def output_schema(self) -> Json | None:
        properties = {name: {"type": "string"} for name in self.answer_fields}
        schema = {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}
        return schema if properties else None

    def accept_answer(self, run: CodexRun) -> None:
        """Check and store an answer that has fields. Codex itself does not check it against the schema."""
        if not self.accept_fields:
            return
        fields = parse_or_none(run.last_message())
        if not isinstance(fields, dict) or not all(isinstance(fields.get(name), str) for name in self.answer_fields):
            raise CodexError(Problem.MALFORMED)
        self.accept_fields(run, fields)
