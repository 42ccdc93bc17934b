"""What the requests that change something share. static/js/workspace/forms.js sends them."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dshviz.workspace.errors import WorkspaceError
from dshviz.workspace.locks import action_lock
from dshviz.workspace.models import HandledRequest
from dshviz.workspace.web.common import handle_errors
from sessions_app.web.common import View

MAX_KEY_LENGTH = 100


def action(view: Callable[..., str | None]) -> View:
    """Make a view of a function that returns the address to go to, or None to stay.

    A request with a key that was seen before gets the first one's answer, and nothing is done again.
    """

    @require_POST
    @handle_errors
    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        key = request.POST.get("key", "")[:MAX_KEY_LENGTH]
        if not key:
            raise WorkspaceError(_("That request cannot be answered"))
        with action_lock():
            # The key is saved first, so that a request that a crash cuts short is not repeated either.
            handled, is_new = HandledRequest.objects.get_or_create(key=key)
            if is_new:
                try:
                    handled.url = view(request, **arguments) or ""
                except WorkspaceError:
                    handled.delete()  # nothing was done, so the same request may be tried again
                    raise
                handled.save()
        return JsonResponse({"url": handled.url})

    return wrapper
