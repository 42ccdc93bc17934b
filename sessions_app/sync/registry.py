"""Save and remove peers. Tokens are kept in files, so that neither the admin nor a backup contains them."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from django.db import transaction
from django.utils.translation import gettext as _
from filelock import FileLock, Timeout

from dshviz.access import is_loopback
from sessions_app.db.store import database
from sessions_app.models import Peer, now_ms
from sessions_app.sync.renaming import rename_sessions

HOST_NAME = r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}\.?"  # it also matches an IPv4 address
IPV6_ADDRESS = r"\[[0-9a-f:.]+\]"
ADDRESS = re.compile(rf"https?://(?:{HOST_NAME}|{IPV6_ADDRESS})(?::(?P<port>[0-9]{{1,5}}))?")


class PeerError(Exception):
    """A peer cannot be used. The message is for the user, and quotes nothing that the peer sent."""


def peer_folder_of(peer: Peer) -> Path:
    """Return the folder that has this peer's token and its unfinished downloads."""
    return database.data_folder() / "peers" / str(peer.pk)


def is_valid_address(address: str) -> bool:
    """Return whether the text is http:// or https://, a host and an optional port, with nothing after them."""
    try:
        urlsplit(address)
    except ValueError:  # the text in brackets is not an IPv6 address
        return False
    match = ADDRESS.fullmatch(address)
    return match is not None and 0 < int(match["port"] or 1) < 65536


def is_unencrypted_remote(address: str) -> bool:
    """Return whether requests to this address would cross a network without encryption."""
    parts = urlsplit(address)
    return parts.scheme != "https" and not is_loopback(parts.hostname or "")


def load_token(peer: Peer) -> str:
    """Return a peer's saved token. Raise PeerError if none was saved for the peer's current address."""
    file = peer_folder_of(peer) / "token"
    saved = file.read_text("utf-8") if file.exists() else ""
    address, _newline, token = saved.partition("\n")
    if address != peer.address:
        raise PeerError(_("No token is saved for this address. Edit the machine and enter it."))
    return token


@contextmanager
def lock_peer(peer: Peer) -> Iterator[None]:
    """Hold this peer's lock during the block. Raise PeerError at once if a pull already holds it."""
    peer_folder_of(peer).parent.mkdir(mode=0o700, exist_ok=True)
    try:
        with FileLock(peer_folder_of(peer).with_suffix(".lock"), timeout=0):
            yield
    except Timeout:
        raise PeerError(_("A pull from this machine is under way. Try again when it has ended.")) from None


def save(peer: Peer, token: str) -> None:
    """Save a new or changed peer with its token. If `token` is empty, the saved token stays."""
    old_peer = Peer.objects.filter(pk=peer.pk).first()
    with transaction.atomic():
        if token:
            peer.outcome = ""
            peer.failed = False
        peer.save()
        with lock_peer(peer):
            if old_peer and old_peer.name != peer.name:
                rename_sessions(old_peer, peer)
            if token:
                peer_folder_of(peer).mkdir(mode=0o700, exist_ok=True)
                file = peer_folder_of(peer) / "token"
                file.touch(mode=0o600)
                file.write_text(f"{peer.address}\n{token}", "utf-8")


def remove(peer: Peer) -> None:
    """Delete a peer with its token and its unfinished downloads. Its sessions stay."""
    with lock_peer(peer):
        if peer_folder_of(peer).exists():
            shutil.rmtree(peer_folder_of(peer))
        Peer.objects.filter(pk=peer.pk).delete()


def save_outcome(peer: Peer, outcome: str, *, failed: bool, pulled: bool = False) -> None:
    """Save the result of a test or a pull. `pulled` means that a pull ran to its end."""
    times = {"pulled_at": now_ms()} if pulled else {}
    Peer.objects.filter(pk=peer.pk).update(outcome=outcome, failed=failed, **times)
