"""Run pulls in threads of the server, so that no page waits for one."""

import logging
from threading import Thread

from django.db import connection
from django.utils import translation
from django.utils.translation import gettext as _

from sessions_app.models import Peer
from sessions_app.sync.pull import pull
from sessions_app.sync.registry import save_outcome

logger = logging.getLogger(__name__)


class BackgroundPull(Thread):
    """One pull. Its result is saved in the peer's row, in the language of the page that started it."""

    def __init__(self, peer: Peer) -> None:
        super().__init__(daemon=True)
        self.peer = peer
        self.language = translation.get_language()
        self.progress = (0, 0)  # sessions fetched and their total, which is 0 until the peer has listed them

    def run(self) -> None:
        translation.activate(self.language)
        try:
            pull(self.peer, progress=self._advance)
        except Exception:  # no request is waiting for this error, so the page must get it from the peer's row
            logger.exception("The pull from %s failed.", self.peer)
            save_outcome(self.peer, _("The pull failed. The terminal that runs dshviz shows the cause."), failed=True)
        finally:
            del _running_pulls[self.peer.pk]
            connection.close()

    def _advance(self, done: int, total: int) -> None:
        self.progress = (done, total)


_running_pulls: dict[int, BackgroundPull] = {}  # by the peer's id


def start_pull(peer: Peer) -> None:
    """Start to pull from a peer, unless this process is doing so already."""
    new_pull = BackgroundPull(peer)
    if _running_pulls.setdefault(peer.pk, new_pull) is new_pull:
        new_pull.start()


def pull_progress() -> dict[int, tuple[int, int]]:
    """Return how far each running pull is, by the peer's id."""
    return {peer_id: running.progress for peer_id, running in _running_pulls.copy().items()}
