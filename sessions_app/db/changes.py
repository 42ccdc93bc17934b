"""Change sessions outside an import's batches, for example to star or rename them."""

from django.db import transaction
from django.db.models import QuerySet

from sessions_app.db.errors import retry_on_deadlock
from sessions_app.db.sql.writer import next_changed_at
from sessions_app.models import Mark, Session, current_viewer


@retry_on_deadlock
@transaction.atomic
def change_sessions(sessions: QuerySet[Session], **values: object) -> int:
    """Set these values on the sessions, and return how many sessions there were.

    `changed_at` always advances, even without values, so that open pages and API clients see a change.
    """
    return sessions.update(**values, changed_at=next_changed_at())


def mark_session(session: Session, **values: object) -> None:
    """Set a session's star or name. On a hub, only the member who sets it sees it."""
    row = Session.objects.filter(pk=session.pk)
    if viewer := current_viewer.get():
        Mark.objects.update_or_create(values, member=viewer.name, session=session)
        change_sessions(row)
    else:
        change_sessions(row, **values)
