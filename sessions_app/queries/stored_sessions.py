"""Small questions about which sessions the store holds."""

from collections.abc import Container, Iterable

from django.db.models import Q, QuerySet

from sessions_app.models import Forgotten, Session, SourceFile
from sessions_app.transcript import Json


def has_sessions() -> bool:
    return Session.objects.exists()


def count_log_files() -> int:
    return SourceFile.objects.count()


def sessions_by_id(session_ids: Iterable[int]) -> dict[int, Session]:
    return Session.objects.in_bulk(list(session_ids))


def queryset_of(session: Session) -> QuerySet[Session]:
    """Return a queryset that contains only this session, for functions that take many."""
    return Session.objects.filter(pk=session.pk)


def descendants_of(source: str, key: str, owner: str) -> list[Session]:
    """Return a session's forks and subagents at any depth. The session itself may be forgotten already."""
    found: dict[str, Session] = {}
    sessions = Session.objects.filter(owner=owner, source=source)
    parent_keys = [key]
    while parent_keys:
        for child in sessions.filter(parent_key=parent_keys.pop()).order_by("started_at"):
            if child.key != key and child.key not in found:
                found[child.key] = child
                parent_keys.append(child.key)
    return list(found.values())


def count_sessions() -> int:
    return Session.objects.count()


def count_missing_logs() -> int:
    """Return how many sessions have a log that is no longer in its folder."""
    return Session.objects.filter(missing=True).count()


def damaged_logs_among(session_ids: Container[int]) -> list[tuple[str, list[Json]]]:
    """Return the path and the notices of each of these sessions whose log is damaged."""
    # The ids are compared here, because one import can write more sessions than a query can have parameters.
    damaged = Session.objects.filter(damaged=True).values_list("pk", "path", "notices")
    return [(path, notices) for session_id, path, notices in damaged if session_id in session_ids]


def _whole_id_q(key: str) -> Q:
    """Match an id as the agent gave it, or as `OWNER:ID`."""
    owner, _colon, own_key = key.partition(":")
    return Q(key=key) | Q(owner=owner, key=own_key) if owner and own_key else Q(key=key)


def forgotten_by(owner: str) -> QuerySet[Forgotten]:
    """Return the sessions that a member has withdrawn, the latest first."""
    return Forgotten.objects.filter(owner=owner).order_by("-forgotten_at", "pk")


def find_forgotten(key: str, source: str | None) -> list[Forgotten]:
    """Return the sessions with exactly this id that the user has removed. Agents can share an id."""
    forgotten = Forgotten.objects.filter(_whole_id_q(key))
    return list(forgotten.filter(source=source) if source else forgotten)


def is_stored(key: str, source: str | None) -> bool:
    """Return whether a stored session has exactly this id."""
    sessions = Session.objects.filter(_whole_id_q(key))
    return (sessions.filter(source=source) if source else sessions).exists()
