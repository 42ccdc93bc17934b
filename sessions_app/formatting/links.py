"""Addresses of pages."""

from urllib.parse import quote, urlencode

from sessions_app.models import Session


def with_query(path: str, /, **params: object) -> str:
    given = {name: value for name, value in params.items() if value not in (None, "", False, [])}
    return f"{path}?{urlencode(given, doseq=True)}" if given else path


def session_url(session: Session, view: str = "", /, **params: object) -> str:
    return with_query(f"/s/{quote(session.key, safe='')}/{view}{'/' if view else ''}", **params)


def event_url(session: Session, number: int, /, **params: object) -> str:
    """Opens the story at that event, selected."""
    return session_url(session, "story", e=number, **params) if number else session_url(session)
