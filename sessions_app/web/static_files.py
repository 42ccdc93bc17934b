"""Serve static files at addresses that browsers may keep for good, and the site's style sheets as one file."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from whitenoise.middleware import WhiteNoiseMiddleware  # type: ignore[import-untyped]

STYLESHEETS = (
    "tokens.css",
    "base.css",
    "text.css",
    "library.css",
    "compare.css",
    "session.css",
    "summary.css",
    "story.css",
    "flow.css",
    "reasoning.css",
    "todos.css",
    "approvals.css",
    "token-view.css",
    "raw.css",
    "files.css",
    "charts.css",
    "forms.css",
    "usage.css",
    "audit.css",
    "failures.css",
    "git.css",
)
SITE_STYLESHEET = "css/site.css"  # all of STYLESHEETS, because a page shows nothing until the last one has arrived
# The version is a folder and not a parameter, so that the modules which a script imports have it too.
VERSIONED_PATH = re.compile(r"/static/(?P<version>[0-9a-f]{12})/(?P<name>.+)")
KEEP_FOR_GOOD = "public, max-age=31536000, immutable"


def static_url(name: str) -> str:
    return f"{settings.STATIC_URL}{_version()}/{name}"


@cache
def _version() -> str:
    """Return a text that changes when any static file is changed or installed again."""
    files = sorted(file for folder in settings.STATICFILES_DIRS for file in Path(folder).rglob("*"))
    stamps = [(stat.st_mtime_ns, stat.st_size) for stat in map(Path.stat, files)]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]


def join_stylesheets(*names: str) -> str:
    folder = Path(settings.STATICFILES_DIRS[0], "css")
    return "".join((folder / name).read_text(encoding="utf-8") for name in names)


def serve_static_files(get_response: Callable[[HttpRequest], HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Middleware that serves static files, with or without a version in their address."""
    load_whitenoise = cache(lambda: WhiteNoiseMiddleware(get_response))  # it scans all files, and the API needs none

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(settings.STATIC_URL):
            return get_response(request)
        whitenoise = load_whitenoise()
        response: HttpResponseBase
        versioned = VERSIONED_PATH.fullmatch(request.path_info)
        if versioned and versioned["name"] == SITE_STYLESHEET:
            response = HttpResponse(join_stylesheets(*STYLESHEETS), content_type="text/css; charset=utf-8")
        elif versioned and (file := whitenoise.files.get(settings.STATIC_URL + versioned["name"])):
            response = whitenoise.serve(file, request)
        else:
            response = whitenoise(request)
            return response
        # A page that was opened before an upgrade asks for an older version, and gets today's file.
        if versioned["version"] == _version() and response.status_code < 400:
            response["Cache-Control"] = KEEP_FOR_GOOD
        return response

    return middleware
