"""Changes to sessions that no batch writes."""

from django.db import transaction
from django.db.models import QuerySet

from sessions_app.db.sqlite.writer import next_change
from sessions_app.models import Session


@transaction.atomic
def change_sessions(sessions: QuerySet[Session], **values: object) -> int:
    """Pages and pollers hear of it, even where no value is given. Returns how many there were."""
    return sessions.update(**values, changed_at=next_change())
