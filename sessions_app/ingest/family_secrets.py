"""On a hub, mask a secret in the parent, forks and subagents of the session that names it.

An agent that has read a password hands it to its subagent without the name, and the subagent reports back likewise.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db.models import Q, QuerySet

from sessions_app.analysis.search_words import longest_word
from sessions_app.db.batches import SECRETS_FACT
from sessions_app.db.store import index, locks
from sessions_app.ingest.session_locks import lock_name
from sessions_app.models import KeptLog, Session, id_range_from


def share_secrets(sessions: QuerySet[Session], written_ids: Collection[int]) -> bool:
    """Give the relatives of the written sessions each other's secrets. Return whether any must be derived again."""
    # An import that was interrupted has left its sessions unaudited.
    parent_by_id = _load_relatives({*written_ids, *sessions.filter(audit_due=True).values_list("pk", flat=True)})
    logs = KeptLog.objects.filter(pk__in=parent_by_id)
    own_secrets = {pk: set(facts.get(SECRETS_FACT, ())) for pk, facts in logs.values_list("pk", "facts")}
    by_root: dict[int, set[str]] = defaultdict(set)
    for pk, secrets in own_secrets.items():
        by_root[_root_of(pk, parent_by_id)] |= secrets
    has_changed = False
    for pk in parent_by_id:
        unknown = by_root[_root_of(pk, parent_by_id)] - own_secrets.get(pk, set())
        # Most relatives never saw the secret, and the index tells that without reading them.
        if unknown and index.events_with_any(list(map(longest_word, unknown)), *id_range_from(pk)):
            _add_secrets(pk, unknown)
            has_changed = True
    return has_changed


def _load_relatives(session_ids: Collection[int]) -> dict[int, int | None]:
    """Return the parent of every session in these sessions' families."""
    parent_by_id: dict[int, int | None] = {}
    new_ids = set(session_ids)
    while new_ids:
        children = Session.objects.filter(Q(pk__in=new_ids) | Q(parent__in=new_ids)).exclude(parent=None)
        links: dict[int, Any] = dict(children.values_list("pk", "parent"))
        new_ids = {*links, *links.values()} - parent_by_id.keys()
        parent_by_id |= dict.fromkeys(new_ids) | links
    return parent_by_id


def _root_of(session_id: int, parent_by_id: dict[int, int | None]) -> int:
    while parent_id := parent_by_id[session_id]:
        session_id = parent_id
    return session_id


def _add_secrets(session_id: int, secrets: set[str]) -> None:
    """Save the secrets after the session's own, and mark it to be derived again."""
    log = KeptLog.objects.filter(pk=session_id)
    identity = log.values_list("session__owner", "session__source", "session__key").get()
    with locks.lock_sessions([lock_name(*identity)]):
        facts = log.values_list("facts", flat=True).get()
        facts[SECRETS_FACT] = [*facts.get(SECRETS_FACT, ()), *sorted(secrets)]
        log.update(facts=facts, version="", state=b"")
