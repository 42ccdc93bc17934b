"""Keep pulled sessions under the current name of their machine. Their path is `peer:NAME#NUMBER`."""

from collections import defaultdict

from django.db import transaction

from sessions_app.db.changes import change_sessions
from sessions_app.models import Peer, Session
from sessions_app.sync.protocol import Offer


def rename_sessions(old_peer: Peer, peer: Peer) -> None:
    """Put a peer's new name into the machine and the path of the sessions that came under its old name."""
    sessions = Session.objects.filter(machine=old_peer.name, path__startswith=old_peer.path_prefix)
    for session_id, path in list(sessions.values_list("pk", "path")):
        _move_session(session_id, peer, path.removeprefix(old_peer.path_prefix))


def adopt_sessions_of_removed_peers(peer: Peer, offers: list[Offer]) -> None:
    """Give a peer the sessions that it offers and that were pulled from a machine which has since been removed.

    If all of those still have their numbers, it is that same machine. It then also gets the ones it no longer offers.
    """
    offered_numbers = {(offer.source, offer.key): str(offer.id) for offer in offers}
    pulled = Session.objects.filter(path__startswith=Peer.PATH_PREFIX)
    orphans = pulled.exclude(machine__in=Peer.objects.values("name"))
    offered_by_old_name: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
    for session_id, source, key, old_name, path in orphans.values_list("pk", "source", "key", "machine", "path"):
        if (source, key) in offered_numbers:
            offered_by_old_name[old_name].append((session_id, path, offered_numbers[source, key]))
    for old_name, offered in offered_by_old_name.items():
        old_peer = Peer(name=old_name)
        is_same_machine = all(path == old_peer.path_prefix + number for _id, path, number in offered)
        with transaction.atomic():
            if is_same_machine:
                rename_sessions(old_peer, peer)
            else:
                for session_id, _path, number in offered:
                    _move_session(session_id, peer, number)


def _move_session(session_id: int, peer: Peer, number: str) -> None:
    change_sessions(Session.objects.filter(pk=session_id), machine=peer.name, path=peer.path_prefix + number)
