"""Saving and removing machines. Tokens are kept in files, out of reach of the admin and of copies of the database."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from django.db import transaction
from django.utils.translation import gettext as _
from filelock import FileLock, Timeout

from dshviz.access import is_loopback
from sessions_app.db.sqlite.database import store_path
from sessions_app.db.sqlite.writer import next_change
from sessions_app.models import Peer, Session, now_ms


class PeerError(Exception):
    """The message is for the user, and quotes nothing that the peer sent."""


def folder_of(peer: Peer) -> Path:
    return store_path().with_name("peers") / str(peer.pk)


def is_exposed(address: str) -> bool:
    """Whether what is sent there crosses a network unencrypted."""
    parts = urlsplit(address)
    return parts.scheme != "https" and not is_loopback(parts.hostname or "")


def token_for(peer: Peer) -> str:
    """The token is saved with the address that it was given for, and is good for no other."""
    file = folder_of(peer) / "token"
    address, _newline, token = (file.read_text("utf-8") if file.exists() else "").partition("\n")
    if address != peer.address:
        raise PeerError(_("No token is saved for this address. Edit the machine and enter it."))
    return token


@contextmanager
def exclusively(peer: Peer) -> Iterator[None]:
    folder_of(peer).parent.mkdir(mode=0o700, exist_ok=True)
    try:
        with FileLock(folder_of(peer).with_suffix(".lock"), timeout=0):
            yield
    except Timeout:
        raise PeerError(_("A pull from this machine is under way. Try again when it has ended.")) from None


def save(peer: Peer, token: str) -> None:
    """An empty token leaves the saved one."""
    earlier = Peer.objects.filter(pk=peer.pk).first()
    with transaction.atomic():
        if token:
            peer.outcome, peer.failed = "", False
        peer.save()
        with exclusively(peer):
            if earlier and earlier.name != peer.name:
                _rename_sessions(earlier, peer)
            if token:
                folder_of(peer).mkdir(mode=0o700, exist_ok=True)
                file = folder_of(peer) / "token"
                file.touch(mode=0o600)
                file.write_text(f"{peer.address}\n{token}", "utf-8")


def remove(peer: Peer) -> None:
    with exclusively(peer):
        if folder_of(peer).exists():
            shutil.rmtree(folder_of(peer))
        Peer.objects.filter(pk=peer.pk).delete()


def note_outcome(peer: Peer, outcome: str, *, failed: bool, pulled: bool = False) -> None:
    times = {"pulled_at": now_ms()} if pulled else {}
    Peer.objects.filter(pk=peer.pk).update(outcome=outcome, failed=failed, **times)


def _rename_sessions(earlier: Peer, peer: Peer) -> None:
    sessions = Session.objects.filter(machine=earlier.name, path__startswith=earlier.place)
    for session_id, path in list(sessions.values_list("pk", "path")):
        moved = peer.place + path.removeprefix(earlier.place)
        Session.objects.filter(pk=session_id).update(machine=peer.name, path=moved, changed_at=next_change())
