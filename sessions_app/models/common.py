"""What the tables share. Times are Unix milliseconds.

A derived row's id holds its session's id in the high 32 bits and its event's number in the low ones. So a session's
rows are one id range, in order, and they keep their ids through a reindex.
"""

from typing import Any

from django.db import models

EVENT_BITS = 32
MAX_EVENT_NUMBER = (1 << EVENT_BITS) - 1
IdRange = tuple[int, int]  # the first and the last row id of a part of one session
# These options make a plain foreign key. Rows are found by id range, so an index or constraint would only slow imports.
PLAIN_LINK: dict[str, Any] = {
    "on_delete": models.DO_NOTHING,
    "db_index": False,
    "db_constraint": False,
    "related_name": "+",
}


def row_id(session_id: int, number: int) -> int:
    """Return the id of the row that belongs to this event of this session."""
    return (session_id << EVENT_BITS) + number


def id_range_from(session_id: int, number: int = 1) -> IdRange:
    """Return the id range of all of a session's rows from this event on."""
    return row_id(session_id, number), row_id(session_id, MAX_EVENT_NUMBER)


def event_number_of(row_id: int) -> int:
    """Return the event number that a row's id holds."""
    return row_id & MAX_EVENT_NUMBER


def session_id_of(row_id: int) -> int:
    """Return the session id that a row's id holds."""
    return row_id >> EVENT_BITS


class WithTokens(models.Model):
    """Token counts. Input excludes cache, and output includes reasoning."""

    input = models.BigIntegerField(null=True)
    cache_read = models.BigIntegerField(null=True)
    cache_write = models.BigIntegerField(null=True)
    output = models.BigIntegerField(null=True)
    reasoning = models.BigIntegerField(null=True)

    class Meta:
        abstract = True

    @property
    def prompt_size(self) -> int:
        """All tokens that were sent to the model, cached or not."""
        return (self.input or 0) + (self.cache_read or 0) + (self.cache_write or 0)

    @property
    def tokens(self) -> int | None:
        """The sum of all tokens, or None if the log has no counts."""
        return None if self.input is None and self.output is None else self.prompt_size + (self.output or 0)


class WithTimeSplit(models.Model):
    """The active time, and the parts that it was spent on."""

    active_ms = models.BigIntegerField(null=True)
    model_ms = models.BigIntegerField(null=True)
    tools_ms = models.BigIntegerField(null=True)
    approval_ms = models.BigIntegerField(null=True)
    retry_ms = models.BigIntegerField(null=True)
    estimated_wait_ms = models.BigIntegerField(null=True, help_text="Waits for the user that the log does not mark.")

    class Meta:
        abstract = True

    @property
    def other_ms(self) -> int | None:
        """The active time that belongs to none of the parts."""
        parts = (self.model_ms, self.tools_ms, self.approval_ms, self.retry_ms, self.estimated_wait_ms)
        return None if self.active_ms is None else self.active_ms - sum(part or 0 for part in parts)

    @property
    def working_ms(self) -> int | None:
        """The active time without the waits for the user."""
        if self.active_ms is None:
            return None
        return self.active_ms - (self.approval_ms or 0) - (self.estimated_wait_ms or 0)
