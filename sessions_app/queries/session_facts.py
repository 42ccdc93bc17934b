"""Sessions together with the facts that their agent keeps outside the log, such as a session key."""

from django.db.models import F, QuerySet

from sessions_app.models import Session

BRIEF_FIELDS = ("source", "owner", "key", "path", "status", "updated_at")


def sessions_with_facts(*, brief: bool = False) -> QuerySet[Session]:
    """Return all sessions, the last active first, each with a `facts` attribute. `brief` loads only BRIEF_FIELDS."""
    sessions = Session.objects.annotate(facts=F("log__facts")).order_by("-updated_at", "-pk")
    return sessions.only(*BRIEF_FIELDS) if brief else sessions


def find_with_facts(**columns: object) -> Session | None:
    """Return the last active session that has these column values."""
    return sessions_with_facts().filter(**columns).first()


def find_by_whole_id(key: str) -> Session | None:
    """Return the last active session with this id, or with this `OWNER:ID`. The viewer's own comes first."""
    owner, _colon, own_key = key.partition(":")
    if owner and own_key and (session := find_with_facts(owner=owner, key=own_key)):
        return session
    matches = list(sessions_with_facts().filter(key=key))
    return max(matches, key=lambda session: session.is_viewers_own, default=None)
