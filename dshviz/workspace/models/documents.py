"""Opened folders, the Markdown files in them, and places in their text."""

from pathlib import Path

from django.db import models

from sessions_app.models import now_ms


class Folder(models.Model):
    """A folder that the user opened. Closing it keeps the row, so that its discussions are there when it reopens."""

    path = models.TextField(unique=True)  # absolute and resolved
    opened_at = models.BigIntegerField(default=now_ms)
    is_open = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.path

    @property
    def name(self) -> str:
        return Path(self.path).name or self.path


class Document(models.Model):
    """A Markdown file, with the text that was last seen in it."""

    path = models.TextField(unique=True)  # absolute and resolved
    folder = models.ForeignKey(Folder, models.PROTECT, related_name="documents")
    text = models.TextField()  # with LF line ends and no byte order mark
    hash = models.CharField(max_length=64)
    opened_at = models.BigIntegerField(default=now_ms)

    def __str__(self) -> str:
        return self.path

    @property
    def name(self) -> str:
        """The path within the folder, with forward slashes on every system."""
        return Path(self.path).relative_to(self.folder.path).as_posix()


class Anchor(models.Model):
    """A range of a document's text, in code points. A lost anchor keeps its last quote, so that it can come back."""

    document = models.ForeignKey(Document, models.CASCADE, related_name="anchors")
    start = models.IntegerField()
    end = models.IntegerField()
    quote = models.TextField()
    before = models.TextField()
    after = models.TextField()
    is_lost = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.quote
