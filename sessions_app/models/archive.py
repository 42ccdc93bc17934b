"""The archive: raw lines and side files. Everything else can be derived from them again."""

from django.db import models

from sessions_app.models.session import Session


class KeptLog(models.Model):
    """How much of a session's log is stored, and where reading continues.

    `Checkpoint` in db/batches.py explains the fields.
    """

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="log")
    version = models.TextField(
        db_index=True, help_text="The version of the code that derived it. Blank while unfinished."
    )
    generation = models.BigIntegerField()
    stamp = models.TextField()
    facts = models.JSONField()
    revision = models.IntegerField()
    size = models.BigIntegerField()
    lines = models.BigIntegerField()
    torn = models.BooleanField()
    file_offset = models.BigIntegerField()
    text_offset = models.BigIntegerField(help_text="The size of the uncompressed text before the file offset.")
    digest = models.TextField(help_text="The hash of the file up to the file offset.")
    volume = models.JSONField(help_text="Lines and bytes by event type.")
    state = models.BinaryField()

    def __str__(self) -> str:
        return str(self.session)


class Block(models.Model):
    """Compressed raw lines of a log. An earlier revision has only the lines that a rewrite dropped."""

    session = models.ForeignKey(Session, models.CASCADE, db_index=False, related_name="blocks")
    revision = models.IntegerField()
    first_line = models.BigIntegerField()
    lines = models.IntegerField()
    start = models.BigIntegerField()
    first_seq = models.BigIntegerField(null=True)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "revision", "first_line"], name="block_place")]

    def __str__(self) -> str:
        return f"lines from {self.first_line}"


class SideFile(models.Model):
    """An attachment, or a long output that the agent saved in a separate file."""

    session = models.ForeignKey(Session, models.CASCADE, db_index=False, related_name="side_files")
    name = models.TextField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "name"], name="side_file_name")]

    def __str__(self) -> str:
        return self.name
