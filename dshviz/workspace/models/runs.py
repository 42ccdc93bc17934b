"""The record of each piece of work that Codex was given."""

from django.db import models

from dshviz.workspace.codex.items import ItemKind
from dshviz.workspace.models.documents import Document, Folder
from sessions_app.models import now_ms


class DocumentVersion(models.Model):
    """A text that a document once had. Many runs share one, so it is stored once."""

    hash = models.CharField(primary_key=True, max_length=64)
    text = models.TextField()

    def __str__(self) -> str:
        return self.hash


class RunState(models.TextChoices):
    PREPARING = "preparing"
    RUNNING = "running"
    WAITING = "waiting"
    COMPLETED = "completed"
    FAILED = "failed"
    STOPPED = "stopped"
    UNKNOWN = "unknown"


ACTIVE_STATES = (RunState.PREPARING, RunState.RUNNING, RunState.WAITING)


class CodexRun(models.Model):
    """One turn of Codex: a question, a draft, a proposal or an execution."""

    folder = models.ForeignKey(Folder, models.PROTECT, related_name="+")
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")
    state = models.TextField(default=RunState.PREPARING, db_index=True)
    started_at = models.BigIntegerField(default=now_ms)
    ended_at = models.BigIntegerField(null=True)
    stop_requested = models.BooleanField(default=False)
    is_acknowledged = models.BooleanField(default=False)  # the user has seen that the result is unknown

    model = models.TextField()
    effort = models.TextField()
    permissions = models.TextField()
    thread_id = models.TextField(default="")
    turn_id = models.TextField(default="")
    has_checkpoint = models.BooleanField(default=False)  # Codex's own history holds this turn
    is_rebuilt = models.BooleanField(default=False)  # the history was sent as text
    # Codex was told this text. If it still knows it after the turn, the next question sends only the changes.
    sent_version = models.ForeignKey(DocumentVersion, models.PROTECT, null=True, related_name="+")
    # Changes after this text count as the run's. It moves on when the user saves during the run.
    baseline = models.ForeignKey(DocumentVersion, models.PROTECT, null=True, related_name="+")

    answer = models.TextField(default="")
    problem = models.TextField(default="")
    problem_detail = models.TextField(default="")

    def __str__(self) -> str:
        return f"run {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE_STATES

    @property
    def needs_acknowledging(self) -> bool:
        return self.state == RunState.UNKNOWN and not self.is_acknowledged

    @property
    def blocks_other_runs(self) -> bool:
        return self.is_active or self.needs_acknowledging

    def last_message(self) -> str:
        """Return the text of Codex's last message, or as much of it as has arrived."""
        return self.items.filter(kind=ItemKind.MESSAGE).values_list("text", flat=True).last() or ""


class RunItem(models.Model):
    """A message, command, edit, plan or request of a run. codex/items.py explains the fields."""

    run = models.ForeignKey(CodexRun, models.CASCADE, related_name="items")
    key = models.TextField()
    number = models.IntegerField()  # grows with each change in the run, so that a page can ask for what is new
    kind = models.TextField()
    title = models.TextField()
    text = models.TextField()
    status = models.TextField()
    detail = models.JSONField()
    reply = models.JSONField(null=True)  # the user's reply to a request, until Codex has it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="one_item_for_a_key")]
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind} {self.title}"


class Draft(models.Model):
    """A new document that Codex writes from a description. It reaches the disk only when the user accepts it."""

    run = models.OneToOneField(CodexRun, models.CASCADE, related_name="draft")
    description = models.TextField()
    path = models.TextField(default="")  # within the run's folder
    text = models.TextField(default="")
    document = models.ForeignKey(Document, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.description
