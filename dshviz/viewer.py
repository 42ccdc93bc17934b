"""Show times in the zone of whoever is looking."""

from contextlib import suppress
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from django.http import HttpRequest, HttpResponse

from dshviz.access import View
from sessions_app.formatting.times import viewer_zone


def time_zone(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        zone = None  # the machine's own, until the browser has named one
        with suppress(KeyError, ValueError, OSError):
            zone = ZoneInfo(unquote(request.COOKIES["dshviz_zone"]))
        viewer_zone.set(zone)
        return get_response(request)

    return middleware
