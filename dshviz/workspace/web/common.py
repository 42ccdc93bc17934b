"""What the workspace's views share."""

from functools import wraps
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_GET

from dshviz.workspace.errors import NotFoundError, WorkspaceError
from sessions_app.web.common import View, render_page

Row = TypeVar("Row", bound=Model)


def page_view(view: View) -> View:
    """Wrap the view of a page. Its scripts read the CSRF token from a cookie, so that must be set."""
    return require_GET(ensure_csrf_cookie(handle_errors(view)))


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


def find(rows: QuerySet[Row], row_id: int | None) -> Row:
    row = rows.filter(pk=row_id).first()
    if row is None:
        raise NotFoundError(_("That is not in the workspace. It may have been deleted."))
    return row
