"""A session's row: where its log is, the user's star and name, and the totals that lists show."""

import time

from django.conf import settings
from django.db import models

from sessions_app.lib.durations import HOUR, MINUTE
from sessions_app.models.common import PLAIN_LINK, IdRange, WithTimeSplit, WithTokens, row_id
from sessions_app.models.viewer import OwnBooleanField, OwnTextField, current_viewer
from sessions_app.transcript import Status

# The log of a killed agent looks like that of a running one. After this long without a line, a turn counts as ended.
IDLE_TIMEOUT_MS: dict[str, int] = {Status.RUNNING: 30 * MINUTE, Status.WAITING: 12 * HOUR}


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def qualified_id(owner: str | None, key: str) -> str:
    """Return the id with its owner before it, if it has one. Members can share an id, and no name has a colon."""
    return f"{owner}:{key}" if owner else key


class Session(WithTokens, WithTimeSplit):
    source = models.TextField()
    key = models.TextField(help_text="The agent's own id.")
    owner = models.TextField(default="", help_text="On a hub, the user name of the member who pushed it.")
    machine = models.TextField(default="")
    path = models.TextField(default="", db_index=True)
    file_size = models.BigIntegerField(default=0)
    missing = models.BooleanField(default=False, help_text="The log is no longer at its path.")
    changed_at = models.BigIntegerField(default=0, db_index=True, help_text="When the store last wrote to it.")

    starred = OwnBooleanField(default=False)
    name = OwnTextField(default="", help_text="Given by the user, in place of the title.")

    title = models.TextField(default="")
    first_prompt = models.TextField(default="")
    cwd = models.TextField(default="")
    project = models.TextField(default="", db_index=True, help_text="The directory, spelled one way.")
    branch = models.TextField(default="", help_text="The last Git branch that it was on.")
    model = models.TextField(default="")
    provider = models.TextField(default="")
    nickname = models.TextField(default="", help_text="The name that a subagent was given.")
    role = models.TextField(default="", help_text="The type of subagent.")
    status = models.TextField(default="", db_index=True)
    started_at = models.BigIntegerField(default=0, db_index=True)
    updated_at = models.BigIntegerField(default=0, db_index=True)
    parent_key = models.TextField(default="", db_index=True)
    relation = models.TextField(default="")
    spawn_key = models.TextField(default="")
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="children")
    spawned_by = models.ForeignKey("ToolCall", null=True, **PLAIN_LINK)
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
    problems = models.IntegerField(default=0, help_text="Its findings, which the Summary lists.")
    risks = models.IntegerField(default=0, help_text="The findings that the Audit view lists as risks.")
    unsupported_claims = models.IntegerField(default=0)
    checks = models.JSONField(default=dict, help_text="For each kind of check: its state, and the run that shows it.")
    verification = models.TextField(default="none", help_text="The worst state of its checks.")
    audit_due = models.BooleanField(default=False, db_index=True, help_text="It has changed since it was judged.")
    audited_live = models.BooleanField(default=False, db_index=True, help_text="It was judged while still running.")
    rules_changed = models.BooleanField(
        default=False, db_index=True, help_text="The rules have changed since its risks were found."
    )
    changed_files = models.IntegerField(default=0)
    idle_ms = models.BigIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "source", "owner"], name="session_identity")]
        # Off a hub the index is empty. SQLite would otherwise choose it, although every session has the same owner.
        indexes = [models.Index(fields=["owner", "updated_at"], condition=models.Q(owner__gt=""), name="session_owner")]

    def __str__(self) -> str:
        return self.shown_title or self.key

    @property
    def shown_title(self) -> str:
        return self.name or self.title

    @property
    def qualified_id(self) -> str:
        """The id for links and look-ups."""
        return qualified_id(self.owner, self.key)

    @property
    def is_viewers_own(self) -> bool:
        """Whether its raw lines may be shown. On a hub, sessions that nobody pushed belong to the admins."""
        viewer = current_viewer.get()
        if viewer is None:
            return not settings.IS_HUB
        return self.owner == viewer.name if self.owner else viewer.is_admin

    @property
    def is_live(self) -> bool:
        """Whether the session is running or waiting, and its log has had a new line recently."""
        return self.status in IDLE_TIMEOUT_MS and now_ms() - self.updated_at <= IDLE_TIMEOUT_MS[self.status]

    def row_id(self, number: int) -> int:
        """Return the id of the row that belongs to this event of the session."""
        return row_id(self.pk, number)

    @property
    def all_ids(self) -> IdRange:
        """The id range of all of the session's rows."""
        return self.row_id(1), self.row_id(self.event_count)

    @property
    def own_ids(self) -> IdRange:
        """The id range of the session's rows, without those that a fork copied from its parent."""
        return self.row_id(self.own_from), self.row_id(self.event_count)

    def is_undone(self, number: int) -> bool:
        """Return whether this event is in a part of the session that the user has undone."""
        return any(first <= number <= last for first, last in self.undone)


class Mark(models.Model):
    """One member's star and name for a session. On a hub, queries read these in place of the session's own."""

    member = models.TextField()
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    starred = models.BooleanField(default=False)
    name = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "session"], name="mark_identity")]

    def __str__(self) -> str:
        return self.name
