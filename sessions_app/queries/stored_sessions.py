"""Small questions about which sessions the store holds."""

from collections.abc import Container, Iterable

from django.db.models import QuerySet

from sessions_app.models import Forgotten, Session
from sessions_app.transcript import Json


def has_sessions() -> bool:
    return Session.objects.exists()


def sessions_by_id(session_ids: Iterable[int]) -> dict[int, Session]:
    return Session.objects.in_bulk(list(session_ids))


def queryset_of(session: Session) -> QuerySet[Session]:
    """Return a queryset that contains only this session, for functions that take many."""
    return Session.objects.filter(pk=session.pk)


def child_keys(session: Session) -> list[str]:
    """Return the agent's ids for the session's forks and subagents."""
    return list(session.children.values_list("key", flat=True))


def count_missing_logs() -> int:
    """Return how many sessions have a log that is no longer in its folder."""
    return Session.objects.filter(missing=True).count()


def damaged_logs_among(session_ids: Container[int]) -> list[tuple[str, list[Json]]]:
    """Return the path and the notices of each of these sessions whose log is damaged."""
    # The ids are compared here, because one import can write more sessions than a query can have parameters.
    damaged = Session.objects.filter(damaged=True).values_list("pk", "path", "notices")
    return [(path, notices) for session_id, path, notices in damaged if session_id in session_ids]


def is_forgotten(key: str, source: str | None) -> bool:
    """Return whether the user removed a session with exactly this id, and no stored session has that id."""
    identity = {"key": key, "source": source} if source else {"key": key}
    return Forgotten.objects.filter(**identity).exists() and not Session.objects.filter(**identity).exists()
