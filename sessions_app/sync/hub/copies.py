"""Find what the hub has of the sessions that a member offers. Other members' sessions are never looked at."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q, QuerySet

from sessions_app.ingest.jobs import agent_key
from sessions_app.models import Forgotten, KeptLog, Peer, PushedVersion
from sessions_app.queries.peers import prefix_and_full_digest, side_file_names
from sessions_app.sync.hub.pieces import kept_digests
from sessions_app.sync.protocol import HubCopy, PushOffer, Wanted

SESSION_FIELDS = ("source", "key", "path", "missing", "cwd", "project")


def path_of(offer: PushOffer) -> str:
    """Return the path that a pushed session gets. It has the same form as that of a pulled one."""
    return f"{Peer(name=offer.machine).path_prefix}{offer.id}"


def find_wanted(owner: str, offers: Sequence[PushOffer]) -> Wanted:
    withdrawn_ids = find_withdrawn_ids(owner, offers)
    imported = set(_versions(owner, offers).values_list("path", "source", "key", "changed_at"))
    changed = [
        offer
        for offer in offers
        if offer.id not in withdrawn_ids and (path_of(offer), offer.source, offer.key, offer.changed_at) not in imported
    ]
    logs = find_logs(owner, changed)
    copies = {offer.id: _describe(logs[offer.id], offer) if offer.id in logs else HubCopy() for offer in changed}
    return Wanted(member=owner, copies=copies, withdrawn=sorted(withdrawn_ids), pieces=kept_digests(owner))


def find_withdrawn_ids(owner: str, offers: Sequence[PushOffer]) -> set[int]:
    forgotten = set(Forgotten.objects.filter(owner=owner, key__in=_keys(offers)).values_list("source", "key"))
    return {offer.id for offer in offers if any((offer.source, key) in forgotten for key in _keys([offer]))}


def find_renamed_ids(owner: str, offers: Sequence[PushOffer]) -> set[int]:
    """A session keeps its number on the member's machine when its agent changes its key."""
    keys = dict(_versions(owner, offers).values_list("path", "key"))
    return {offer.id for offer in offers if keys.get(path_of(offer), offer.key) != offer.key}


def find_logs(owner: str, offers: Sequence[PushOffer]) -> dict[int, KeptLog]:
    """Return the stored log that each offer most likely continues, by the offer's id.

    That is the branch that last came from the same place, or else the one with the same key.
    """
    same_key_or_path = Q(session__key__in=_keys(offers)) | Q(session__path__in=[path_of(offer) for offer in offers])
    logs = KeptLog.objects.filter(same_key_or_path, session__owner=owner).select_related("session")
    families: dict[tuple[str, str], list[KeptLog]] = defaultdict(list)
    for log in logs.only("revision", "size", *(f"session__{name}" for name in SESSION_FIELDS)):
        families[log.session.source, agent_key(log.session.key)].append(log)
    found = {}
    for offer in offers:
        if family := families.get((offer.source, agent_key(offer.key))):
            found[offer.id] = _closest(family, offer)
    return found


def _closest(family: list[KeptLog], offer: PushOffer) -> KeptLog:
    def closeness(log: KeptLog) -> tuple[bool, bool, int]:
        session = log.session
        return session.path == path_of(offer) and not session.missing, session.key == offer.key, -log.pk

    return max(family, key=closeness)


def _versions(owner: str, offers: Sequence[PushOffer]) -> QuerySet[PushedVersion]:
    return PushedVersion.objects.filter(owner=owner, path__in=[path_of(offer) for offer in offers])


def _keys(offers: Sequence[PushOffer]) -> set[str]:
    return {key for offer in offers for key in (offer.key, agent_key(offer.key))}


def _describe(log: KeptLog, offer: PushOffer) -> HubCopy:
    size = min(log.size, offer.size)
    return HubCopy(size=size, digest=prefix_and_full_digest(log, size)[0], files=side_file_names(log))
