"""What sessions did with Git. The records in analysis/git/records.py explain the fields."""

from django.db import models

from sessions_app.models.audit import INDEXED_LINK, AuditRow
from sessions_app.models.common import PLAIN_LINK
from sessions_app.models.derived import ToolCall
from sessions_app.models.session import Session


class Checkout(AuditRow):
    """The branch that a session is on from one event on."""

    branch = models.TextField(db_index=True)


class GitResult(AuditRow):
    """The base of what a call made."""

    session = models.ForeignKey(Session, **INDEXED_LINK)
    call = models.ForeignKey(ToolCall, **PLAIN_LINK)
    time = models.BigIntegerField(null=True)
    counted = models.BooleanField(db_default=False, help_text="It is neither a fork's copy nor a repeated report.")

    class Meta:
        abstract = True


class Commit(GitResult):
    """A commit that a call made."""

    kind = models.TextField()
    message = models.TextField()
    hash = models.TextField(db_index=True)
    branch = models.TextField(db_index=True)
    on_session_branch = models.BooleanField()
    position = models.IntegerField()


class PullRequest(GitResult):
    """A pull request that a call opened."""

    url = models.TextField()
    number = models.IntegerField()
    title = models.TextField()


class Worktree(AuditRow):
    """A folder that is a linked worktree of another. One that was seen on disk is at event 0, so it is kept."""

    folder = models.TextField()
    main_folder = models.TextField()
