"""Discussions, each a tree of questions and answers."""

from django.db import models

from dshviz.workspace.models.documents import Anchor, Document
from dshviz.workspace.models.references import Reference
from dshviz.workspace.models.runs import CodexRun


class Discussion(models.Model):
    """The questions about one passage. Without an anchor they are about the whole document, or independent."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="discussions")
    anchor = models.OneToOneField(Anchor, models.SET_NULL, null=True, related_name="discussion")
    is_independent = models.BooleanField(default=False)
    includes_document = models.BooleanField(default=True)
    origin = models.ForeignKey("Node", models.SET_NULL, null=True, related_name="independent_discussions")

    def __str__(self) -> str:
        return f"discussion {self.pk}"


class Label(models.TextChoices):
    QUESTION = "question"
    IDEA = "idea"
    ASSUMPTION = "assumption"
    EVIDENCE = "evidence"
    RISK = "risk"
    DECISION = "decision"
    TASK = "task"


class Node(models.Model):
    """One question, and the run that answers it. Its text never changes, so its descendants' context cannot."""

    discussion = models.ForeignKey(Discussion, models.CASCADE, related_name="nodes")
    # A subtree is deleted in one statement, because Django's cascade would recurse once for each level.
    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="children")
    question = models.TextField()
    quote = models.TextField(default="")  # what the user selected in the parent's question or answer
    label = models.TextField(default="")
    references = models.ManyToManyField(Reference, related_name="nodes")
    run = models.OneToOneField(CodexRun, models.CASCADE, related_name="node")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.question
