"""Find forks whose logs do not name a parent, by the messages that they share with another session.

A message belongs to the oldest session that contains it. In a newer session, everything up to the last such message
counts as copied. The result is saved in the fork's facts, so the fork can be derived again without its parent.
"""

from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from sessions_app.db.batches import SHARED_FACT
from sessions_app.db.errors import retry_on_deadlock
from sessions_app.db.sql.message_keys import (
    StoredMessage,
    find_sessions_sharing_messages,
    load_messages,
    load_sessions,
    mark_compared,
)
from sessions_app.db.store import locks
from sessions_app.ingest.jobs import agent_key
from sessions_app.ingest.session_locks import lock_name
from sessions_app.lib.json_values import parse
from sessions_app.models import KeptLog, Session, event_number_of
from sessions_app.transcript import Json


class RelatedSession(NamedTuple):
    """A session that shares messages with another one."""

    id: int
    owner: str
    source: str
    key: str
    parent_key: str
    own_from: int
    facts: Json
    messages: list[StoredMessage]


def find_forks(sessions: QuerySet[Session], written_ids: set[int]) -> bool:
    """Compare those sessions that have new messages with their owner's others. Return whether any is outdated now.

    `written_ids` are the sessions that this import wrote. It waits for another import only to compare one of those.
    """
    changed_at_by_id = dict(sessions.filter(uncompared=True).values_list("pk", "changed_at"))
    if not changed_at_by_id:
        return False
    pending_ids = set(changed_at_by_id)
    while pending_ids:
        related_ids = _find_related_ids(pending_ids.pop())
        pending_ids -= related_ids
        if len(related_ids) > 1 and not _compare(related_ids, wait=bool(related_ids & written_ids)):
            changed_at_by_id = {pk: time for pk, time in changed_at_by_id.items() if pk not in related_ids}
    _mark_compared(changed_at_by_id)
    return KeptLog.objects.filter(version="").exists()


def _compare(related_ids: set[int], *, wait: bool) -> bool:
    """Give these sessions their parents. Return False if another import is working on one of them."""
    while True:
        names = {lock_name(owner, source, key) for _, owner, source, key, *_ in load_sessions(related_ids)}
        with locks.lock_sessions(names, wait=wait) as locked, transaction.atomic():
            if len(locked) < len(names):
                return False
            # Another import may have added a relative before we had the locks.
            related_now = _find_related_ids(min(related_ids))
            if related_now <= related_ids:
                _assign_parents(_load_related(related_ids))
                return True
        related_ids = related_ids | related_now


@retry_on_deadlock
@transaction.atomic
def _mark_compared(changed_at_by_id: dict[int, int]) -> None:
    """Clear the mark of each session, unless another import has written to it since."""
    mark_compared(sorted(changed_at_by_id.items()))


def _find_related_ids(session_id: int) -> set[int]:
    """Return this session's id and those of all sessions that share messages with it, directly or through others."""
    related_ids = {session_id}
    unvisited = [session_id]
    while unvisited:
        new_ids = find_sessions_sharing_messages(unvisited.pop()) - related_ids
        related_ids |= new_ids
        unvisited += new_ids
    return related_ids


def _load_related(session_ids: set[int]) -> list[RelatedSession]:
    rows = load_sessions(session_ids)
    return [RelatedSession._make([*row, parse(facts), load_messages(row[0])]) for *row, facts in rows]


def _assign_parents(sessions: list[RelatedSession]) -> None:
    """Save for each session which older session it copied from, and the last message that it copied."""
    oldest_keys: dict[tuple[str, int], str] = {}  # the oldest session's key, by agent and message digest
    for session in sorted(sessions, key=_oldest_first):
        copied = [message for message in session.messages if _is_copy(session, message, oldest_keys)]
        saved = session.facts.get(SHARED_FACT)
        if copied:
            last_copy = copied[-1]
            log_marks_all_copies = session.parent_key and event_number_of(last_copy.id) < session.own_from
            if saved or not log_marks_all_copies:
                parent_key = oldest_keys[session.source, last_copy.digest]
                _save_shared_fact(session, {"parent": parent_key, "until": last_copy.digest})
        # If the saved parent has been forgotten, the messages from it still count as copies.
        elif saved and Session.objects.filter(owner=session.owner, source=session.source, key=saved["parent"]).exists():
            _save_shared_fact(session, None)
        for message in session.messages:
            oldest_keys.setdefault((session.source, message.digest), session.key)


def _is_copy(session: RelatedSession, message: StoredMessage, oldest_keys: dict[tuple[str, int], str]) -> bool:
    """Return whether an older session has the message. Branches of one session already know what they share."""
    oldest_key = oldest_keys.get((session.source, message.digest))
    return oldest_key is not None and agent_key(oldest_key) != agent_key(session.key)


def _oldest_first(session: RelatedSession) -> tuple[int, int, list[int], str]:
    """Return a sort key that puts a parent before its forks.

    The parent is the session that started first. Copies keep their times, so ties are common. They go to the session
    whose log marks less of it as copied, and then to the one whose first different message is earlier.
    """
    times = [message.time for message in session.messages]
    last_marked_copy_at = max((message.time for message in session.messages if message.secondhand), default=-1)
    return times[0], last_marked_copy_at, times, session.key


def _save_shared_fact(session: RelatedSession, shared: Json | None) -> None:
    """Save what a session copied. If that has changed, the session is marked to be derived again."""
    if shared != session.facts.get(SHARED_FACT):
        facts = {**session.facts, SHARED_FACT: shared}
        KeptLog.objects.filter(pk=session.id).update(facts=facts, version="", state=b"")
