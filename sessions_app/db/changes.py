"""Change sessions outside an import's batches, for example to star or rename them."""

from django.db import transaction
from django.db.models import QuerySet

from sessions_app.db.errors import retry_on_deadlock
from sessions_app.db.sql.writer import next_changed_at
from sessions_app.models import Session


@retry_on_deadlock
@transaction.atomic
def change_sessions(sessions: QuerySet[Session], **values: object) -> int:
    """Set these values on the sessions, and return how many sessions there were.

    `changed_at` always advances, even without values, so that open pages and API clients see a change.
    """
    return sessions.update(**values, changed_at=next_changed_at())
