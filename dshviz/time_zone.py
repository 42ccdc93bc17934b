"""Makes pages show times in the browser's time zone."""

from contextlib import suppress
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from django.http import HttpRequest, HttpResponse

from dshviz.access import View
from sessions_app.formatting.times import viewer_zone


def use_viewer_zone(get_response: View) -> View:
    """Middleware that sets the time zone of the request from a cookie."""

    def middleware(request: HttpRequest) -> HttpResponse:
        zone = None  # this machine's zone is used until the browser has set the cookie
        with suppress(KeyError, ValueError, OSError):
            zone = ZoneInfo(unquote(request.COOKIES["dshviz_zone"]))
        viewer_zone.set(zone)
        return get_response(request)

    return middleware
