"""What came of discussions: proposals, changes to documents, and executions. They outlive their discussion."""

from django.db import models

from dshviz.workspace.models.discussions import Node
from dshviz.workspace.models.documents import Document
from dshviz.workspace.models.references import Reference
from dshviz.workspace.models.runs import CodexRun, DocumentVersion
from sessions_app.models import now_ms


class Outcome(models.Model):
    document = models.ForeignKey(Document, models.CASCADE, related_name="+")
    title = models.TextField()
    node = models.ForeignKey(Node, models.SET_NULL, null=True, related_name="+")
    references = models.ManyToManyField(Reference)  # the source answer is the first
    created_at = models.BigIntegerField(default=now_ms)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title


class Proposal(Outcome):
    """New text for a range of one version of the document. An empty range is a place to insert it."""

    run = models.OneToOneField(CodexRun, models.CASCADE, null=True, related_name="proposal")
    reverses = models.ForeignKey("DocumentChange", models.SET_NULL, null=True, related_name="+")
    instruction = models.TextField(default="")
    base = models.ForeignKey(DocumentVersion, models.PROTECT, related_name="+")
    start = models.IntegerField()
    end = models.IntegerField()
    replacement = models.TextField(null=True)  # null until Codex has given a usable one

    @property
    def new_text(self) -> str:
        return self.base.text[: self.start] + (self.replacement or "") + self.base.text[self.end :]


class ChangeState(models.TextChoices):
    APPLYING = "applying"
    APPLIED = "applied"
    NOT_APPLIED = "not_applied"
    UNDOING = "undoing"
    UNDONE = "undone"
    CONFLICT = "conflict"


class DocumentChange(Outcome):
    """A proposal that was applied, or what a run changed in the document."""

    proposal = models.ForeignKey(Proposal, models.SET_NULL, null=True, related_name="changes")
    run = models.ForeignKey(CodexRun, models.SET_NULL, null=True, related_name="changes")
    before = models.ForeignKey(DocumentVersion, models.PROTECT, related_name="+")
    after = models.ForeignKey(DocumentVersion, models.PROTECT, related_name="+")
    state = models.TextField(db_index=True)


class Execution(Outcome):
    """Work that the user had Codex carry out, with its limits and the conditions for accepting it."""

    run = models.OneToOneField(CodexRun, models.CASCADE, related_name="execution")
    goal = models.TextField()
    limits = models.TextField()
    acceptance = models.TextField()
