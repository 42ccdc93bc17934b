"""What every view of a session needs, and what its header shows."""

from django.db.models import QuerySet

from sessions_app.models import Event, Session, Turn
from sessions_app.transcript import Kind


def session_queryset(session: Session) -> QuerySet[Session]:
    """A queryset that holds only this session."""
    return Session.objects.filter(pk=session.pk)


def reload_session(session: Session) -> Session:
    """Read the session again, for example after masking was switched on."""
    return session_queryset(session).get()


def load_parent(session: Session) -> Session | None:
    return session.parent


def last_turn_id(session: Session) -> int:
    """The row id of the session's last turn, or 0 if it has no turn."""
    turns = Turn.objects.filter(pk__range=session.all_ids).order_by("pk")
    return turns.values_list("pk", flat=True).last() or 0


def last_error(session: Session) -> Event | None:
    return Event.own(session).filter(kind=Kind.ERROR).last()
