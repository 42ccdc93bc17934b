"""Tell pollers of a change that no import wrote."""

from django.db import transaction

from sessions_app.models import Session
from sessions_app.store.sqlite.writer import next_change


def mark_changed(session_ids: list[int]) -> None:
    if session_ids:
        with transaction.atomic():
            Session.objects.filter(pk__in=session_ids).update(changed_at=next_change())
