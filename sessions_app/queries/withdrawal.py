"""Decide which sessions leave a hub when their owner withdraws one."""

from django.conf import settings

from sessions_app.models import Session
from sessions_app.queries.errors import BadRequestError, NotOwnerError
from sessions_app.queries.sessions import find_session
from sessions_app.queries.stored_sessions import descendants_of


def sessions_to_withdraw(key: str, source: str | None) -> list[Session]:
    """Return the session with its subagents and forks, because those hold copies of its text."""
    if not settings.IS_HUB:
        raise BadRequestError("Only a team hub has sessions to withdraw. Use: dshviz forget")
    session = find_session(key, source)
    if not session.is_viewers_own:
        raise NotOwnerError("Only the session's owner can withdraw it.")
    # Otherwise a repeated request could remove another session, whose id starts with this one.
    if key not in (session.key, session.qualified_id):
        raise BadRequestError("Give the session's whole id to withdraw it.")
    return [session, *descendants_of(session.source, session.key, session.owner)]
