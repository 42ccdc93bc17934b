"""What the user sets on the Settings page."""

from django.db import models


class Price(models.Model):
    """A model's price that the user has set, in US dollars for a million tokens. Dates and hours are in UTC."""

    model = models.TextField(help_text="A name, or its start followed by *.")
    provider = models.TextField(blank=True, default="", help_text="As the log spells it. Blank for any.")
    speed = models.TextField(blank=True, default="", help_text="Such as standard or fast. Blank for any.")
    since = models.DateField(null=True, blank=True)
    input = models.FloatField()
    cache_read = models.FloatField(null=True, blank=True)
    cache_write = models.FloatField(null=True, blank=True)
    cache_write_1h = models.FloatField(null=True, blank=True)
    output = models.FloatField()
    peak_hours = models.TextField(blank=True, help_text="Such as 01:00-04:00, 06:00-10:00.")
    weekdays_only = models.BooleanField(default=False)
    peak_input = models.FloatField(null=True, blank=True)
    peak_cache_read = models.FloatField(null=True, blank=True)
    peak_cache_write = models.FloatField(null=True, blank=True)
    peak_cache_write_1h = models.FloatField(null=True, blank=True)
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
