"""The tables that are derived from the raw lines. The records in transcript.py explain the fields."""

from typing import Self, TypeVar

from django.db import models

from sessions_app.models.common import EVENT_BITS, PLAIN_LINK, WithTimeSplit, WithTokens, event_number_of
from sessions_app.models.session import Session
from sessions_app.transcript import FAILED_STATUSES, CallStatus


class Derived(models.Model):
    """The base of the tables whose id holds a session and an event number."""

    TIME_FIELDS = ("started_at", "ended_at")  # the fields with a row's start and end time

    id = models.IntegerField(primary_key=True)
    session = models.ForeignKey(Session, **PLAIN_LINK)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.event_number}"

    @property
    def event_number(self) -> int:
        return event_number_of(self.pk)

    @classmethod
    def own(cls, session: Session) -> "models.QuerySet[Self]":
        """Return a session's own rows in order, without those that a fork copied from its parent."""
        return cls._default_manager.filter(pk__range=session.own_ids).order_by("pk")


DerivedRow = TypeVar("DerivedRow", bound=Derived)


class Event(Derived):
    TIME_FIELDS = ("time", "time")

    kind = models.TextField(db_index=True)
    group = models.TextField()
    type = models.TextField()
    line = models.BigIntegerField()
    seq = models.BigIntegerField(null=True)
    time = models.BigIntegerField(null=True)
    turn = models.ForeignKey("Turn", null=True, **PLAIN_LINK)
    step = models.ForeignKey("Step", null=True, **PLAIN_LINK)
    call = models.ForeignKey("ToolCall", null=True, **PLAIN_LINK)
    label = models.TextField()
    detail = models.JSONField(null=True)
    body = models.BinaryField(help_text="The text, compressed if it is long.")

    class Meta:
        # An index on `session` itself would make SQLite choose it for queries that the kind or the id serves better.
        indexes = [models.Index(models.F("id").bitrightshift(EVENT_BITS), "line", name="event_line")]


class Turn(Derived, WithTokens, WithTimeSplit):
    last = models.ForeignKey("Event", **PLAIN_LINK)
    number = models.IntegerField()
    started_at = models.BigIntegerField(null=True)
    ended_at = models.BigIntegerField(null=True)
    status = models.TextField()
    prompt = models.TextField()
    error = models.TextField()
    steps = models.IntegerField()
    tool_calls = models.IntegerField(null=True)
    failed_tool_calls = models.IntegerField(null=True)
    context = models.BigIntegerField(null=True, help_text="The largest prompt of its steps.")
    waits = models.JSONField(null=True, help_text="Its estimated waits for the user.")


class Step(Derived):
    turn = models.ForeignKey("Turn", **PLAIN_LINK)
    number = models.IntegerField()
    model = models.TextField()
    context_window = models.BigIntegerField(null=True)
    started_at = models.BigIntegerField(null=True)
    ended_at = models.BigIntegerField(null=True)
    first_token_at = models.BigIntegerField(null=True)
    text_at = models.BigIntegerField(null=True)
    arguments_at = models.BigIntegerField(null=True)
    replied_at = models.BigIntegerField(null=True)


class ToolCall(Derived):
    # A poll that brings its command's exit code has failed too, but the command's own call stands for that failure.
    OWN_FAILURE = models.Q(status__in=FAILED_STATUSES) & ~(
        models.Q(is_poll=True, status=CallStatus.NONZERO) & ~models.Q(subject="")
    )

    turn = models.ForeignKey("Turn", null=True, **PLAIN_LINK)
    step = models.ForeignKey("Step", null=True, **PLAIN_LINK)
    parent = models.ForeignKey("self", null=True, **PLAIN_LINK)
    key = models.TextField()
    name = models.TextField()
    kind = models.TextField()
    subject = models.TextField()
    started_at = models.BigIntegerField(null=True)
    ended_at = models.BigIntegerField(null=True)
    wait_ms = models.BigIntegerField()
    wait_estimated = models.BooleanField(default=False)
    status = models.TextField()
    exit_code = models.BigIntegerField(null=True)
    result = models.ForeignKey("Event", null=True, **PLAIN_LINK)
    preview = models.TextField()
    output_size = models.BigIntegerField()
    child_key = models.TextField()
    is_poll = models.BooleanField(default=False, help_text="It asks how a running command is doing.")
    writes_files = models.BooleanField(default=False)
    may_hide_check = models.BooleanField(default=False, help_text="It could have run a check without showing it.")

    @property
    def failed(self) -> bool | None:
        """Whether the call failed, or None if it has no result."""
        return None if self.status == CallStatus.NO_RESULT else self.status in FAILED_STATUSES

    @property
    def duration_ms(self) -> int | None:
        """How long it ran, without the wait for the user."""
        if self.started_at is None or self.ended_at is None or self.status == CallStatus.REJECTED:
            return None
        return max(self.ended_at - self.started_at - self.wait_ms, 0)


class FileChange(Derived):
    TIME_FIELDS = ("call__started_at", "call__ended_at")

    call = models.ForeignKey("ToolCall", **PLAIN_LINK)
    path = models.TextField(db_index=True)
    added = models.IntegerField()
    removed = models.IntegerField()
    operation = models.TextField(default="edit")
    old_path = models.TextField(default="")
    time = models.BigIntegerField(null=True)
    reversed_key = models.TextField(default="", db_index=True)
    line_hashes = models.TextField(null=True)


class Approval(Derived):
    TIME_FIELDS = ("asked_at", "decided_at")

    call = models.ForeignKey("ToolCall", null=True, **PLAIN_LINK)
    tool = models.TextField()
    reason = models.TextField()
    asked_at = models.BigIntegerField(null=True)
    decided_at = models.BigIntegerField(null=True)
    outcome = models.TextField()

    @property
    def wait_ms(self) -> int | None:
        """How long the user took to answer, or None if that is not known."""
        return None if self.asked_at is None or self.decided_at is None else max(self.decided_at - self.asked_at, 0)


class TodoSnapshot(Derived):
    items = models.JSONField()


class MessageKey(Derived):
    """A hash of a message, by which copies of it are found in other sessions."""

    digest = models.BigIntegerField(db_index=True)
    time = models.BigIntegerField(null=True)
    secondhand = models.BooleanField()
