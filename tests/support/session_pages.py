"""Open the pages of a session."""

import re

from markupsafe import Markup

from sessions_app.web.session.pages import VIEWS

VIEW_PATHS = [f"{view}/" if view else "" for view in VIEWS]


def fragment(app, path, **params):
    """Return a page's content alone, as htmx asks for it."""
    return app.client.get(path, params, headers={"HX-Request": "true"}).text


def every_page(app, key):
    """Yield each view of a session, and the body and the inspector panels of each of its events."""
    for view in VIEW_PATHS:
        yield app.page(f"/s/{key}/{view}")
    for event in app.of(key, "events"):
        yield app.page(f"/s/{key}/body", e=event["event"])
        for panel in ("", "relations", "raw"):
            yield app.page(f"/s/{key}/inspector", e=event["event"], panel=panel)


def lines_of(page, css_class="what"):
    """Return the text of each span with this class, up to the end of its first inner span."""
    spans = re.findall(rf'<span class="{css_class}">(.*?)</span>', page, re.DOTALL)
    return [Markup(span).striptags() for span in spans]
