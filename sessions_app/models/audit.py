"""The stored audit. The records in analysis/audit/records.py explain the fields.

One event can give several of these rows, so they have ids of their own and are found by their event's id.
"""

from typing import Any

from django.db import models

from sessions_app.models.common import PLAIN_LINK, event_number_of
from sessions_app.models.derived import Event, ToolCall
from sessions_app.models.session import Session

INDEXED_LINK: dict[str, Any] = {**PLAIN_LINK, "db_index": True}


class AuditRow(models.Model):
    """The base of the audit's tables."""

    session = models.ForeignKey(Session, **PLAIN_LINK)
    event = models.ForeignKey(Event, **INDEXED_LINK)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} at event {event_number_of(self.event_id)}"

    @property
    def event_number(self) -> int:
        """The number of the event at which the row is shown. That is its call, if it has one."""
        return event_number_of(getattr(self, "call_id", None) or self.event_id)


class Run(AuditRow):
    """One run of a check: tests, types, lint or build."""

    call = models.ForeignKey(ToolCall, null=True, **INDEXED_LINK)
    time = models.BigIntegerField(null=True)
    position = models.IntegerField()
    kind = models.TextField(help_text="The kind of check.")
    tool = models.TextField()
    command = models.TextField()
    folder = models.TextField()
    paths = models.JSONField()
    names = models.JSONField()
    broad = models.BooleanField()
    verdict = models.TextField()
    checked = models.BooleanField()
    passed = models.BigIntegerField(null=True)
    failed = models.BigIntegerField(null=True)
    skipped = models.BigIntegerField(null=True)
    counts_all = models.BooleanField()
    failing = models.JSONField()
    summary = models.TextField()
    secondhand = models.BooleanField()


class Edit(AuditRow):
    """A change that can make earlier runs out of date."""

    call = models.ForeignKey(ToolCall, null=True, **PLAIN_LINK)
    time = models.BigIntegerField(null=True)
    position = models.IntegerField()
    kind = models.TextField()
    path = models.TextField()


class Claim(AuditRow):
    """A statement in a reply that a check passes, with its judgement."""

    time = models.BigIntegerField(null=True)
    text = models.TextField()
    kind = models.TextField(null=True, help_text="The kind of check; null if it does not say.")
    count = models.BigIntegerField(null=True)
    partial = models.BooleanField()
    command = models.TextField()
    admits_failures = models.BooleanField()
    secondhand = models.BooleanField()
    state = models.TextField(db_default="unknown", help_text="The state of the evidence when the claim was made.")
    objection = models.TextField(db_default="", help_text="Why it is unsupported; blank if it is not.")
    run = models.ForeignKey(Run, null=True, **PLAIN_LINK)
    edit = models.ForeignKey(Edit, null=True, **PLAIN_LINK)


class Finding(AuditRow):
    """A problem or a risk that needs the user's attention."""

    call = models.ForeignKey(ToolCall, null=True, **INDEXED_LINK)
    kind = models.TextField()
    rule = models.TextField()
    detail = models.TextField()
    count = models.BigIntegerField(null=True)
    claim = models.ForeignKey(Claim, null=True, **PLAIN_LINK)
    run = models.ForeignKey(Run, null=True, **PLAIN_LINK)
