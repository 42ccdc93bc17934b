"""The store. Times are Unix milliseconds.

A derived row's id is its session's id in the high 32 bits and its event's number in the low ones. A session's
rows therefore lie together and in order, and keep their ids through a reindex.
"""

from typing import Any, Self

from django.db import models

from sessions_app.transcript import FAILURES, CallStatus

EVENT_BITS = 32
# The ids already say where related rows lie, so an index or a constraint would only slow the import.
LINK: dict[str, Any] = {"on_delete": models.DO_NOTHING, "db_index": False, "db_constraint": False, "related_name": "+"}


def number_of(row_id: int) -> int:
    return row_id & ((1 << EVENT_BITS) - 1)


class WithTokens(models.Model):
    """Input excludes cache, and output includes reasoning."""

    input = models.BigIntegerField(null=True)
    cache_read = models.BigIntegerField(null=True)
    cache_write = models.BigIntegerField(null=True)
    output = models.BigIntegerField(null=True)
    reasoning = models.BigIntegerField(null=True)

    class Meta:
        abstract = True

    @property
    def prompt_size(self) -> int:
        return (self.input or 0) + (self.cache_read or 0) + (self.cache_write or 0)

    @property
    def tokens(self) -> int | None:
        return None if self.input is None and self.output is None else self.prompt_size + (self.output or 0)


class WithTimeSplit(models.Model):
    active_ms = models.BigIntegerField(null=True)
    model_ms = models.BigIntegerField(null=True)
    tools_ms = models.BigIntegerField(null=True)
    approval_ms = models.BigIntegerField(null=True)
    retry_ms = models.BigIntegerField(null=True)

    class Meta:
        abstract = True

    @property
    def other_ms(self) -> int | None:
        parts = (self.model_ms, self.tools_ms, self.approval_ms, self.retry_ms)
        return None if self.active_ms is None else self.active_ms - sum(part or 0 for part in parts)


# Where logs come from


class Folder(models.Model):
    """A folder or file that imports look at."""

    path = models.TextField(unique=True)
    source = models.TextField(help_text="The one agent to look for; blank for all.")
    machine = models.TextField()
    given = models.BooleanField(default=False, help_text="Named by the user, and not an agent's usual folder.")
    dropped = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.path


class SourceFile(models.Model):
    class State(models.TextChoices):
        READ = "read"
        SKIPPED = "skipped"
        FAILED = "failed"

    path = models.TextField(unique=True)
    folder = models.ForeignKey(Folder, models.CASCADE, related_name="files")
    source = models.TextField()
    stamp = models.TextField(help_text="The file is left alone while this holds.")
    state = models.TextField(choices=State, db_index=True)
    reason = models.TextField()

    def __str__(self) -> str:
        return self.path


class Forgotten(models.Model):
    """A session that imports leave out."""

    source = models.TextField()
    key = models.TextField()

    class Meta:
        verbose_name_plural = "forgotten sessions"
        constraints = [models.UniqueConstraint(fields=["key", "source"], name="forgotten_identity")]

    def __str__(self) -> str:
        return self.key


