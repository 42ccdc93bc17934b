"""Make and check members' tokens."""

import secrets
from hashlib import sha256

from django.contrib.auth.models import User

from dshviz.hub.models import Token
from sessions_app.lib.durations import MINUTE
from sessions_app.models import now_ms

PREFIX = "dshviz_"
# A push sends many requests, and they should not all write to one row.
USED_AT_PRECISION_MS = MINUTE


def issue(token: Token) -> str:
    """Save a new token, and return its text. That cannot be read again later."""
    text = PREFIX + secrets.token_hex(32)
    token.digest = _digest(text)
    token.created_at = now_ms()
    token.save()
    return text


def member_with(text: str) -> User | None:
    """Return the active member who has this token, and record its use."""
    token = Token.objects.select_related("member").filter(digest=_digest(text), member__is_active=True).first()
    if token is None:
        return None
    if now_ms() - (token.used_at or 0) > USED_AT_PRECISION_MS:
        Token.objects.filter(pk=token.pk).update(used_at=now_ms())
    return token.member


def _digest(text: str) -> str:
    """A token is random and long, so it needs neither a salt nor a slow hash."""
    return sha256(text.encode()).hexdigest()
