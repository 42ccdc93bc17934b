"""Addresses of pages."""

from functools import lru_cache
from urllib.parse import quote, quote_plus, urlencode

from sessions_app.models import Session
from sessions_app.queries.event_links import current_name, permanent_name

# The session routes in web/urls.py are built on this prefix too.
SESSION_PATH_PREFIX = "s/"
# A page has hundreds of links with the same few ids and parameters, and quoting was most of their cost.
_quote = lru_cache(maxsize=1024)(quote)
_quote_plus = lru_cache(maxsize=1024)(quote_plus)


def with_query(path: str, /, **params: object) -> str:
    """Return the path with a query string. Parameters that are None, empty, False or 0 are left out."""
    kept = {name: value for name, value in params.items() if value not in (None, "", False, [])}
    return f"{path}?{urlencode(kept, doseq=True, quote_via=_quote_plus)}" if kept else path


def session_url(session: Session, view: str = "", /, **params: object) -> str:
    """Return the address of a view of the session. Without a view, it is the summary.

    Django's `reverse` is not used here. It does not escape a slash in an id, so the id "a/raw" would open the raw
    view of "a". It would also make terminal commands load every view.
    """
    path = f"/{SESSION_PATH_PREFIX}{_quote(session.qualified_id, safe='')}/"
    return with_query(f"{path}{view}/" if view else path, **params)


def event_url(session: Session, number: int, /, **params: object) -> str:
    """Return the address of the story with this event selected, or of the summary if the number is 0."""
    return session_url(session, "story", e=current_name(number), **params) if number else session_url(session)


def compare_url(a: Session, b: Session) -> str:
    """Return the address of the page that compares two sessions. It names the agents only if the ids are equal."""
    sources = {"a_source": a.source, "b_source": b.source} if a.key == b.key else {}
    return with_query("/compare/", a=a.qualified_id, b=b.qualified_id, **sources)


def permanent_url(session: Session, number: int, view: str = "story", /, **params: object) -> str:
    """Return an address of the event that stays valid when a reader changes. It reads the store."""
    return place_url(session, permanent_name(session, number), view, **params)


def place_url(session: Session, name: str | None, view: str = "story", /, **params: object) -> str:
    """Return the address of the event with this permanent name. Without a name, it is the summary's."""
    return session_url(session, view, e=name, **params) if name else session_url(session)
