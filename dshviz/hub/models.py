"""The tables that a hub has besides Django's own for accounts and logins."""

from django.contrib.auth.models import User
from django.db import models


class Token(models.Model):
    """Lets a program act as a member. Only its hash is stored, and deleting the row revokes it."""

    member = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, help_text="What uses it, such as a laptop.")
    digest = models.TextField(unique=True, editable=False)
    created_at = models.BigIntegerField(editable=False)
    used_at = models.BigIntegerField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name


class GuessCount(models.Model):
    """The recent wrong passwords from one address, or for one name."""

    key = models.TextField(primary_key=True)
    forgiven_at = models.BigIntegerField(default=0, db_index=True, help_text="When the last one stops counting.")

    def __str__(self) -> str:
        return self.key
