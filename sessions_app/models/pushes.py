"""What a hub knows about its members' pushes. It is in the database, so that any process can answer any request."""

from django.db import models

from sessions_app.models.session import Session


class PushedVersion(models.Model):
    """The version of a member's log that the hub has imported, linked and audited. It is not asked for again."""

    owner = models.TextField()
    path = models.TextField(help_text="The machine that sent the log, and its number there.")
    source = models.TextField()
    key = models.TextField(help_text="Its key on that machine.")
    changed_at = models.BigIntegerField(help_text="When that machine last wrote to it.")
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "path"], name="pushed_version_place")]

    def __str__(self) -> str:
        return self.path


class UploadPiece(models.Model):
    """A piece of a session that is too large for one request. It is kept until the rest has arrived."""

    owner = models.TextField()
    digest = models.TextField(help_text="The hash of its uncompressed bytes.")
    received_at = models.BigIntegerField(db_index=True)
    size = models.BigIntegerField(help_text="Its number of uncompressed bytes.")
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "digest"], name="upload_piece_identity")]

    def __str__(self) -> str:
        return self.digest