class Session(WithTokens, WithTimeSplit):
    source = models.TextField()
    key = models.TextField(help_text="The agent's own id.")
    machine = models.TextField(default="")
    path = models.TextField(default="", db_index=True)
    file_size = models.BigIntegerField(default=0)
    missing = models.BooleanField(default=False, help_text="The log is no longer at its path.")
    changed_at = models.BigIntegerField(default=0, db_index=True, help_text="When the store last wrote to it.")

    starred = models.BooleanField(default=False)
    name = models.TextField(default="", help_text="Given by the user, in place of the title.")

    title = models.TextField(default="")
    first_prompt = models.TextField(default="")
    cwd = models.TextField(default="")
    project = models.TextField(default="", db_index=True, help_text="The directory, spelled one way.")
    model = models.TextField(default="")
    status = models.TextField(default="", db_index=True)
    started_at = models.BigIntegerField(default=0, db_index=True)
    updated_at = models.BigIntegerField(default=0, db_index=True)
    parent_key = models.TextField(default="", db_index=True)
    relation = models.TextField(default="")
    spawn_key = models.TextField(default="")
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    spawned_by = models.ForeignKey("ToolCall", null=True, **LINK)
    uncompared = models.BooleanField(default=False, db_index=True, help_text="Has messages that others may share.")
    own_from = models.IntegerField(default=1, help_text="Earlier events are copies of the parent's.")
    event_count = models.IntegerField(default=0)
    answer_number = models.IntegerField(null=True)
    undone = models.JSONField(default=list)
    notices = models.JSONField(default=list)
    damaged = models.BooleanField(default=False, db_index=True)

    turns = models.IntegerField(default=0)
    steps = models.IntegerField(default=0)
    tool_calls = models.IntegerField(default=0)
    failed_tool_calls = models.IntegerField(default=0)
    approvals = models.IntegerField(default=0)
    todo_snapshots = models.IntegerField(default=0)
    compactions = models.IntegerField(default=0)
    problems = models.IntegerField(default=0, help_text="Failed calls, errors, retries and notices.")
    verification = models.TextField(default="none", help_text="What the last test or check run proves.")
    changed_files = models.IntegerField(default=0)
    idle_ms = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "source"], name="session_identity")]

    def __str__(self) -> str:
        return self.name or self.title or self.key

    def row_id(self, number: int) -> int:
        return (self.pk << EVENT_BITS) + number

    @property
    def all_ids(self) -> tuple[int, int]:
        return self.row_id(1), self.row_id(self.event_count)

    @property
    def own_ids(self) -> tuple[int, int]:
        return self.row_id(self.own_from), self.row_id(self.event_count)


# What is kept


class KeptLog(models.Model):
    """How much of a session's log the archive holds, and where reading resumes."""

    session = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="log")
    version = models.TextField(db_index=True, help_text="Of the code that derived it; blank while unfinished.")
    generation = models.BigIntegerField()
    stamp = models.TextField()
    facts = models.JSONField()
    revision = models.IntegerField()
    size = models.BigIntegerField()
    lines = models.BigIntegerField()
    torn = models.BooleanField()
    file_offset = models.BigIntegerField()
    text_offset = models.BigIntegerField(help_text="How much text the file gives up to the file offset.")
    digest = models.TextField(help_text="Of the file up to the file offset.")
    volume = models.JSONField(help_text="Lines and bytes by event type.")
    state = models.BinaryField()

    def __str__(self) -> str:
        return str(self.session)


class Block(models.Model):
    """Raw lines, compressed. Earlier revisions hold the lines that a rewrite dropped."""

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
    """An attachment, or output that the agent spilled out of its log."""

    session = models.ForeignKey(Session, models.CASCADE, db_index=False, related_name="side_files")
    name = models.TextField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "name"], name="side_file_name")]

    def __str__(self) -> str:
        return self.name


# What is derived. The records in transcript.py explain the fields.


class Derived(models.Model):
    id = models.IntegerField(primary_key=True)
    session = models.ForeignKey("Session", **LINK)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.event_number}"

    @property
    def event_number(self) -> int:
        return number_of(self.pk)

    @classmethod
    def own(cls, session: Session) -> "models.QuerySet[Self]":
        """The rows that count for a session, in order."""
        return cls._default_manager.filter(pk__range=session.own_ids).order_by("pk")


class Event(Derived):
    kind = models.TextField(db_index=True)
    group = models.TextField()
    type = models.TextField()
    line = models.BigIntegerField()
    seq = models.BigIntegerField(null=True)
    time = models.BigIntegerField(null=True)
    turn = models.ForeignKey("Turn", null=True, **LINK)
    step = models.ForeignKey("Step", null=True, **LINK)
    call = models.ForeignKey("ToolCall", null=True, **LINK)
    label = models.TextField()
    detail = models.JSONField(null=True)
    body = models.BinaryField(help_text="The text, compressed where that pays.")


class Turn(Derived, WithTokens, WithTimeSplit):
    last = models.ForeignKey("Event", **LINK)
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


