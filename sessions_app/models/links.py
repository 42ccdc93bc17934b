"""What keeps old links working."""

from django.db import models

from sessions_app.models.common import PLAIN_LINK, event_number_of
from sessions_app.models.session import Session


class NumberedEvent(models.Model):
    """Where an event was when links still named events by their number. Its id holds that number.

    A migration writes these rows once. They cannot be derived again, because the readers have changed since.
    """

    id = models.IntegerField(primary_key=True)
    session = models.ForeignKey(Session, **PLAIN_LINK)
    line = models.BigIntegerField()
    kind = models.TextField()
    ordinal = models.IntegerField(help_text="Its position among the line's events of this kind, counted from 1.")

    def __str__(self) -> str:
        return f"event {event_number_of(self.pk)}"
