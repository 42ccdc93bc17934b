from django.db import models


class Preferences(models.Model):
    """One row with the user's settings. Until it is saved, the environment gives the defaults."""

    model = models.TextField()
    effort = models.TextField()
    permissions = models.TextField()
    quick_actions = models.JSONField(null=True)  # [name, prompt] pairs; null means the built-in ones

    def __str__(self) -> str:
        return "preferences"
