"""The keys of handled requests, and the counter that open pages poll."""

from django.db import models


class HandledRequest(models.Model):
    """The key of a request that was carried out, so that a double click or a repeated request acts once."""

    key = models.TextField(primary_key=True)
    url = models.TextField(default="")  # where it led

    def __str__(self) -> str:
        return self.key


class ChangeCounter(models.Model):
    """One row, whose number grows with each change that open pages should show."""

    number = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.number)
