"""The failed calls that are compared across sessions. The records in analysis/failures/ explain the fields."""

from django.db import models

from sessions_app.models.audit import INDEXED_LINK, AuditRow
from sessions_app.models.common import PLAIN_LINK
from sessions_app.models.derived import ToolCall


class Failure(AuditRow):
    """A failed call that is not ordinary work, with what made it work afterwards."""

    call = models.ForeignKey(ToolCall, **INDEXED_LINK)
    time = models.BigIntegerField(null=True)
    digest = models.BigIntegerField(help_text="Equal for all failures of one group.")
    cause = models.TextField()
    name = models.TextField()
    signature = models.TextField()
    message = models.TextField()
    counted = models.BooleanField(db_default=False, help_text="False for a copy, such as one that a fork inherited.")
    lost_ms = models.BigIntegerField(null=True)
    lost_tokens = models.BigIntegerField(null=True)
    fix_kind = models.TextField(db_default="", help_text="Blank if the log shows no fix.")
    fix_text = models.TextField(db_default="")
    fix_call = models.ForeignKey(ToolCall, null=True, **PLAIN_LINK)

    class Meta:
        # The groups are counted and added up from this index alone.
        indexes = [
            models.Index(
                fields=["digest", "session", "counted", "time", "lost_ms", "lost_tokens"], name="failure_group"
            )
        ]
