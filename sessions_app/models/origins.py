"""The tables that say where logs come from."""

from django.db import models


class Folder(models.Model):
    """A folder or file that imports search for logs."""

    path = models.TextField(unique=True)
    source = models.TextField(help_text="The one agent to look for; blank for all.")
    machine = models.TextField()
    given = models.BooleanField(default=False, help_text="Named by the user, and not an agent's usual folder.")
    dropped = models.BooleanField(default=False)
    passed_over = models.IntegerField(default=0, help_text="Files that the last scan did not open, for their name.")

    def __str__(self) -> str:
        return self.path


class SourceFile(models.Model):
    """A file that an import has seen, and whether it was read, skipped or failed."""

    class State(models.TextChoices):
        READ = "read"
        SKIPPED = "skipped"
        FAILED = "failed"

    path = models.TextField(unique=True)
    folder = models.ForeignKey(Folder, models.CASCADE, related_name="files")
    source = models.TextField()
    stamp = models.TextField(help_text="The file is read again only when this changes.")
    state = models.TextField(choices=State, db_index=True)
    reason = models.TextField()

    def __str__(self) -> str:
        return self.path


class Forgotten(models.Model):
    """A session that the user has deleted. Imports skip it."""

    source = models.TextField()
    key = models.TextField()
    owner = models.TextField(default="", help_text="On a hub, the member whose session it was.")
    forgotten_at = models.BigIntegerField(default=0, help_text="It follows the same clock as a session's changed_at.")

    class Meta:
        verbose_name_plural = "forgotten sessions"
        constraints = [models.UniqueConstraint(fields=["key", "source", "owner"], name="forgotten_identity")]

    def __str__(self) -> str:
        return self.key


class Peer(models.Model):
    """Another machine's dshviz, to pull from. Its token is kept outside the database."""

    PATH_PREFIX = "peer:"  # the path of every pulled session starts with this

    name = models.TextField(unique=True)
    address = models.TextField()
    plain_http = models.BooleanField(default=False, help_text="The user allowed this address, though unencrypted.")
    pulled_at = models.BigIntegerField(null=True, help_text="When a pull last reached its end.")
    outcome = models.TextField(default="", help_text="The result of the last test or pull.")
    failed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    @property
    def path_prefix(self) -> str:
        """The start of the path of every session that was pulled from this machine."""
        return f"{self.PATH_PREFIX}{self.name}#"
