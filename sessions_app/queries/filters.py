"""Session ids as users type them and as commands print them."""

from bisect import bisect_left
from collections.abc import Iterable
from os.path import commonprefix

from django.db.models import QuerySet

from sessions_app.models import Session
from sessions_app.queries.sessions import SessionFilter, find_session

MIN_SHORT_ID_LENGTH = 13
MAX_UNCUT_ID_LENGTH = 24


def sessions_to_search(
    key: str | None, source: str | None, project: str | None, machine: str | None, owner: str | None = None
) -> QuerySet[Session]:
    """Return the one session with this id if an id is given, or else all matching sessions and their subagents."""
    if key:
        return Session.objects.filter(pk=find_session(key, source).pk)
    return SessionFilter(source=source, project=project, machine=machine, owner=owner, children=True).sessions()


def short_ids(keys: Iterable[str]) -> dict[str, str]:
    """Map each session id to a short prefix that no other session's id starts with."""
    all_keys = sorted(set(Session.objects.values_list("key", flat=True)))
    return {key: _short_id(key, all_keys) for key in keys}


def _short_id(key: str, sorted_keys: list[str]) -> str:
    if len(key) <= MAX_UNCUT_ID_LENGTH:
        return key
    # The ids that share the longest prefix with this one are next to it in sorted order.
    index = bisect_left(sorted_keys, key)
    nearest = [other for other in sorted_keys[max(index - 1, 0) : index + 2] if other != key]
    shared_length = max((len(commonprefix([key, other])) for other in nearest), default=0)  # noqa: RUF071
    return key[: max(shared_length + 1, MIN_SHORT_ID_LENGTH)]
