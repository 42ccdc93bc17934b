"""What Codex is told with a question. A node's context is its ancestors, and never its siblings."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from dshviz.workspace.codex.items import ItemKind
from dshviz.workspace.codex.threads import Checkpoint
from dshviz.workspace.discussions.tree import Tree
from dshviz.workspace.documents.versions import diff_between
from dshviz.workspace.models import Discussion, Document, Node, Reference, RunState
from dshviz.workspace.prompt_text import build_prompt, quoted, quoted_references, whole_document
from dshviz.workspace.runs.job import Job
from sessions_app.formatting.markup import first_line

# Longer changes are harder for a model to follow than the whole text.
MAX_CHANGES_LENGTH = 12_000
TITLE_LENGTH = 80
TASK = "This is a discussion. Change files only if the user's request asks for that."


class DocumentPart(StrEnum):
    """How much of the document is sent."""

    WHOLE = "whole"
    CHANGES = "changes"
    UNCHANGED = "unchanged"
    LEFT_OUT = "left_out"


@dataclass
class QuestionContext:
    """The page shows this before the user asks, and the same object then makes the prompt."""

    discussion: Discussion  # it may be unsaved
    document: Document
    parent: Node | None
    selection: str  # the passage of the document that the discussion is about
    quote: str = ""
    references: list[Reference] = field(default_factory=list)

    @cached_property
    def branch(self) -> list[Node]:
        return Tree(self.discussion).branch(self.parent) if self.parent else []

    @property
    def checkpoint(self) -> Checkpoint | None:
        run = self.parent.run if self.parent else None
        return Checkpoint(run.thread_id, run.turn_id) if run and run.has_checkpoint else None

    @property
    def is_rebuilt(self) -> bool:
        return bool(self.parent) and not self.checkpoint

    @cached_property
    def changes(self) -> str | None:
        """The document's changes since the parent's question, or None if Codex may no longer know that text."""
        run = self.parent.run if self.parent and self.checkpoint else None
        if not run or not run.sent_version or run.state != RunState.COMPLETED:
            return None
        if run.items.filter(kind=ItemKind.COMPACTION).exists():
            return None
        return diff_between(run.sent_version.text, self.document.text)

    @property
    def document_part(self) -> DocumentPart:
        if not self.discussion.includes_document:
            return DocumentPart.LEFT_OUT
        if self.changes is None or len(self.changes) > MAX_CHANGES_LENGTH:
            return DocumentPart.WHOLE
        return DocumentPart.CHANGES if self.changes else DocumentPart.UNCHANGED

    def prompt(self, question: str) -> str:
        if not self.checkpoint:
            return self._prompt_for_new_thread(question)
        parts = []
        if self.document_part == DocumentPart.WHOLE:
            parts.append(whole_document(self.document))
        elif self.document_part == DocumentPart.CHANGES:
            parts.append(quoted("Changes to the document since the last question", self.changes or "", "diff"))
        return build_prompt(question, parts + _parts_beside_question(self.quote, self.references))

    def job(self, question: str) -> Job:
        return Job(
            title=first_line(question, TITLE_LENGTH),
            prompt=self.prompt(question),
            checkpoint=self.checkpoint,
            rebuilt_prompt=self._prompt_for_new_thread(question) if self.checkpoint else "",
            is_rebuilt=self.is_rebuilt,
        )

    def _prompt_for_new_thread(self, question: str) -> str:
        parts = [whole_document(self.document)] if self.discussion.includes_document else []
        if self.selection:
            parts.append(quoted("The passage under discussion", self.selection))
        for number, node in enumerate(self.branch, 1):
            parts += _parts_beside_question(node.quote, list(node.references.all()))
            parts.append(quoted(f"Earlier question {number}", node.question))
            parts.append(quoted(f"Your answer to question {number} ({node.run.state})", node.run.answer))
        return build_prompt(question, parts + _parts_beside_question(self.quote, self.references), TASK)


def _parts_beside_question(quote: str, references: list[Reference]) -> list[str]:
    selected = [quoted("The part of the exchange before it that the next question is about", quote)] if quote else []
    return quoted_references(references) + selected
