from django.db import models

from dshviz.workspace.models.documents import Document
from dshviz.workspace.models.runs import DocumentVersion


class ReferenceKind(models.TextChoices):
    DOCUMENT = "document"
    QUESTION = "question"
    ANSWER = "answer"
    EVENT = "event"


class Reference(models.Model):
    """A snapshot of some text that goes to Codex with a request. Once it is sent it never changes."""

    # Until it is sent, it waits for the next request about this document.
    unsent_in = models.ForeignKey(Document, models.CASCADE, null=True, related_name="unsent_references")
    kind = models.TextField()
    title = models.TextField()
    text = models.TextField()

    document = models.ForeignKey(Document, models.SET_NULL, null=True, related_name="+")
    version = models.ForeignKey(DocumentVersion, models.PROTECT, null=True, related_name="+")
    node = models.ForeignKey("Node", models.SET_NULL, null=True, related_name="+")
    start = models.IntegerField(default=0)
    end = models.IntegerField(default=0)
    # The session is in the other database, so it is named and not linked.
    session_source = models.TextField(default="")
    session_key = models.TextField(default="")
    event_name = models.TextField(default="")

    # The user has seen the source with this hash, and chose to keep the snapshot.
    accepted_source_hash = models.TextField(default="")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title
