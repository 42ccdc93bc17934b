"""The tokens that model calls used, and their sums for the Usage page."""

from django.db import models

from sessions_app.models.common import PLAIN_LINK, WithTokens
from sessions_app.models.derived import Derived
from sessions_app.models.session import Session


class Usage(Derived, WithTokens):
    """The tokens of one model call."""

    TIME_FIELDS = ("time", "time")

    step = models.ForeignKey("Step", null=True, **PLAIN_LINK)
    purpose = models.TextField()
    model = models.TextField()
    time = models.BigIntegerField(null=True)
    provider = models.TextField(default="")
    speed = models.TextField(default="")
    cache_write_1h = models.BigIntegerField(null=True)
    recorded_usd = models.FloatField(null=True)


class Slot(models.Model):
    """What a session used of one model in a quarter of an hour. Calls at different rates get separate slots."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    model = models.TextField()
    provider = models.TextField(default="")
    speed = models.TextField(default="")
    start = models.BigIntegerField()
    calls = models.IntegerField(help_text="Model calls; 0 where the log only sums them up.")
    input = models.BigIntegerField(null=True)
    cache_read = models.BigIntegerField(null=True)
    cache_write = models.BigIntegerField(null=True)
    output = models.BigIntegerField(null=True)
    cache_write_1h = models.BigIntegerField(null=True)
    recorded_usd = models.FloatField(null=True)
    active_ms = models.BigIntegerField(null=True, help_text="The length of the turns that began in the slot.")
    working_ms = models.BigIntegerField(null=True, help_text="The active time without the waits for the user.")
    tool_calls = models.IntegerField()
    failed_tool_calls = models.IntegerField()

    def __str__(self) -> str:
        return self.model
