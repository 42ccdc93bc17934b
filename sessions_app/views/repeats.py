"""Answer a repeated request from memory. Going back, switching views and polling all repeat."""

from functools import lru_cache, wraps
from typing import Any

from django.http import HttpRequest, HttpResponse

from sessions_app.models import now_ms
from sessions_app.store.sqlite.version import store_version
from sessions_app.views.common import View

MOST_ANSWERS, LARGEST = 32, 1 << 20
# All of a request that an answer may depend on, besides its address.
HEADERS = ("HTTP_COOKIE", "HTTP_ACCEPT_LANGUAGE", "HTTP_HX_REQUEST")
Answers = dict[tuple[object, ...], tuple[bytes, dict[str, str]]]


def remembered(view: View) -> View:
    """For a view of the store alone, whose answer holds no CSRF token. A forced reload gets a new one."""

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        answers = _answers(store_version(), now_ms() // 60_000)  # the minute, because silence ends a running session
        key = request.get_full_path(), *map(request.META.get, HEADERS)
        if (known := answers.get(key)) and request.META.get("HTTP_CACHE_CONTROL") != "no-cache":
            return HttpResponse(known[0], headers=known[1])
        response = view(request, **arguments)
        if response.status_code == 200 and len(response.content) <= LARGEST:
            if len(answers) >= MOST_ANSWERS:
                answers.clear()
            answers[key] = response.content, dict(response.items())
        return response

    return wrapper


@lru_cache(maxsize=1)
def _answers(*version: object) -> Answers:
    return {}