class Step(Derived):
    turn = models.ForeignKey("Turn", **LINK)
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
    turn = models.ForeignKey("Turn", null=True, **LINK)
    step = models.ForeignKey("Step", null=True, **LINK)
    parent = models.ForeignKey("self", null=True, **LINK)
    key = models.TextField()
    name = models.TextField()
    kind = models.TextField()
    subject = models.TextField()
    started_at = models.BigIntegerField(null=True)
    ended_at = models.BigIntegerField(null=True)
    wait_ms = models.BigIntegerField()
    status = models.TextField()
    exit_code = models.BigIntegerField(null=True)
    result = models.ForeignKey("Event", null=True, **LINK)
    preview = models.TextField()
    output_size = models.BigIntegerField()
    child_key = models.TextField()
    checks = models.TextField(help_text="The kinds of test or check that it ran.")
    verdict = models.TextField(help_text="Of those checks.")
    writes = models.TextField(help_text="Whether it changed files, before its checks or last.")

    @property
    def failed(self) -> bool | None:
        return None if self.status == CallStatus.NO_RESULT else self.status in FAILURES

    @property
    def duration_ms(self) -> int | None:
        """How long it ran, without the wait for approval."""
        if self.started_at is None or self.ended_at is None or self.status == CallStatus.REJECTED:
            return None
        return max(self.ended_at - self.started_at - self.wait_ms, 0)


class FileChange(Derived):
    call = models.ForeignKey("ToolCall", **LINK)
    path = models.TextField(db_index=True)
    added = models.IntegerField()
    removed = models.IntegerField()


class Approval(Derived):
    call = models.ForeignKey("ToolCall", null=True, **LINK)
    tool = models.TextField()
    reason = models.TextField()
    asked_at = models.BigIntegerField(null=True)
    decided_at = models.BigIntegerField(null=True)
    outcome = models.TextField()

    @property
    def wait_ms(self) -> int | None:
        return None if self.asked_at is None or self.decided_at is None else max(self.decided_at - self.asked_at, 0)


class TodoSnapshot(Derived):
    items = models.JSONField()


class MessageKey(Derived):
    digest = models.BigIntegerField(db_index=True)
    time = models.BigIntegerField(null=True)
    secondhand = models.BooleanField()


class Usage(Derived, WithTokens):
    step = models.ForeignKey("Step", null=True, **LINK)
    purpose = models.TextField()
    model = models.TextField()
    time = models.BigIntegerField(null=True)


class Peer(models.Model):
    """Another machine's dshviz, to pull from. Its token is kept outside the database."""

    PLACE = "peer:"  # begins the path of every pulled session

    name = models.TextField(unique=True)
    address = models.TextField()
    plain_http = models.BooleanField(default=False, help_text="The user allowed this address, though unencrypted.")
    pulled_at = models.BigIntegerField(null=True, help_text="When a pull last reached its end.")
    outcome = models.TextField(default="", help_text="Of the last test or pull.")
    failed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    @property
    def place(self) -> str:
        return f"{self.PLACE}{self.name}#"


# Usage and prices


class Slot(models.Model):
    """What a session used of one model in a quarter of an hour. Calls in different price tiers are kept apart."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    model = models.TextField()
    start = models.BigIntegerField()
    calls = models.IntegerField(help_text="Model calls; 0 where the log only sums them up.")
    input = models.BigIntegerField(null=True)
    cache_read = models.BigIntegerField(null=True)
    cache_write = models.BigIntegerField(null=True)
    output = models.BigIntegerField(null=True)
    active_ms = models.BigIntegerField(null=True, help_text="Of the turns that began in it, as are the tool calls.")
    tool_calls = models.IntegerField()
    failed_tool_calls = models.IntegerField()

    def __str__(self) -> str:
        return self.model


class Price(models.Model):
    """The user's own, in US dollars for a million tokens. Dates and hours are in UTC."""

    model = models.TextField(help_text="A name, or its start followed by *.")
    since = models.DateField(null=True, blank=True)
    input = models.FloatField()
    cache_read = models.FloatField(null=True, blank=True)
    cache_write = models.FloatField(null=True, blank=True)
    output = models.FloatField()
    peak_hours = models.TextField(blank=True, help_text="Such as 01:00-04:00, 06:00-10:00.")
    weekdays_only = models.BooleanField(default=False)
    peak_input = models.FloatField(null=True, blank=True)
    peak_cache_read = models.FloatField(null=True, blank=True)
    peak_cache_write = models.FloatField(null=True, blank=True)
    peak_output = models.FloatField(null=True, blank=True)

    def __str__(self) -> str:
        return self.model


class UserRule(models.Model):
    """A rule of the user's, or their version of the built-in one with the same key."""

    key = models.TextField(unique=True)
    sort = models.TextField()
    text = models.TextField()
    tool = models.TextField()
    pattern = models.TextField()
    unless = models.TextField()
    threshold = models.IntegerField(null=True)
    enabled = models.BooleanField()

    def __str__(self) -> str:
        return self.text
