"""What every view of a session needs, and what its header shows."""

from django.db.models import QuerySet

from sessions_app.models import Event, Session
from sessions_app.transcript import Kind


def session_queryset(session: Session) -> QuerySet[Session]:
    """A queryset that holds only this session."""
    return Session.objects.filter(pk=session.pk)


def reload_session(session: Session) -> Session:
    """Read the session again, for example after masking was switched on."""
    return session_queryset(session).get()


def load_parent(session: Session) -> Session | None:
    return session.parent


def last_error(session: Session) -> Event | None:
    return Event.own(session).filter(kind=Kind.ERROR).last()
