"""A number that grows with each change to the workspace's data. Open pages poll it to know when to refresh."""

from typing import Any

from django.db.models import F, Model
from django.db.models.signals import post_delete, post_save

from dshviz.workspace import models

# A run's items are left out. They change many times a second, and pages fetch only the new ones.
SHOWN_MODELS: tuple[type[Model], ...] = (
    models.Anchor,
    models.CodexRun,
    models.Discussion,
    models.Document,
    models.DocumentChange,
    models.Execution,
    models.Node,
    models.Preferences,
    models.Proposal,
    models.Reference,
)


def change_count() -> int:
    return models.ChangeCounter.objects.values_list("number", flat=True).first() or 0


def count_change(**_: Any) -> None:
    if not models.ChangeCounter.objects.update(number=F("number") + 1):
        models.ChangeCounter.objects.get_or_create(pk=1, defaults={"number": 1})


def count_saves_and_deletes() -> None:
    for model in SHOWN_MODELS:
        post_save.connect(count_change, model)
        post_delete.connect(count_change, model)
