"""Look-ups among the other machines that the user has added."""

from sessions_app.models import Peer


def all_peers() -> list[Peer]:
    return list(Peer.objects.order_by("name"))


def find_peer(peer_id: int) -> Peer | None:
    return Peer.objects.filter(pk=peer_id).first()


def is_name_used_by_another_peer(name: str, peer: Peer) -> bool:
    return Peer.objects.filter(name__iexact=name).exclude(pk=peer.pk).exists()
