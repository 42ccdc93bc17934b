"""The secret that lets a stranger in, the limit on guessing it, and the logins that have been ended."""

import os
import secrets
import threading
import time
from contextlib import suppress
from functools import cache
from hashlib import sha256
from hmac import compare_digest
from pathlib import Path

from django.conf import settings

from sessions_app.db.store import database

FREE_GUESSES = 5
SECONDS_BETWEEN_GUESSES = 1.0
# A random secret of this length cannot be guessed at any speed. The generated key is this long.
UNGUESSABLE_LENGTH = 32

_guess_lock = threading.Lock()
# Each wrong guess counts against its client for a while. This is when a client's last one stops counting.
_forgiven_at: dict[str, float] = {}
_ended_logins: set[Path] = set()  # also kept in memory, because the data folder may be read-only


class TooManyGuessesError(Exception):
    """Wrong secrets keep coming from this client, so it must wait."""


def secret() -> str:
    """Return DSHVIZ_TOKEN or, without one, the key that is generated for this data folder."""
    return settings.TOKEN or _generated_key(database.data_folder() / "access-key")


@cache
def _generated_key(file: Path) -> str:
    """Read the key, or make it. In a read-only folder, a new key lasts until the server stops."""
    key = secrets.token_urlsafe(24)
    with suppress(OSError), open(file, "x", encoding="ascii", opener=_open_for_owner) as new_file:
        new_file.write(key)
    with suppress(OSError):
        key = file.read_text(encoding="ascii").strip() or key
    return key


def _open_for_owner(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def is_right_secret(candidate: bytes, client: str) -> bool:
    """Check a secret. After a few wrong ones, a client gets one guess a second, and the others raise an error.

    Nothing sleeps here, because a stranger could then keep all of the server's threads busy.
    """
    # Hashes are compared, so that the time taken does not reveal the secret's length.
    is_right = compare_digest(sha256(candidate.strip()).digest(), sha256(secret().encode()).digest())
    # Behind a proxy all clients share an address, so a limit on the right secret lets a stranger lock the owner out.
    if is_right and len(secret()) >= UNGUESSABLE_LENGTH:
        return True
    with _guess_lock:
        now = time.monotonic()
        for forgiven in [other for other, at in _forgiven_at.items() if at <= now]:
            del _forgiven_at[forgiven]
        forgiven_at = _forgiven_at.get(client, now)
        if forgiven_at - now > (FREE_GUESSES - 1) * SECONDS_BETWEEN_GUESSES:
            raise TooManyGuessesError
        if not is_right:
            _forgiven_at[client] = forgiven_at + SECONDS_BETWEEN_GUESSES
    return is_right


def end_login(cookie: str) -> None:
    """Make every copy of a login cookie useless, also after a restart."""
    mark = _mark_of_ended_login(cookie)
    _ended_logins.add(mark)
    with suppress(OSError):
        mark.parent.mkdir(exist_ok=True)
        mark.touch()


def has_login_ended(cookie: str) -> bool:
    mark = _mark_of_ended_login(cookie)
    return mark in _ended_logins or mark.exists()


def _mark_of_ended_login(cookie: str) -> Path:
    return database.data_folder() / "ended-logins" / sha256(cookie.encode()).hexdigest()
