"""What the workspace's views share."""

from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from dshviz.workspace.errors import WorkspaceError
from sessions_app.web.common import View, render_page


def handle_errors(view: View) -> View:
    """Wrap a view so that a WorkspaceError gives an error page, or `{"error": message}` if a script asks."""

    @wraps(view)
    def wrapper(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except WorkspaceError as error:
            if _is_from_script(request):
                return JsonResponse({"error": error.message}, status=error.status)
            return render_page(request, "workspace/error.html", {"title": error.message}, error.status)

    return wrapper


def _is_from_script(request: HttpRequest) -> bool:
    # A browser names HTML when it follows a link or sends a form. `fetch` and htmx accept anything.
    return "text/html" not in request.headers.get("Accept", "")
