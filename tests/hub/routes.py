"""An address for every route, so that a new route is tested without being listed."""

import re
from itertools import product

from django.urls import URLResolver, get_resolver

from sessions_app.web.session.pages import VIEWS
from sessions_app.web.session.parts import PARTS

PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")
# These routes are regular expressions without a name.
CATCH_ALL = re.compile(r"\(\?:health|<url>")


def all_paths(session_id, patterns=None, prefix="/"):
    """Yield each route's path with this session's id in it, once for each view or part."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(entry.pattern).strip("^$")
        if isinstance(entry, URLResolver):
            yield from all_paths(session_id, entry.url_patterns, route)
        elif route.startswith("/sessions/"):
            yield from (f"/sessions/{session_id}{part}" for part in ("", "/messages", "/final"))
        elif not CATCH_ALL.search(route):
            yield from _filled(route, session_id)


def _filled(route, session_id):
    choices = {"key": [session_id], "id": [session_id], "view": [*filter(None, VIEWS)], "part": PARTS}
    names = [match[1] or match[2] for match in PARAMETER.finditer(route)]
    for values in product(*(choices.get(name, ["1"]) for name in names)):
        yield PARAMETER.sub("{}", route).format(*values)
