"""What every view of a session needs, and what its header shows."""

from sessions_app.models import Event, Session
from sessions_app.transcript import Kind


def reload_session(session: Session) -> Session:
    """Read the session again, for example after masking was switched on."""
    return Session.objects.get(pk=session.pk)


def load_parent(session: Session) -> Session | None:
    return session.parent


def last_error(session: Session) -> Event | None:
    return Event.own(session).filter(kind=Kind.ERROR).last()
