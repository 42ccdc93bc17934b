"""Slow down wrong passwords. The counts are in the database, so they hold for all processes together.

Nothing sleeps here, because a stranger could then keep all of a server's threads busy.
"""

from collections.abc import Callable
from hashlib import sha256
from math import ceil
from typing import NamedTuple

from django.db import transaction
from django.db.models import F
from django.http import HttpRequest

from dshviz.hub.models import GuessCount
from sessions_app.models import now_ms


class Limit(NamedTuple):
    free_guesses: int
    interval_ms: int


ADDRESS_LIMIT = Limit(5, 10_000)
# This limit is the looser one, so that a stranger at one address cannot lock a member out.
NAME_LIMIT = Limit(10, 5_000)


class TooManyGuessesError(Exception):
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds


def check_guess(request: HttpRequest, name: str, is_right: Callable[[], bool]) -> bool:
    """Return `is_right()`, or raise an error without calling it if too many wrong guesses came before."""
    limits = {_key("address", _address_of(request)): ADDRESS_LIMIT, _key("name", name): NAME_LIMIT}
    # The guess is counted before it is checked, so that guesses sent at the same time count too.
    _count(limits)
    if not is_right():
        return False
    for key, limit in limits.items():
        GuessCount.objects.filter(key=key).update(forgiven_at=F("forgiven_at") - limit.interval_ms)
    return True


@transaction.atomic
def _count(limits: dict[str, Limit]) -> None:
    now = now_ms()
    for key, limit in limits.items():
        count, _is_new = GuessCount.objects.select_for_update().get_or_create(key=key)
        wait_ms = count.forgiven_at - now - (limit.free_guesses - 1) * limit.interval_ms
        if wait_ms > 0:
            raise TooManyGuessesError(ceil(wait_ms / 1000))
        count.forgiven_at = max(count.forgiven_at, now) + limit.interval_ms
        count.save()
    forgiven = GuessCount.objects.filter(forgiven_at__lt=now).select_for_update(skip_locked=True)
    GuessCount.objects.filter(key__in=forgiven.values("key")).delete()


def _address_of(request: HttpRequest) -> str:
    """Return the client's address. A proxy adds it at the end of this header; the rest is the client's own word."""
    return request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", "")


def _key(kind: str, value: str) -> str:
    """The value is hashed, because people type their password into the field for the name."""
    return f"{kind} {sha256(value.encode()).hexdigest()}"
