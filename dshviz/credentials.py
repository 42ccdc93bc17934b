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

from sessions_app.db.sqlite.database import store_path

SECONDS_BETWEEN_GUESSES = 1.0
MAX_WAIT_SECONDS = 3.0

_guess_lock = threading.Lock()
_next_guess_at: dict[str, float] = {}  # by the client's address
_ended_logins: set[Path] = set()  # also kept in memory, because the data folder may be read-only


class TooManyGuessesError(Exception):
    """Wrong secrets keep coming from this address, so this one was not checked."""


def secret() -> str:
    """Return DSHVIZ_TOKEN or, without one, the key that is generated for this data folder."""
    return settings.TOKEN or _generated_key(store_path().with_name("access-key"))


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


def is_right_secret(candidate: bytes, address: str) -> bool:
    """Check a secret. After a wrong one, the next from that address waits a second, whether it is right or not."""
    deadline = time.monotonic() + MAX_WAIT_SECONDS
    while True:
        with _guess_lock:
            now = time.monotonic()
            allowed_at = _next_guess_at.get(address, 0)
            if allowed_at <= now:
                return _check_guess(candidate, address, now)
        if allowed_at > deadline:
            raise TooManyGuessesError
        time.sleep(allowed_at - now)


def _check_guess(candidate: bytes, address: str, now: float) -> bool:
    # Hashes are compared, so that the time taken does not reveal the secret's length.
    if compare_digest(sha256(candidate.strip()).digest(), sha256(secret().encode()).digest()):
        return True
    for expired in [other for other, allowed_at in _next_guess_at.items() if allowed_at <= now]:
        del _next_guess_at[expired]
    _next_guess_at[address] = now + SECONDS_BETWEEN_GUESSES
    return False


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
    return store_path().with_name("ended-logins") / sha256(cookie.encode()).hexdigest()
